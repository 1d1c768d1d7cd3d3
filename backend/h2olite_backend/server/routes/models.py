"""Listing, describing, removing, saving and loading models."""

import io
from pathlib import Path
from urllib.parse import quote

from starlette.responses import Response

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.files import file_name, replacing
from h2olite_backend.core.store import Store
from h2olite_backend.frames.reading.sources import Source
from h2olite_backend.models.ensemble import base_models_of
from h2olite_backend.models.file import load_model, read_model, save_model, write_model
from h2olite_backend.models.model import Model
from h2olite_backend.models.row_outputs import without_row_outputs
from h2olite_backend.server.routes.keys import with_dependents
from h2olite_backend.server.routing import Json, Request, delete, get, post
from h2olite_backend.server.shapes.common import encode, meta
from h2olite_backend.server.shapes.models import model_json, models_json, synopsis_json


def list_models(request: Request) -> Json:
    return models_json([synopsis_json(model) for model in request.store.items(Model).values()])


def describe(request: Request) -> Json:
    return models_json([model_json(_model(request))])


def remove(request: Request) -> Json:
    model = _model(request)
    for key in with_dependents(request.store, [model.key]):
        request.store.remove(key)
    return models_json([])


def remove_all(request: Request) -> Json:
    for key in with_dependents(request.store, request.store.items(Model)):
        request.store.remove(key)
    return models_json([])


def save(request: Request) -> Json:
    model, path = _exported(request), export_path(request)
    save_model(model, path)
    return meta("ModelExportV3") | {"dir": str(path)}


def save_details(request: Request) -> Json:
    details, path = encode(model_json(_model(request))), export_path(request)
    with replacing(path) as stream:
        stream.write(details)
    return meta("ModelExportV3") | {"dir": str(path)}


def download(request: Request) -> Response:
    model, content = _exported(request), io.BytesIO()
    write_model(model, content)
    return attachment(content.getbuffer(), model.key)


def attachment(content: bytes | memoryview, name: str) -> Response:
    escaped = quote(file_name(name), safe="%")
    headers = {"Content-Disposition": f'attachment; filename="{escaped}"'}  # H2O's client needs the quotes
    return Response(content, headers=headers, media_type="application/octet-stream")


def load(request: Request) -> Json:
    return _published(load_model(request.path("dir")), request.store)


def load_upload(request: Request) -> Json:
    upload = request.store.get(request.text("dir"), Source)
    request.store.remove(request.text("dir"))
    with upload.open() as stream:
        return _published(read_model(stream, "The uploaded file"), request.store)


def _model(request: Request) -> Model:
    return request.store.get(request.text("model_id"), Model)


def _exported(request: Request) -> Model:
    model = _model(request)
    return model if request.flag("export_cross_validation_predictions") else without_row_outputs(model)


def export_path(request: Request) -> Path:
    path = request.path("dir")
    if path.exists() and not request.flag("force"):
        raise InvalidInput(f"{path} already exists. Pass force=True to replace it.")
    return path


def _published(model: Model, store: Store) -> Json:
    if not isinstance(other := store.find(model.key), Model | None):
        kind = type(other).__name__.lower()
        raise InvalidInput(f"The model's key {model.key!r} now belongs to a {kind}; rename or remove the {kind} first.")
    for base in base_models_of(model):  # an ensemble keeps its own copies, so it need not replace any
        if store.find(base.key) is None:
            base.publish(store)
    model.publish(store)
    return models_json([synopsis_json(model)])


ROUTES = [
    get("/3/Models", list_models),
    get("/3/Models/{model_id}", describe),
    get("/99/Models/{model_id}", describe),
    delete("/3/Models", remove_all),
    delete("/3/Models/{model_id}", remove),
    get("/99/Models.bin/{model_id}", save),
    get("/99/Models/{model_id}/json", save_details),
    get("/3/Models.fetch.bin/{model_id}", download),
    post("/99/Models.bin", load),
    post("/99/Models.upload.bin", load_upload),
]
