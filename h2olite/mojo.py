"""Importing MOJOs, and scoring with them directly."""

import csv
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from h2olite.checks import unsupported
from h2olite.connection import api
from h2olite.estimators.generic import H2OGenericEstimator
from h2olite.exceptions import H2OTypeError, H2OUnsupportedError, H2OValueError
from h2olite.objects import remove
from h2olite.remote import FilePath
from h2olite.session import ensure_connection

if TYPE_CHECKING:
    import pandas


def import_mojo(mojo_path: FilePath, model_id: str | None = None) -> H2OGenericEstimator:
    """Have the server read a MOJO, which H2O or h2olite wrote, as a model."""
    return H2OGenericEstimator.from_file(mojo_path, model_id)


def upload_mojo(mojo_path: FilePath, model_id: str | None = None) -> H2OGenericEstimator:
    """Like `import_mojo`, for a file on this machine."""
    key = _upload(mojo_path)
    try:
        return H2OGenericEstimator(model_id, model_key=key).train()
    finally:
        remove(key)


@unsupported("It runs a Java tool. Use import_mojo(), and look at the trees with h2o.tree.H2OTree.")
def print_mojo(mojo_path: FilePath, format: str = "json", tree_index: int | None = None) -> None:
    """Unsupported."""


def mojo_predict_csv(
    input_csv_path: FilePath,
    mojo_zip_path: FilePath,
    output_csv_path: FilePath | None = None,
    genmodel_jar_path: FilePath | None = None,
    classpath: str | None = None,
    java_options: str | None = None,
    verbose: bool = False,
    setInvNumNA: bool = False,
    predict_contributions: bool = False,
    predict_calibrated: bool = False,
    extra_cmd_args: Sequence[str] | None = None,
) -> list[dict[str, str]]:
    """Score a CSV file with a MOJO, starting a backend if there is none, and return the rows written as text.

    They go to `output_csv_path`, by default prediction.csv beside the MOJO. `setInvNumNA` takes text in a numeric
    column as missing. `genmodel_jar_path`, `classpath` and `java_options` have no meaning without Java.
    """
    if extra_cmd_args:
        raise H2OUnsupportedError("`extra_cmd_args` is unsupported, since no Java command is run. Use import_mojo().")
    if not os.path.isfile(rows := os.path.expanduser(input_csv_path)):
        raise H2OValueError(f"File {os.path.abspath(rows)} does not exist. Check the path.")
    target = Path(mojo_zip_path).with_name("prediction.csv") if output_csv_path is None else output_csv_path
    options = (verbose, setInvNumNA, predict_contributions, predict_calibrated)
    with open(_score(mojo_zip_path, *options, filename=rows, save_to=target), newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def mojo_predict_pandas(
    dataframe: "pandas.DataFrame",
    mojo_zip_path: FilePath,
    genmodel_jar_path: FilePath | None = None,
    classpath: str | None = None,
    java_options: str | None = None,
    verbose: bool = False,
    setInvNumNA: bool = False,
    predict_contributions: bool = False,
    predict_calibrated: bool = False,
) -> "pandas.DataFrame":
    """Like `mojo_predict_csv`, from one pandas frame to another."""
    import pandas

    if not isinstance(dataframe, pandas.DataFrame):
        raise H2OTypeError(message=f"`dataframe` must be a pandas DataFrame, not {type(dataframe).__name__}.")
    options = (verbose, setInvNumNA, predict_contributions, predict_calibrated)
    scored = _score(mojo_zip_path, *options, body=dataframe.to_csv(index=False).encode(), raw=True)
    return pandas.read_csv(io.BytesIO(scored), keep_default_na=False, na_values="NaN")


def _score(mojo: FilePath, verbose: bool, lenient: bool, contributions: bool, calibrated: bool, **how: Any) -> Any:
    ensure_connection(verbose=verbose)
    if verbose:
        print(f"Scoring with {os.path.abspath(mojo)}")
    values = {"mojo": _upload(mojo), "invalid_numbers_are_missing": lenient}
    values |= {"predict_contributions": contributions, "predict_calibrated": calibrated}
    return api("POST /h2olite/MojoPredictions", values, **how)


def _upload(path: FilePath) -> str:
    return api("POST /3/PostFile.bin", filename=os.path.expanduser(path))["destination_frame"]
