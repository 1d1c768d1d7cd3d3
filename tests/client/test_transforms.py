import pytest
from h2o.assembly import H2OAssembly
from h2o.cross_validation import H2OKFold, H2OStratifiedKFold
from h2o.transforms import H2OPCA
from h2o.transforms.preprocessing import H2OBinaryOp, H2OCol, H2OColOp, H2OColSelect, H2OScaler
from h2o.utils.typechecks import is_type

import h2o


@pytest.fixture
def iris(backend):
    return h2o.load_dataset("iris")


def test_folds_partition_the_rows(iris):
    for folds in (H2OKFold(iris, 3, seed=1), H2OStratifiedKFold(iris["Species"], 3, seed=1)):
        sizes = [(iris[train].nrows, iris[test].nrows) for train, test in folds]
        assert [train + test for train, test in sizes] == [150] * len(folds)
        assert sum(test for _, test in sizes) == 150


def test_scaler_round_trip(iris):
    scaler = H2OScaler()
    scaled = scaler.fit_transform(iris[:4])
    assert scaled.sd() == pytest.approx([1] * 4)
    assert scaler.inverse_transform(scaled).mean() == pytest.approx(iris[:4].mean())
    assert H2OScaler([1], [2]).fit_transform(iris[0])[0, 0] == pytest.approx((5.1 - 1) / 2)


def test_pca_step(iris):
    assert H2OPCA(k=2).fit_transform(iris[:4]).names == ["PC1", "PC2"]


def test_assembly(backend):
    frame = h2o.H2OFrame({"a": [4, 9], "b": [1, 2], "c": [0, 0]})
    steps = [
        ("select", H2OColSelect(["a", "b"])),
        ("root", H2OColOp(h2o.H2OFrame.sqrt, col="a")),
        ("add", H2OBinaryOp(H2OAssembly.plus, "a", inplace=False, new_col_name="sum", right=H2OCol("b"))),
    ]
    assert H2OAssembly(steps).fit(frame).as_data_frame().to_dict("list") == {"a": [2, 3], "b": [1, 2], "sum": [3, 5]}
    assert frame["a"].max() == 9


def test_set_params_reaches_an_operation(backend):
    step = H2OColOp(h2o.H2OFrame.round, "a", digits=1).set_params(digits=3)
    assert step.transform(h2o.H2OFrame({"a": [0.12345]}))[0, 0] == 0.123


def test_type_patterns():
    assert is_type({"a": [1, 2.5]}, {str: [float]})
    assert is_type("x", None, "x")
    assert not is_type([1, "a"], [int])
