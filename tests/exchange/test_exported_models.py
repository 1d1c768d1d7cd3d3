"""A model that leaves as a MOJO or as ONNX predicts what it did, on rows with missing cells and unseen levels."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from h2o.estimators import H2OGenericEstimator, H2OGradientBoostingEstimator, H2ONaiveBayesEstimator
from h2o.exceptions import H2OResponseError, H2OValueError

import h2o
from compat_tests.mojo_cases import CASES, predictions
from compat_tests.mojo_parity import TOLERANCE, WITH_ONNX, gap, onnx_predictions
from h2olite_backend.models.file import load_model, save_model

pytestmark = pytest.mark.filterwarnings("ignore:Left out")

VARIATIONS = [
    *((name, {}) for name in CASES),
    ("drf-two", {"categorical_encoding": "Eigen"}),
    ("deeplearning-two", {"categorical_encoding": "LabelEncoder"}),
    ("deeplearning-amount", {"max_categorical_features": 7}),
    ("deeplearning-amount", {"sparse": True}),
    ("deeplearning-two", {"hidden": []}),
    ("glm-amount", {"lambda_": 0}),
    ("glm-two", {"missing_values_handling": "Skip"}),
    ("xgboost-two", {"calibrate_model": True}),
]


@pytest.mark.parametrize(
    ("name", "changes"), VARIATIONS, ids=lambda value: "-".join(value) if isinstance(value, dict) else value
)
def test_predictions_survive(name, changes, fit, test, rows_folder, tmp_path):
    model = fit(name, **changes)
    expected = predictions(model, test)
    assert gap(predictions(h2o.import_mojo(model.download_mojo(tmp_path)), test), expected) <= TOLERANCE
    if name.startswith(WITH_ONNX) and CASES[name][0]:
        onnx.checker.check_model(graph := model.download_onnx(tmp_path), full_check=True)
        assert gap(onnx_predictions(graph, rows_folder / "test.csv"), expected) <= TOLERANCE


def test_a_changed_threshold_carries_over(fit, test, rows_folder, tmp_path):
    model = fit("gbm-two")
    h2o.rapids(f'(model.reset.threshold "{model.model_id}" 0.99)')
    imported, graph = h2o.import_mojo(model.download_mojo(tmp_path)), model.download_onnx(tmp_path)
    assert (
        set(predictions(imported, test)["predict"])
        == set(onnx_predictions(graph, rows_folder / "test.csv")[0])
        == {"no"}
    )
    assert json.loads(onnx.load(graph).metadata_props[0].value) == ["no", "yes"]


def test_an_import_shows_the_training_results_and_explains_alike(fit, test, tmp_path):
    model = fit("gbm-two")
    imported = h2o.upload_mojo(model.download_mojo(tmp_path), model_id="arrived")
    assert (imported.model_id, imported.algo, imported.have_mojo) == ("arrived", "generic", True)
    assert (imported.auc(), imported.varimp()) == (model.auc(), model.varimp())
    assert imported.confusion_matrix().to_list() == model.confusion_matrix().to_list()
    assert imported.model_performance(test).logloss() == model.model_performance(test).logloss()
    assert "Threshold" in str(imported)
    with pytest.warns(UserWarning, match="not trained on"):
        ours, theirs = (each.predict_contributions(test).as_data_frame() for each in (imported, model))
    assert gap(ours, theirs) <= TOLERANCE


def test_where_files_go(fit, tmp_path):
    model = fit("glm-amount", model_id="a/b")
    assert Path(model.download_mojo(tmp_path)) == tmp_path / "a%2Fb.zip"
    assert model.download_mojo(tmp_path / "named.zip") == str(tmp_path / "named.zip")
    assert h2o.download_onnx(model, tmp_path).endswith(".onnx")
    saved = model.save_mojo(tmp_path, filename="saved.zip")
    with pytest.raises(H2OResponseError, match="force=True"):
        model.save_mojo(tmp_path, filename="saved.zip")
    assert model.save_mojo(tmp_path, force=True, filename="saved.zip") == saved
    assert H2OGenericEstimator.from_file(saved).coef() == model.coef()
    assert H2OGenericEstimator(model_key=h2o.get_frame(h2o.lazy_import(saved)[0])).train().type == "regressor"


def test_awkward_levels_and_names_stay_as_they_are(backend, tmp_path):
    levels = ["back\\slash", "two\nlines", " spaced ", "größe", "\\n", "a\u2028b"]
    rows = pd.DataFrame({"x = 1": levels * 5, "predict": np.arange(30.0) % 2, "y": np.arange(30.0) % 6})
    frame = h2o.H2OFrame(rows, column_types={"x = 1": "enum"})
    model = H2OGradientBoostingEstimator(ntrees=2, min_rows=1).train(y="y", training_frame=frame)
    imported = h2o.import_mojo(model.download_mojo(tmp_path))
    assert imported._model_json["output"]["domains"] == model._model_json["output"]["domains"]
    assert [each.name for each in onnx.load(model.download_onnx(tmp_path)).graph.output] == ["predict0"]
    frame.names = ["#x", "b", "y"]
    with pytest.raises(H2OResponseError, match="misread the column name '#x'"):
        model.train(y="y", training_frame=frame).download_mojo(tmp_path)


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("deeplearning-amount", {"offset_column": "shift"}, "offset_column"),
        ("deeplearning-autoencoder", {"standardize": False}, "unless standardize"),
        ("glm-amount", {"interactions": ["size", "count"]}, "interactions"),
        ("kmeans-raw", {"categorical_encoding": "Binary"}, "categorical_encoding"),
        ("xgboost-two", {"categorical_encoding": "LabelEncoder"}, "categorical_encoding"),
        ("pca-standardized", {"impute_missing": True, "use_all_factor_levels": True}, "impute_missing"),
    ],
)
def test_what_a_mojo_cannot_hold_is_refused_and_leaves_no_file(name, changes, reason, fit, tmp_path):
    model = fit(name, **changes)
    for export in (model.download_mojo, model.save_mojo):
        with pytest.raises(H2OResponseError, match=f"cannot be exported as a MOJO.*{reason}"):
            export(tmp_path)
    assert not list(tmp_path.iterdir())


def test_onnx_keeps_the_offset_of_a_network(fit, test, rows_folder, tmp_path):
    model = fit("deeplearning-amount", offset_column="shift")
    scored = onnx_predictions(model.download_onnx(tmp_path), rows_folder / "test.csv")
    assert gap(scored, predictions(model, test)) <= TOLERANCE


def test_other_algorithms_and_java_are_refused(train, tmp_path):
    model = H2ONaiveBayesEstimator().train(["size"], "two", train)
    assert not model.have_mojo
    with pytest.raises(H2OResponseError, match="not for naivebayes"):
        model.download_mojo(tmp_path)
    with pytest.raises(H2OResponseError, match="cannot be exported to ONNX"):
        model.download_onnx(tmp_path)
    with pytest.raises(H2OValueError, match="Java"):
        h2o.print_mojo("any.zip")


def test_asking_for_the_jar_writes_the_mojo_and_says_where_the_jar_is(fit, tmp_path):
    model = fit("drf-two")
    with pytest.warns(UserWarning, match="ai.h2o:h2o-genmodel"):
        path = model.download_mojo(tmp_path, get_genmodel_jar=True)
    assert list(tmp_path.iterdir()) == [Path(path)]
    assert h2o.import_mojo(path).algo == "generic"


@pytest.mark.parametrize(("name", "correction"), [("glm-two", [1, 0.2]), ("glm-three", [1, 0.2, 3])])
def test_a_saved_glm_with_a_class_correction_keeps_it(fit, test, tmp_path, name, correction):
    path = Path(h2o.save_model(fit(name), str(tmp_path)))
    save_model(dataclasses.replace(load_model(path), class_correction=np.array(correction, float)), path)
    model = h2o.load_model(str(path))
    assert gap(predictions(h2o.import_mojo(model.download_mojo(tmp_path)), test), predictions(model, test)) <= TOLERANCE
