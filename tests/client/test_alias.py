import importlib
import pickle
from pathlib import Path

import pytest

import h2o
import h2olite
from codegen import stubs

ROOT = Path(__file__).resolve().parents[2]


def test_importing_and_starting_load_nothing_heavy(sandbox):
    loaded = sandbox.run("""
        import sys, h2o
        heavy = {"numba", "polars", "pandas", "numpy", "matplotlib", "scipy", "pyarrow", "requests", "tqdm"}
        print(sorted(heavy & sys.modules.keys()), "urllib3" in sys.modules)
        from h2o import *
        from h2o.estimators import H2OGradientBoostingEstimator
        h2o.init(verbose=False)
        print(sorted(heavy & sys.modules.keys()))
    """)
    assert loaded.splitlines() == ["[] False", "[]"]


@pytest.mark.parametrize("name", ["", ".frame", ".exceptions", ".estimators.gbm", ".grid.grid_search", ".h2o"])
def test_both_names_give_the_same_module(name):
    module = importlib.import_module(f"h2o{name}")
    assert module is importlib.import_module(f"h2olite{name}")
    assert module.__spec__.name == f"h2olite{name}"


def test_missing_names_fail_as_usual():
    with pytest.raises(ModuleNotFoundError, match=r"h2o\.nothing"):
        importlib.import_module("h2o.nothing")
    assert not hasattr(h2o, "nothing")
    assert not hasattr(h2o, "H2ONothing")


def test_functions_are_not_hidden_by_the_modules_of_their_name(backend):
    from h2o.frame import H2OFrame

    assert h2o.connection() is backend
    frame = H2OFrame([1, 2])
    assert h2o.frame(frame.frame_id)["frames"][0]["rows"] == 2
    assert isinstance(frame, h2o.frame.H2OFrame)


def test_each_top_level_name_is_defined_once():
    assert len(set(h2o.__all__)) == len(h2o.__all__)
    assert all(getattr(h2o, name) is getattr(h2o.h2o, name) for name in h2o.__all__)


def test_objects_survive_pickling(backend):
    frame = pickle.loads(pickle.dumps(h2o.H2OFrame({"a": [1, 2]}) * 2))
    assert isinstance(frame, h2olite.H2OFrame)
    assert frame.max() == 4
    with pytest.raises(h2o.exceptions.H2OTypeError) as caught:
        frame.head("ten")
    assert str(pickle.loads(pickle.dumps(caught.value))) == "Argument `rows` should be int, got str 'ten'."


def test_beside_a_real_h2o_package_only_run_picks_h2olite(sandbox):
    site = sandbox.folder / "site"
    (site / "h2o").mkdir(parents=True)
    (site / "h2o" / "__init__.py").write_text("")
    (site / "h2o.py").write_text((ROOT / "h2o.py").read_text())
    (sandbox.folder / "job.py").write_text(
        "import subprocess, sys, h2o\n"
        "print(h2o.__name__, sys.argv[1:], flush=True)\n"
        "subprocess.run([sys.executable, '-c', 'import h2o; print(h2o.__name__)'])\n"
    )
    plain = sandbox.start("job.py", PYTHONPATH=str(site))
    assert sandbox.finish(plain).splitlines() == ["h2o []", "h2o"]
    through_run = sandbox.start("-m", "h2olite", "run", "job.py", "--version", "a b", PYTHONPATH=str(site))
    assert sandbox.finish(through_run).splitlines() == ["h2olite ['--version', 'a b']", "h2olite"]


def test_stubs_are_up_to_date():
    on_disk = {file.relative_to(ROOT): file.read_text() for file in (ROOT / "h2o-stubs").rglob("*.pyi")}
    assert on_disk == stubs.generate([]), "run `python -m codegen`"


def test_any_module_can_be_the_first_one_imported(sandbox):
    assert (
        sandbox.run("""
        import importlib, pkgutil, sys
        import h2olite
        names = [each.name for each in pkgutil.iter_modules(h2olite.__path__) if each.name not in ("__main__", "r")]
        for name in names:
            for loaded in [each for each in sys.modules if each.partition(".")[0] == "h2olite"]:
                del sys.modules[loaded]
            importlib.import_module(f"h2olite.{name}")
        print("explanation" in names)
    """)
        == "True\n"
    )
