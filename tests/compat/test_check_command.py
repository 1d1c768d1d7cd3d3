"""`h2olite check`. In each script here, a comment `flag: word` marks a line whose report must hold that word."""

import json
import re

import pytest

from h2olite.cli import main

PYTHON = """\
import h2o as water
import pandas as pd
from h2o.estimators import H2OGradientBoostingEstimator as GBM, H2OWord2vecEstimator
from h2o.estimators import *
from h2o.grid.grid_search import H2OGridSearch
from h2o.pipeline import H2OMojoPipeline  # flag: H2OMojoPipeline
from h2o.nowhere import thing  # flag: h2o.nowhere.thing
open("ran.txt", "w")
water.init(nthreads=2, enable_assertions=False, bind_to_localhost=True)
water.init(bind_to_localhost=False)  # flag: bind_to_localhost
water.flow()  # flag: h2o.flow
water.no_such_function()  # flag: h2o.no_such_function
frame = water.import_file("h2o.flow()")  # h2o.flow()
frame.save_to_hive("url", "table")  # flag: save_to_hive
pd.DataFrame().save_to_hive()
H2OWord2vecEstimator()  # flag: H2OWord2vecEstimator
H2OCoxProportionalHazardsEstimator()  # flag: H2OCoxProportionalHazardsEstimator
model = GBM(
    ntrees=5,
    custom_metric_func=None,
    custom_distribution_func=loss,  # flag: custom_distribution_func
    distribution="Custom",  # flag: distribution="Custom"
)
model.custom_metric_func = "python:mine"  # flag: custom_metric_func
model.train(y="y", training_frame=frame)
model.download_pojo()  # flag: download_pojo
options = {"stopping_metric": "custom_increasing"}  # flag: custom_increasing
GBM(**options)
space = dict(distribution=["gaussian", "custom"])  # flag: distribution="custom"
H2OGridSearch(model, space)
"""

R = """\
library(h2o)
writeLines("h2o.flow() # (", "ran.txt") # h2o.flow()
h2o.init(bind_to_localhost = T)
h2o::h2o.init(bind_to_localhost = FALSE) # flag: bind_to_localhost
h2o.mine <- function(x) x[, 1]
h2o.mine(h2o.hex)
h2o.ensemble(x) # flag: h2o.ensemble
lapply(frames, h2o.word2vec) # flag: h2o.word2vec
model = h2o.gbm(x = c(1, 2), y = names(d)[3], distribution = "bernoulli", custom_metric_func = NULL,
  custom_distribution_func = loss, # flag: custom_distribution_func
  stopping_metric = 'custom') # flag: stopping_metric="custom"
other(custom_metric_func = 1)
space <- list(ntrees = 1:3, distribution = c("gaussian", "custom")) # flag: distribution="custom"
h2o.grid("gbm", hyper_params = space)
h2o.grid(algorithm = "coxph") # flag: h2o.coxph
"""


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, *paths):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        status = main(["check", *(paths or files)])
        printed = capsys.readouterr()
        return status, (printed.out + printed.err).replace("\\", "/").splitlines()

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", PYTHON),
        ("a.py", "\ufeff" + PYTHON.replace("\n", "\r\n")),
        ("a.R", R),
        ("a.Rmd", f"Don't call h2o.flow()\n```\nh2o.flow()\n```\n```{{r setup, echo=FALSE}}\n{R}```\nh2o.flow()\n"),
    ],
    ids=["python", "python from windows", "r", "r markdown"],
)
def test_reports_exactly_the_marked_lines_and_runs_nothing(check, tmp_path, name, text):
    marked = [
        (number, line.partition("flag: ")[2]) for number, line in enumerate(text.splitlines(), 1) if "flag:" in line
    ]
    status, (*reports, summary) = check({name: text})
    assert [int(report.split(":")[1]) for report in reports] == [number for number, _ in marked]
    assert all(word in report for report, (_, word) in zip(reports, marked))
    assert (status, summary) == (1, f"{len(marked)} problems in 1 file.")
    assert not (tmp_path / "ran.txt").exists()


def notebook(language, *cells):
    listed = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in cells]
    return json.dumps({"metadata": {"kernelspec": {"language": language}}, "cells": listed})


def test_notebooks_are_reported_by_cell_and_line(check):
    python = notebook(
        "python",
        ("code", "%matplotlib inline\n!pip list\nimport h2o\nh2o.init?"),
        ("markdown", "h2o.flow()"),
        ("code", "%%time\nx = (1\n  % 2)\n%time h2o.flow()"),
        ("code", "%%bash\nls -l h2o.flow"),
        ("code", "%%R -i x\nh2o.coxph(x)"),
        ("code", ""),
    )
    _, reports = check({"p.ipynb": python, "r.ipynb": notebook("R", ("code", "1\nh2o.flow()"))})
    places = [re.match(r".*?cell \d+:\d+", report)[0] for report in reports[:-1]]
    assert places == ["p.ipynb:cell 3:4", "p.ipynb:cell 5:2", "r.ipynb:cell 1:2"]


def test_a_clean_folder_passes_and_hidden_folders_are_left_out(check):
    files = {
        "sub/a.py": "import h2o\nh2o.init()",
        "b.r": b"# caf\xe9\nh2o.init(",
        "c.txt": "",
        ".venv/d.R": "h2o.flow()",
    }
    assert check(files, ".") == (0, ["Nothing unsupported found in 2 files."])


def test_a_file_that_cannot_be_read_is_a_problem_and_the_rest_go_on(check):
    files = {
        "a.py": "import h2o\nprint 'old'",
        "b.ipynb": "[]",
        "c.ipynb": "{",
        "d.py": b"\xff\x00",
        "e.R": "h2o.flow()",
    }
    status, reports = check(files)
    assert status == 1
    assert reports[0].startswith("a.py:2: not checked, since this is not Python 3")
    assert ["not checked" in report for report in reports[1:5]] == [True, True, True, False]


@pytest.mark.parametrize(("path", "cause"), [("absent.py", "no file or folder"), ("data.csv", "nothing to check")])
def test_a_wrong_path_is_refused(check, path, cause):
    status, (message,) = check({"data.csv": "a,b"}, path)
    assert status == 1 and cause in message


def test_the_r_bridge_is_known_without_starting_r(check):
    assert check({"a.py": "from h2olite import r\nr.run('1')"}) == (0, ["Nothing unsupported found in 1 file."])
