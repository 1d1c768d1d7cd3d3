"""The functions of the `h2o` module that concern models and grids."""

import os
from typing import Any

from h2olite.checks import unsupported
from h2olite.connection import api, segment
from h2olite.estimators import H2OEstimator
from h2olite.estimators.lookup import fetch_model
from h2olite.exceptions import H2OTypeError, H2OValueError
from h2olite.files import absolute_path
from h2olite.frame import H2OFrame
from h2olite.grid import H2OGridSearch
from h2olite.model import ModelBase
from h2olite.model.arguments import one_of
from h2olite.model.metrics import metrics_from_json
from h2olite.model.performance import AUC_TYPES, refuse_uplift
from h2olite.model.saving import INSTEAD_OF_POJO
from h2olite.mojo import import_mojo, mojo_predict_csv, mojo_predict_pandas, print_mojo, upload_mojo
from h2olite.remote import FilePath, frame_key, path_part, request, require_frame

__all__ = [
    "download_model",
    "download_onnx",
    "download_pojo",
    "get_grid",
    "get_model",
    "import_mojo",
    "load_grid",
    "load_model",
    "make_metrics",
    "models",
    "mojo_predict_csv",
    "mojo_predict_pandas",
    "print_mojo",
    "resume",
    "save_grid",
    "save_model",
    "upload_model",
    "upload_mojo",
]


def models() -> list[str]:
    """The keys of all the models on the server."""
    return [model["model_id"]["name"] for model in request("GET /3/Models")["models"]]


def get_model(model_id: str) -> H2OEstimator:
    """The model with this key."""
    return fetch_model(_key("model_id", model_id))


def get_grid(grid_id: str) -> H2OGridSearch:
    """The grid with this key."""
    return H2OGridSearch._from_server(_key("grid_id", grid_id))


def save_model(
    model: ModelBase,
    path: FilePath = "",
    force: bool = False,
    export_cross_validation_predictions: bool = False,
    filename: str | None = None,
) -> str:
    """Have the server save `model` in folder `path`, and return the file's path. `force` replaces an existing file."""
    return request(
        f"GET /99/Models.bin/{_model(model)._path}",
        dir=model._file_in(path, filename),
        force=force,
        export_cross_validation_predictions=export_cross_validation_predictions,
    )["dir"]


def load_model(path: FilePath) -> H2OEstimator:
    """Have the server read a file that `save_model` wrote."""
    return _loaded(request("POST /99/Models.bin/", dir=absolute_path(path)))


def download_model(
    model: ModelBase,
    path: FilePath = "",
    export_cross_validation_predictions: bool = False,
    filename: str | None = None,
) -> str:
    """Save `model` in folder `path` on this machine, and return the file's path."""
    return _model(model)._download(path, filename, export_cross_validation_predictions)


def upload_model(path: FilePath) -> H2OEstimator:
    """Send the server a saved model from this machine."""
    upload = api("POST /3/PostFile.bin", filename=os.path.expanduser(path))
    return _loaded(request("POST /99/Models.upload.bin/", dir=upload["destination_frame"]))


def download_onnx(model: ModelBase, path: FilePath = ".") -> str:
    """Write `model` as an ONNX graph in the folder or file `path` on this machine, and return the file's path."""
    return _model(model).download_onnx(path)


@unsupported(INSTEAD_OF_POJO)
def download_pojo(model: ModelBase, path: FilePath = "", get_jar: bool = True, jar_name: str = "") -> None:
    """Unsupported: a POJO is Java source. Export a MOJO or ONNX instead."""


def save_grid(
    grid_directory: FilePath,
    grid_id: str,
    save_params_references: bool = False,
    export_cross_validation_predictions: bool = False,
) -> str:
    """Save a grid and its models in a folder, with the frames it was trained on if `save_params_references`.

    Returns the path to give to `load_grid`.
    """
    reply = request(
        f"POST /3/Grid.bin/{segment(_key('grid_id', grid_id))}/export",
        grid_directory=absolute_path(grid_directory or "."),
        save_params_references=save_params_references,
        export_cross_validation_predictions=export_cross_validation_predictions,
    )
    return f"{os.fspath(grid_directory)}/{reply.get('file_name', grid_id)}"


def load_grid(grid_file_path: FilePath, load_params_references: bool = False) -> H2OGridSearch:
    """Read a grid that `save_grid` wrote, with its frames if `load_params_references`."""
    path = absolute_path(grid_file_path)
    grid = request("POST /3/Grid.bin/import", grid_path=path, load_params_references=load_params_references)
    return get_grid(grid["name"])


def resume(recovery_dir: FilePath | None = None) -> None:
    """Restart the grid search that was saving its state in `recovery_dir`."""
    request("POST /3/Recovery/resume", recovery_dir=recovery_dir and absolute_path(recovery_dir))


def make_metrics(
    predicted: H2OFrame,
    actual: H2OFrame,
    domain: list[str] | None = None,
    distribution: str | None = None,
    weights: H2OFrame | None = None,
    treatment: H2OFrame | None = None,
    auc_type: str = "NONE",
    auuc_type: str = "AUTO",
    auuc_nbins: int = -1,
    custom_auuc_thresholds: list[float] | None = None,
) -> Any:
    """Metrics for predictions from any source.

    `predicted` holds numbers, the probability of the second of two classes, or one probability per class.
    `domain` lists the classes, by default the levels of `actual`. `distribution` chooses a regression's deviance.
    """
    refuse_uplift(
        treatment=treatment,
        auuc_type=None if auuc_type == "AUTO" else auuc_type,
        auuc_nbins=None if auuc_nbins == -1 else auuc_nbins,
        custom_auuc_thresholds=custom_auuc_thresholds,
    )
    if require_frame("actual", actual).ncols != 1:
        raise H2OValueError(f"`actual` must be the response column alone, but it has {actual.ncols} columns.")
    if domain is None and actual.isfactor()[0]:
        domain = actual.levels()[0]
    predictions = path_part(require_frame("predicted", predicted))
    answer = request(
        f"POST /3/ModelMetrics/predictions_frame/{predictions}/actuals_frame/{path_part(actual)}",
        domain=domain and [str(level) for level in domain],
        distribution=distribution,
        weights_frame=None if weights is None else frame_key("weights", weights),
        auc_type=one_of("auc_type", auc_type, AUC_TYPES),
    )
    return metrics_from_json(answer["model_metrics"])


def _key(name: str, value: object) -> str:
    if not isinstance(value, str) or not value:
        raise H2OTypeError(message=f"`{name}` must be a key, which is a non-empty string, not {value!r:.80}.")
    return value


def _model(value: object) -> ModelBase:
    if not isinstance(value, ModelBase):
        raise H2OTypeError(message=f"`model` must be a trained model, not {type(value).__name__}.")
    return value


def _loaded(answer: Any) -> H2OEstimator:
    return fetch_model(answer["models"][0]["model_id"]["name"])
