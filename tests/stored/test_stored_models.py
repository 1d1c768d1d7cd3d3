"""Files saved by earlier versions still load and predict the same."""

from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import h2o
from h2olite_backend.algorithms import registry
from h2olite_backend.models.file import VERSION

HERE = Path(__file__).parent


def name_of(path):
    return f"{path.parents[1].name}/{path.name}"


def assert_predicts_as_recorded(model, folder):
    predictions = model.predict(h2o.import_file(folder / "rows.csv")).as_data_frame()
    recorded = pd.read_csv(folder / "predictions" / f"{model.model_id}.csv", skip_blank_lines=False)
    assert_frame_equal(predictions, recorded, check_dtype=False, rtol=1e-5, atol=1e-6)  # networks sum in float32


def test_every_algorithm_has_a_stored_model():
    assert {path.name for path in HERE.glob(f"format-{VERSION}/models/*")} >= set(registry.NAMES)


@pytest.mark.parametrize("path", sorted(HERE.glob("format-*/models/*")), ids=name_of)
def test_a_stored_model(backend, path):
    model = h2o.load_model(str(path))
    assert_predicts_as_recorded(model, path.parents[1])
    assert path.name in str(model)


@pytest.mark.parametrize("path", sorted(HERE.glob("format-*/grid/grid")), ids=name_of)
def test_a_stored_grid(backend, path):
    grid = h2o.load_grid(str(path))
    assert sorted(model.actual_params["learn_rate"] for model in grid.models) == [0.1, 0.5]
    for model in grid.models:
        assert_predicts_as_recorded(model, path.parents[1])
    h2o.remove("grid")


def test_a_model_is_saved_in_the_working_folder_by_default(backend, tmp_path, monkeypatch):
    model = h2o.load_model(str(Path(__file__).with_name("format-1") / "models" / "glm"))
    monkeypatch.chdir(tmp_path)
    assert Path(h2o.save_model(model)).parent == Path(h2o.download_model(model)).parent == tmp_path
