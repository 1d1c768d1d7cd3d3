"""Exporting and importing MOJOs, and exporting to ONNX."""

import importlib.util
import io

from starlette.responses import Response

from h2olite_backend.algorithms import registry
from h2olite_backend.core.errors import InvalidInput, InvalidParameter, Unsupported
from h2olite_backend.core.files import replacing
from h2olite_backend.core.jobs import Job
from h2olite_backend.core.parameters import check_values
from h2olite_backend.core.store import new_key
from h2olite_backend.exchange.mojo.model import read_mojo, write_mojo
from h2olite_backend.exchange.mojo.rows import score_csv
from h2olite_backend.frames.reading import sources
from h2olite_backend.frames.reading.sources import Source
from h2olite_backend.models.model import Model
from h2olite_backend.server.routes.builders import builder_json
from h2olite_backend.server.routes.models import attachment, export_path
from h2olite_backend.server.routing import Json, Request, get, post
from h2olite_backend.server.shapes.common import encode, job_json, key_json, meta
from h2olite_backend.server.shapes.models import model_json
from h2olite_backend.server.shapes.parameters import read_values


def download_mojo(request: Request) -> Response:
    model, content = _model(request), io.BytesIO()
    write_mojo(model, content, encode(model_json(model)))
    return attachment(content.getbuffer(), f"{model.key}.zip")


def save_mojo(request: Request) -> Json:
    model, path = _model(request), export_path(request)
    with replacing(path) as stream:
        write_mojo(model, stream, encode(model_json(model)))
    return meta("ModelExportV3") | {"dir": str(path)}


def download_onnx(request: Request) -> Response:
    model = _model(request)
    if importlib.util.find_spec("onnx") is None:
        raise Unsupported("Exporting to ONNX needs an extra where the backend runs: pip install 'h2olite[onnx]'.")
    registry.learner("gbm")  # which guards the import of Numba
    from h2olite_backend.exchange.onnx.model import onnx_bytes

    return attachment(onnx_bytes(model), f"{model.key}.onnx")


def refuse_java(request: Request) -> Json:
    raise Unsupported(
        "h2olite has no Java, so it has no POJOs and no h2o-genmodel.jar. Export a MOJO without the jar, which is "
        "published as ai.h2o:h2o-genmodel, or export to ONNX."
    )


def import_mojo(request: Request) -> Json:
    spec, store = registry.spec("generic"), request.store
    given = check_values(spec.parameters, read_values(spec.parameters, request.values))
    if (given["path"] is None) == (given["model_key"] is None):
        raise InvalidInput("Give the MOJO either as `path` or as `model_key`.")
    key = given["model_id"] or new_key(f"{spec.key_prefix}_model")
    store.check_free("model_id", key, Model)
    source = store.get(given["model_key"], Source) if given["model_key"] else _one_file(request, given["path"])

    def work(job: Job) -> None:
        with source.open() as stream:
            model = read_mojo(stream, source.name, key, given)
        job.report(1.0)  # a model whose job was cancelled must not appear
        model.publish(store)

    job = request.backend.jobs.start(Job(spec.key_prefix, key, "Model"), work)
    job.wait_briefly()
    return builder_json(spec, []) | {"job": job_json(job), "model_id": key_json(key, "Model")}


def score_file(request: Request) -> Response:
    """Scores the CSV file in the body with an uploaded MOJO, and keeps neither."""
    upload = request.store.get(key := request.text("mojo"), Source)
    request.store.remove(key)
    with upload.open() as stream:
        model = read_mojo(stream, upload.name, key, {})
    kind = "predict_contributions" if request.flag("predict_contributions") else "predict"
    lenient, calibrated = request.flag("invalid_numbers_are_missing"), request.flag("predict_calibrated")
    scored = score_csv(model, request.file.read_bytes(), request.backend.threads, lenient, kind, calibrated)
    return Response(scored, media_type="text/csv")


def _model(request: Request) -> Model:
    return request.store.get(request.text("model_id"), Model)


def _one_file(request: Request, location: str) -> Source:
    source, *others = sources.find(location, None, request.backend.max_memory).values()
    if others:
        raise InvalidParameter("path", f"{location} holds several files; name the MOJO's zip file.")
    return source


ROUTES = [
    get("/3/Models/{model_id}/mojo", download_mojo),
    get("/99/Models.mojo/{model_id}", save_mojo),
    get("/h2olite/Models/{model_id}/onnx", download_onnx),
    get("/3/Models.java/{model_id}", refuse_java),
    get("/3/h2o-genmodel.jar", refuse_java),
    post("/3/ModelBuilders/generic", import_mojo),
    post("/99/ModelBuilders/generic", import_mojo),
    post("/h2olite/MojoPredictions", score_file, body="file"),
]
