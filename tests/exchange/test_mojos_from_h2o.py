"""MOJOs that H2O 3.46.0.11 wrote, with its own predictions. `compat_tests.mojo_parity --record` renews them."""

import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from h2o.exceptions import H2OResponseError

import h2o
from compat_tests.mojo_cases import load, predictions
from compat_tests.mojo_parity import TOLERANCE, gap
from h2olite_backend.algorithms.dataset import Dataset
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.exchange.mojo.model import read_mojo

FOLDER = Path(__file__).with_name("h2o_mojos")
ROWS = FOLDER / "test.csv"
MOJOS = sorted(FOLDER.glob("*.zip"))


def members(name):
    with zipfile.ZipFile(FOLDER / f"{name}.zip") as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def zipped(files, method=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream


@pytest.mark.parametrize("mojo", MOJOS, ids=lambda path: path.stem)
def test_we_predict_what_h2o_did_also_after_saving_and_exporting_again(mojo, backend, tmp_path):
    rows, expected = load(ROWS), pd.read_csv(mojo.with_suffix(".csv"))
    model = h2o.import_mojo(mojo)
    assert gap(predictions(model, rows), expected) <= TOLERANCE
    saved = h2o.save_model(model, tmp_path)
    h2o.remove(model)
    loaded = h2o.load_model(saved)
    assert gap(predictions(loaded, rows), expected) <= TOLERANCE
    assert gap(predictions(h2o.import_mojo(loaded.download_mojo(tmp_path)), rows), expected) <= TOLERANCE
    assert loaded.model_id in str(loaded)


def test_scoring_files_and_frames_directly(backend, tmp_path):
    mojo, expected = FOLDER / "drf-isotonic.zip", pd.read_csv(FOLDER / "drf-isotonic.csv")
    frame = pd.read_csv(ROWS)  # in which the levels of grade have become floats
    assert gap(h2o.mojo_predict_pandas(frame, mojo, predict_calibrated=True), expected) <= TOLERANCE
    written = h2o.mojo_predict_csv(ROWS, mojo, tmp_path / "out.csv")
    assert list(written[0]) == ["predict", "no", "yes"]
    assert gap(pd.read_csv(tmp_path / "out.csv"), expected.iloc[:, :3]) <= TOLERANCE
    explained = h2o.mojo_predict_pandas(frame, mojo, predict_contributions=True)
    assert explained.sum(axis=1).to_numpy() == pytest.approx(expected["yes"], abs=TOLERANCE)

    with pytest.raises(H2OResponseError, match="'size' is numeric in the model but holds 'big'"):
        h2o.mojo_predict_pandas(frame.assign(size="big"), mojo)
    lenient = h2o.mojo_predict_pandas(frame.assign(size="big"), mojo, setInvNumNA=True)
    assert lenient.equals(h2o.mojo_predict_pandas(frame.assign(size=None), mojo))


def test_other_files_are_refused_by_name(backend):
    with pytest.raises(OSError, match=r"test\.csv is not a MOJO"):
        h2o.import_mojo(ROWS)
    with pytest.raises(H2OResponseError, match="does not exist"):
        h2o.import_mojo(FOLDER / "absent.zip")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (b"algo = gbm", b"algo = coxph", "one of 'coxph'"),
        (b"mojo_version = 1.40", b"mojo_version = 9.00", "version 9.00"),
        (b"n_trees = 3", b"n_trees = 2000000000", "lacks some of its trees"),
        (b"n_features = 5", b"n_features = 1", "do not fit together"),
    ],
)
def test_settings_that_cannot_be_followed_are_refused(old, new, reason):
    files = members("gbm-three")
    with pytest.raises(InvalidInput, match=reason):
        read_mojo(zipped(files | {"model.ini": files["model.ini"].replace(old, new)}), "It", "key", {})


def test_unpacking_is_bounded(monkeypatch):
    monkeypatch.setattr("h2olite_backend.exchange.mojo.archive.UNPACKED_ALLOWANCE", 1 << 20)
    with pytest.raises(InvalidInput, match="would unpack to"):
        read_mojo(zipped({"model.ini": bytes(4 << 20)}, zipfile.ZIP_DEFLATED), "It", "key", {})
    with pytest.raises(InvalidInput, match="not compressed by deflate"):
        read_mojo(zipped(members("gbm-three"), zipfile.ZIP_BZIP2), "It", "key", {})


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("mojo", MOJOS, ids=lambda path: path.stem)
def test_a_damaged_mojo_is_refused_or_can_predict(mojo):
    files = {name: content for name, content in members(mojo.stem).items() if content and "experimental" not in name}
    chance, refused = random.Random(0), 0
    for _ in range(40):
        name = chance.choice([*files, *["model.ini"] * len(files)])
        damaged = bytearray(files[name])
        at = chance.randrange(len(damaged))
        damaged[at : at + chance.choice([1, 1, 4])] = chance.choice([b"\xff", b"\0", b"9", b"-1", b""])
        try:
            model = read_mojo(zipped(files | {name: bytes(damaged)}), "It", "key", {})
        except InvalidInput:
            refused += 1
            continue
        features = model.encoding.features
        columns = [np.array([np.nan, 1e9]) if f.levels is None else np.int32([-1, len(f.levels) - 1]) for f in features]
        assert len(model.learned.predict(Dataset(features, tuple(columns), 2), 1)) == 2
    assert refused


def test_an_imported_ensemble_can_be_listed_and_ranked(backend):
    before = set(h2o.models())
    imported = h2o.import_mojo(str(FOLDER / "stackedensemble-two.zip"))
    assert {h2o.get_model(key).algo for key in set(h2o.models()) - before} == {"generic"}
    assert h2o.make_leaderboard([imported]).nrows == 1
