"""Predictions and metrics."""

import dataclasses

from h2olite_backend.algorithms.shared_parameters import shared
from h2olite_backend.core.errors import InvalidInput, Unsupported
from h2olite_backend.core.jobs import Job
from h2olite_backend.core.parameters import Parameter, Support, Values, check_values
from h2olite_backend.core.store import new_key
from h2olite_backend.distributions.distribution import Distribution
from h2olite_backend.frames.frame import Frame
from h2olite_backend.metrics.frames import metrics_of_frames
from h2olite_backend.metrics.result import Metrics
from h2olite_backend.models import scoring
from h2olite_backend.models.model import Model
from h2olite_backend.server.routing import Json, Request, get, post
from h2olite_backend.server.shapes.common import job_json, key_json, meta
from h2olite_backend.server.shapes.metrics import metrics_json

# The flags that ask for something other than predictions. A model's `transform` gets the name of the one that is set.
_SWITCHES = (
    *("leaf_node_assignment", "predict_staged_proba", "predict_contributions", "feature_frequencies"),
    *("row_to_tree_assignment", "reconstruction_error", "reconstruct_train", "project_archetypes"),
)
_LAYER_CHOICES = ("deep_features_hidden_layer", "deep_features_hidden_layer_name")
_MODIFIERS = ("reconstruction_error_per_feature", "reverse_transform", "compare_abs", "output_space")
_OPTIONS = (
    *(Parameter(name, "boolean", False, "") for name in (*_SWITCHES, *_MODIFIERS, "output_per_reference")),
    Parameter("deep_features_hidden_layer", "int", None, "", within="[0, inf)"),
    Parameter("deep_features_hidden_layer_name", "string", None, "", support=Support.UNSUPPORTED),
    Parameter("leaf_node_assignment_type", "enum", "Path", "", ("Path", "Node_ID")),
    Parameter("predict_contributions_output_format", "enum", "Original", "", ("Original", "Compact")),
    Parameter("top_n", "int", 0, ""),
    Parameter("bottom_n", "int", 0, ""),
    *(Parameter(name, "frame", None, "") for name in ("frame", "predictions_frame", "background_frame")),
    Parameter("deviances", "boolean", False, "", support=Support.UNSUPPORTED),
    Parameter("model", "model", None, ""),
    *shared("auc_type", "custom_metric_func"),
)
_AUC_TYPE, _DISTRIBUTION = shared("auc_type", "distribution")


@dataclasses.dataclass(frozen=True)
class _Prediction:
    model: Model
    frame: Frame
    kind: str
    options: Values
    destination: str

    @classmethod
    def asked_by(cls, request: Request) -> "_Prediction":
        store, options = request.store, check_values(_OPTIONS, request.values)
        kinds = [name for name in _SWITCHES if options[name]] + [n for n in _LAYER_CHOICES if options[n] is not None]
        if len(kinds) > 1:
            raise InvalidInput(f"Ask for one of {' and '.join(kinds)} at a time.")
        background = request.text("background_frame", None)  # H2O's R client writes out NULL
        options["background_frame"] = background and store.get(background, Frame)
        destination = options["predictions_frame"] or new_key("prediction")
        model, frame = store.get(options["model"], Model), store.get(options["frame"], Frame)
        return cls(model, frame, kinds[0] if kinds else "predict", options, destination)

    def run(self, threads: int, warnings: list[str] | None = None) -> Frame:
        return scoring.predict(self.model, self.frame, threads, self.kind, self.options, warnings)


def predict_in_job(request: Request) -> Json:
    backend, prediction = request.backend, _Prediction.asked_by(request)

    def work(job: Job) -> None:
        result = prediction.run(backend.threads, job.warnings)
        job.report(1.0)
        backend.store.put(prediction.destination, result)

    job = backend.jobs.start(Job("Prediction", prediction.destination, "Frame"), work)
    job.wait_briefly()
    return job_json(job)


def predict_at_once(request: Request) -> Json:
    prediction = _Prediction.asked_by(request)
    model, response = prediction.model, prediction.model.encoding.response
    result = prediction.run(request.backend.threads)
    metrics = Metrics("Base", {})
    if prediction.kind == "predict" and (response is None or response.name in prediction.frame):
        metrics = scoring.performance(model, prediction.frame, request.backend.threads, prediction.options["auc_type"])
    request.store.put(prediction.destination, result)
    key = key_json(prediction.destination, "Frame")
    reply = _metrics_list(request, model, metrics)
    reply["model_metrics"][0]["predictions"] = meta("FrameV3", "Frame") | {"frame_id": key}
    return reply | {"predictions_frame": key}


def measure(request: Request) -> Json:
    model, frame = request.store.get(request.text("model"), Model), request.store.get(request.text("frame"), Frame)
    auc_type = _AUC_TYPE.check(request.values.get("auc_type"))
    # Clients send NONE when the user gives no auc_type; the model's own then applies.
    metrics = scoring.performance(model, frame, request.backend.threads, None if auc_type == "NONE" else auc_type)
    return _metrics_list(request, model, metrics)


def _metrics_list(request: Request, model: Model, metrics: Metrics) -> Json:
    frame_key = request.text("frame")
    return meta("ModelMetricsListSchemaV3", "ModelMetricsList") | {
        "model": key_json(model.key, "Model"),
        "frame": key_json(frame_key, "Frame"),
        "predictions_frame": None,
        "deviances_frame": None,
        "model_metrics": [metrics_json(metrics, model.category, model.key, frame_key)],
    }


def make_metrics(request: Request) -> Json:
    if request.text("treatment_frame", None):
        raise Unsupported("h2olite does not support uplift metrics; leave treatment out.")
    predicted, actual = (
        request.store.get(request.text(name), Frame) for name in ("predictions_frame", "actuals_frame")
    )
    weights = request.store.get(key, Frame) if (key := request.text("weights_frame", None)) else None
    classes = tuple(request.texts("domain")) or (actual.columns[0].levels if actual.ncols else ()) or None
    name = _DISTRIBUTION.check(request.values.get("distribution"))
    if classes is None and name in ("bernoulli", "multinomial"):
        raise InvalidInput(f"The {name} distribution needs a categorical actual column, or a domain.")
    distribution = Distribution.of({"distribution": "gaussian" if name == "AUTO" else name})
    auc_type = _AUC_TYPE.check(request.values.get("auc_type"))
    metrics = metrics_of_frames(predicted, actual, weights, classes, distribution, auc_type)
    described = dataclasses.replace(metrics, description="Computed from the given predictions and actual values.")
    return meta("ModelMetricsMakerSchemaV3", "ModelMetricsMaker") | {"model_metrics": metrics_json(described, None)}


_MADE = "/3/ModelMetrics/predictions_frame/{predictions_frame}/actuals_frame/{actuals_frame}"
ROUTES = [
    post("/4/Predictions/models/{model}/frames/{frame}", predict_in_job),
    post("/3/Predictions/models/{model}/frames/{frame}", predict_at_once),
    post("/3/ModelMetrics/models/{model}/frames/{frame}", measure),
    get("/3/ModelMetrics/models/{model}/frames/{frame}", measure),
    post(_MADE, make_metrics),
    post(_MADE + "/treatment_frame", make_metrics),
    post(_MADE + "/treatment_frame/{treatment_frame}", make_metrics),
]
