import numpy as np
import pandas as pd
import pytest
from h2o.estimators import H2OGeneralizedLowRankEstimator as Glrm
from h2o.estimators import H2OPrincipalComponentAnalysisEstimator as Pca
from h2o.estimators import H2OSingularValueDecompositionEstimator as Svd
from pytest import approx

import h2o

NUMBERS = ["a", "b", "real", "positive"]
TRANSFORMS = {
    "NONE": lambda x: x,
    "DEMEAN": lambda x: x - x.mean(),
    "DESCALE": lambda x: x / x.std(),
    "STANDARDIZE": lambda x: (x - x.mean()) / x.std(),
    "NORMALIZE": lambda x: (x - x.mean()) / (x.max() - x.min()),
}


def fit(model, frame, x=NUMBERS):
    model.train(x=x, training_frame=frame)
    return model


def numbers(frame):
    return frame.as_data_frame().to_numpy(float)


def output(model, field):
    return model._model_json["output"][field]


@pytest.mark.parametrize("transform, all_levels", [*((each, False) for each in TRANSFORMS), ("NONE", True)])
def test_pca_is_the_svd_of_the_expanded_frame(frame, table, transform, all_levels):
    model = fit(Pca(k=3, transform=transform, use_all_factor_levels=all_levels), frame, [*NUMBERS, "colour"])
    levels = pd.get_dummies(table.colour, drop_first=not all_levels)
    left, values, _ = np.linalg.svd(np.hstack([levels, TRANSFORMS[transform](table[NUMBERS])]), full_matrices=False)
    assert abs(numbers(model.predict(frame))) == approx(abs(left * values)[:, :3], abs=1e-9)
    deviations, shares, _ = (row[1:] for row in model.varimp())
    assert deviations == approx(values[:3] / np.sqrt(299))
    assert shares == approx(values[:3] ** 2 / (values @ values))


def test_pca_with_missing_values(frame, table):
    with pytest.warns(UserWarning, match="impute_missing"):
        skipping = fit(Pca(k=-1), frame, ["b", "gaps"])
    assert skipping.varimp()[0][1:] == approx(
        np.linalg.svdvals(table[["b", "gaps"]].dropna()) / np.sqrt(table.gaps.count() - 1)
    )
    assert skipping.predict(frame).nacnt() == [table.gaps.isna().sum()] * 2
    filled = table[["b", "gaps"]].fillna(table.gaps.mean())
    assert fit(Pca(impute_missing=True), frame, ["b", "gaps"]).varimp()[0][1] == approx(
        np.linalg.norm(filled, 2) / np.sqrt(299)
    )
    # The column with gaps equals the other where it is known.
    around = fit(Pca(pca_method="GLRM"), frame, ["a", "gaps"])
    assert [row[1] for row in around.rotation().cell_values] == approx([0.5**0.5] * 2, abs=1e-5)


def test_wide_frames_are_decomposed_iteratively(backend):
    codes = np.concatenate([np.arange(1200), np.repeat([5, 9], [30, 15])])
    frame = h2o.H2OFrame({"key": [f"k{code}" for code in codes]}, column_types=["enum"])
    assert output(fit(Svd(nv=2), frame, ["key"]), "d") == approx([31**0.5, 4])


def test_svd_factors(frame, table):
    model = fit(Svd(nv=4, u_name="left_vectors"), frame)
    right = numbers(h2o.get_frame(output(model, "v_key")["name"]))
    assert numbers(h2o.get_frame("left_vectors")) * output(model, "d") @ right.T == approx(table[NUMBERS].to_numpy())
    assert output(fit(Svd(keep_u=False), frame), "u_key") is None
    with pytest.raises(Exception, match="from 1 to 4"):
        fit(Svd(nv=5), frame)


def factors(model):
    return numbers(h2o.get_frame(output(model, "representation_name"))), np.array(model.archetypes())


@pytest.mark.parametrize("init", ["Random", "SVD", "PlusPlus"])
def test_quadratic_glrm_is_the_truncated_svd(frame, table, init):
    model = fit(Glrm(k=2, init=init, seed=1, recover_svd=True), frame)
    values = np.linalg.svdvals(table[NUMBERS])
    assert output(model, "objective") == approx(values[2:] @ values[2:], rel=1e-5)
    assert output(model, "singular_vals") == approx(values[:2], rel=1e-3)
    rows, archetypes = factors(model)
    assert numbers(model.predict(frame)) == approx(numbers(model.transform_frame(frame)) @ archetypes)
    assert numbers(model.proj_archetypes(frame)) == approx(archetypes)
    assert model.model_performance(frame).num_err() == approx(
        ((rows @ archetypes - table[NUMBERS]) ** 2).sum().sum(), rel=1e-5
    )


