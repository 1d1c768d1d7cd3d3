import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from h2o.exceptions import H2OError, H2OUnsupportedError
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import make_classification, make_regression
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import h2o
from h2o import sklearn as wrappers

pytestmark = pytest.mark.usefixtures("backend")

X, CLASSES = make_classification(120, 4, n_informative=3, n_redundant=0, n_classes=3, class_sep=3, random_state=0)
VALUES = X @ [1, 2, 3, 4]


@pytest.mark.parametrize("name", [name for name in wrappers.__all__ if name.startswith("H2O")])
def test_every_wrapper_clones_and_pickles_or_says_that_it_is_unsupported(name):
    try:
        wrapper = getattr(wrappers, name)(data_conversion=True)
    except H2OUnsupportedError as error:
        assert "which has" in str(error)
    else:
        assert clone(wrapper).get_params() == pickle.loads(pickle.dumps(wrapper)).get_params() == wrapper.get_params()
        assert repr(clone(wrapper)).replace("\n", "") == f"{name}(data_conversion=True)"
        assert is_classifier(wrapper) == name.endswith(("Classifier", "NaiveBayesEstimator"))


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), wrappers.H2OGradientBoostingClassifier(seed=1))
    search = GridSearchCV(pipeline, {"h2ogradientboostingclassifier__ntrees": [1, 15]}, scoring="neg_log_loss", cv=2)
    search.fit(X, CLASSES)
    assert search.best_estimator_[-1].estimator.ntrees == 15
    assert search.best_estimator_.score(X, CLASSES) > 0.9


def test_cross_val_score_and_weights_agree_with_least_squares():
    features, values = make_regression(60, 3, noise=20, random_state=0)
    ours, weights = wrappers.H2OGeneralizedLinearRegressor(lambda_=0), np.arange(60) % 3
    expected = cross_val_score(LinearRegression(), features, values, cv=2)
    assert cross_val_score(ours, features, values, cv=2) == pytest.approx(expected, rel=1e-4)
    expected = LinearRegression().fit(features, values, weights).predict(features)
    assert ours.fit(features, values, weights).predict(features) == pytest.approx(expected, abs=1e-2)


@pytest.mark.parametrize("labels", [[10, 2, -1], ["007", "NA", "predict"], [1.0, 2.0, 3.0], [True, False, False]])
def test_labels_come_back_as_they_were_given(labels):
    y = np.array(labels)[CLASSES]
    model = wrappers.H2ORandomForestClassifier(ntrees=10, seed=1).fit(X, y)
    assert model.predict(X).dtype == y.dtype and model.score(X, y) > 0.95
    assert np.mean(model.classes_[model.predict_proba(X).argmax(axis=1)] == y) > 0.95


def test_columns_match_by_name_and_categories_stay_categories():
    data = pd.DataFrame({"response": X[:, 0], "kind": pd.Categorical(CLASSES)})
    y = X[:, 0] + 10 * (CLASSES == 1)
    model = wrappers.H2OGeneralizedLinearRegressor(lambda_=0).fit(data, y)
    assert model.predict(data[["kind", "response"]]) == pytest.approx(y, abs=1e-3)
    with pytest.raises(H2OError, match="lacks columns that it had in fit: kind"):
        model.predict(data[["response"]])
    with pytest.raises(H2OError, match="has 4 features, but had 2"):
        model.predict(X)


def test_frames_in_give_frames_out_unless_asked():
    frame, y = h2o.H2OFrame(X), h2o.H2OFrame(CLASSES)
    model = wrappers.H2ONaiveBayesClassifier().fit(frame, y)
    assert isinstance(model.predict(frame), h2o.H2OFrame) and model.predict_proba(frame).shape == (120, 3)
    assert model.score(frame, y) == np.mean(model.set_params(data_conversion=True).predict(frame) == CLASSES)


def test_a_plain_estimator_is_of_the_kind_that_it_is_told():
    make = wrappers.H2OGradientBoostingEstimator
    assert is_classifier(make(distribution="multinomial")) and is_classifier(make(estimator_type="classifier"))
    assert is_regressor(make(ntrees=1).fit(X, CLASSES)) and not hasattr(make(), "predict_proba")
    assert is_classifier(make(ntrees=1).fit(X, CLASSES.astype(str)))


def test_transformers_feed_scikit_learn():
    components = wrappers.H2OPrincipalComponentAnalysisEstimator(k=4, transform="demean")
    assert make_pipeline(wrappers.H2OScaler(), components, LinearRegression()).fit(X, VALUES).score(X, VALUES) > 0.999
    assert set(wrappers.H2OKMeansEstimator(k=3, seed=1).fit_predict(X)) == {0, 1, 2}


def test_automl():
    options = {"max_models": 1, "include_algos": ["GLM"], "nfolds": 2, "seed": 1}
    assert cross_val_score(wrappers.H2OAutoMLRegressor(**options), X, VALUES, cv=2).min() > 0.95
    model = wrappers.H2OAutoMLClassifier(**options).fit(X, CLASSES)
    assert model.estimator.leaderboard.nrows == 1 and model.predict_proba(X).sum(axis=1) == pytest.approx(1, rel=1e-6)


def test_mistakes_are_named():
    with pytest.raises(NotFittedError):
        wrappers.H2OGradientBoostingRegressor().predict(X)
    with pytest.raises(TypeError, match="ntrees"):
        wrappers.H2OGradientBoostingRegressor(n_trees=3)
    with pytest.raises(ValueError, match="continuous"):
        wrappers.H2OGradientBoostingClassifier().fit(X, VALUES)


def test_a_backend_is_started_when_there_is_none():
    script = """
import h2o
from h2o.sklearn import H2OScaler, h2o_connection
with h2o_connection(nthreads=1):
    assert h2o.connection().connected
assert not h2o.connection().connected
print(H2OScaler().fit_transform([[1], [2], [3]]).ravel().astype(float).tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[-1.0, 0.0, 1.0]"


def test_an_autoencoder_takes_a_networks_parameters():
    wrapper = clone(wrappers.H2OAutoEncoderEstimator(hidden=[2], epochs=1)).fit(X)
    assert wrapper.estimator.actual_params["hidden"] == [2]