@pytest.mark.parametrize(
    "loss, x, formula",
    [
        ("Absolute", NUMBERS, lambda u, a: abs(u - a)),
        ("Huber", NUMBERS, lambda u, a: np.where(abs(u - a) < 1, (u - a) ** 2 / 2, abs(u - a) - 0.5)),
        ("Periodic", NUMBERS, lambda u, a: 1 - np.cos(np.pi * (u - a) / 3)),
        ("Poisson", ["count", "weight"], lambda u, a: np.exp(u) - a * u + a * np.log(a.clip(1)) - a),
        ("Logistic", ["flag"], lambda u, a: np.logaddexp(0, (1 - 2 * a) * u)),
        ("Hinge", ["flag"], lambda u, a: np.maximum(1 - (2 * a - 1) * u, 0)),
    ],
)
def test_glrm_losses(frame, table, loss, x, formula):
    ridge = {"regularization_x": "Quadratic", "gamma_x": 0.5, "regularization_y": "Quadratic", "gamma_y": 2}
    model = fit(Glrm(loss=loss, period=6, seed=1, max_iterations=20, **ridge), frame, x)
    rows, archetypes = factors(model)
    penalty = 0.5 * (rows**2).sum() + 2 * (archetypes**2).sum()
    assert output(model, "objective") == approx(formula(rows @ archetypes, table[x].to_numpy()).sum() + penalty)
    assert model.scoring_history().objective.iloc[-1] < model.scoring_history().objective[0]


@pytest.mark.parametrize(
    "name, holds",
    [
        ("L1", lambda x: 0.2 < (x == 0).mean() < 1),
        ("L2", lambda x: 0 < (x == 0).all(axis=1).mean() == (x == 0).any(axis=1).mean() < 1),
        ("NonNegative", lambda x: x.min() == 0),
        ("OneSparse", lambda x: x.min() == 0 and (x > 0).sum(axis=1).max() == 1),
        ("UnitOneSparse", lambda x: (np.sort(x) == [0, 0, 1]).all()),
        ("Simplex", lambda x: x.min() == 0 and x.sum(axis=1) == approx(1)),
    ],
)
def test_glrm_regularizers(frame, name, holds):
    ridge = {"regularization_y": "Quadratic", "gamma_y": 30}
    model = fit(Glrm(k=3, regularization_x=name, gamma_x=10, seed=1, max_iterations=20, **ridge), frame)
    assert holds(factors(model)[0])
    assert holds(numbers(model.transform_frame(frame)))


def test_glrm_fills_missing_cells(frame, table):
    model = fit(Glrm(transform="STANDARDIZE", seed=1), frame, ["a", "twice_a", "gaps"])
    assert numbers(model.reconstruct(frame, reverse_transform=True))[:, 2] == approx(table.a.to_numpy(), abs=0.1)
    assert numbers(model.predict(frame))[:, 0].std() == approx(1, abs=0.05)
    original = fit(Glrm(transform="STANDARDIZE", impute_original=True, seed=1), frame, ["a", "twice_a"])
    assert numbers(original.predict(frame))[:, 0] == approx(table.a.to_numpy())


@pytest.mark.parametrize(
    "given", [{}, {"multi_loss": "Ordinal"}, {"loss_by_col": ["Logistic"], "loss_by_col_idx": [3]}]
)
def test_glrm_reconstructs_levels(frame, table, given):
    model = fit(Glrm(k=4, init="SVD", seed=1, max_iterations=30, **given), frame, ["colour", "size"])
    assert (model.predict(frame).as_data_frame().to_numpy() == table[["colour", "size"]].to_numpy()).all()
    assert model.model_performance(frame).cat_err() == 0
    assert len(model.archetypes()[0]) == 5 - ("loss_by_col" in given)


def test_glrm_starts_and_stops_as_told(frame, table):
    barely = {"k": 2, "init": "User", "init_step_size": 1e-9, "min_step_size": 0, "max_updates": 2}
    start = table[NUMBERS].to_numpy()
    for expand in (True, False):
        model = fit(Glrm(user_y=frame[:2, NUMBERS], expand_user_y=expand, **barely), frame)
        assert factors(model)[1] == approx(start[:2], abs=1e-6)
    model = fit(Glrm(user_x=frame[["a", "b"]], representation_name="mixtures", **barely), frame)
    assert numbers(h2o.get_frame("mixtures")) == approx(start[:, :2], abs=1e-6)
    assert output(model, "iterations") == 1
    assert output(fit(Glrm(init_step_size=50, min_step_size=40, seed=1), frame), "iterations") == 1


@pytest.mark.parametrize("loss", ["Logistic", "Hinge"])
def test_a_binary_loss_learns_from_both_levels(backend, loss):
    frame = h2o.H2OFrame({"x": np.random.default_rng(1).normal(5, 0.1, 200), "flag": ["a"] * 180 + ["b"] * 20})
    model = Glrm(k=1, loss_by_col=[loss], loss_by_col_idx=[1], seed=1).train(training_frame=frame)
    assert (model.predict(frame).as_data_frame()["reconstr_flag"] == "a").mean() >= 0.9


def test_an_output_cannot_replace_the_training_frame(backend):
    frame = h2o.H2OFrame({"x": [1, 2, 4], "z": [3, 1, 2]}, "own_rows")
    with pytest.raises(h2o.exceptions.H2OResponseError, match="representation_name"):
        Glrm(k=1, representation_name="own_rows").train(training_frame=frame)
