"""H2O's endpoints for partial dependence."""

from dataclasses import dataclass

import numpy as np

from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.jobs import Job
from h2olite_backend.core.store import new_key
from h2olite_backend.core.table import Table
from h2olite_backend.explain import dependence
from h2olite_backend.explain.chart import row_at
from h2olite_backend.explain.subjects import check_explainable, leading_columns, output_positions
from h2olite_backend.frames.frame import Frame
from h2olite_backend.models.model import Model
from h2olite_backend.server.routing import Json, Request, get, post
from h2olite_backend.server.shapes.common import job_json, key_json, meta, table_json

_COLUMNS_BY_DEFAULT = 10


@dataclass(frozen=True)
class PartialDependence:
    model_key: str
    frame_key: str
    tables: list[Table]


def start(request: Request) -> Json:
    backend, frame_key = request.backend, request.text("frame_id")
    model, frame = request.store.get(request.text("model_id"), Model), request.store.get(frame_key, Frame)
    check_explainable(model, frame)
    targets = request.texts("targets")
    outputs, grids = output_positions(model, targets), _grids(request, model, frame)
    weights = None
    if (position := request.integer("weight_column_index", -1)) >= frame.ncols:
        raise InvalidInput(f"weight_column_index is {position}, but the frame has {frame.ncols} columns.")
    if (row := request.integer("row_index", -1)) != -1:
        frame = frame.take(row_at(frame, row))
    elif position >= 0:
        weights = dependence.row_weights(frame.columns[position])
    destination = request.text("destination_key", None) or new_key("partial_dependence")
    request.store.check_free("destination_key", destination, PartialDependence)

    def work(job: Job) -> None:
        tables: list[Table] = []
        for done, grid in enumerate(grids):

            def report(fraction: float, done: int = done) -> None:
                job.report((done + fraction) / len(grids))

            found = dependence.partial_dependence(model, frame, grid, outputs, backend.threads, weights, report)
            about = f"{model.key} on {' and '.join(map(repr, grid.names))}" + (f", row {row}" if row >= 0 else "")
            descriptions = [f"{about}, class {target}" for target in targets] or [about]
            tables += [found.table(output, description) for output, description in enumerate(descriptions)]
        backend.store.put(destination, PartialDependence(model.key, frame_key, tables))

    job = backend.jobs.start(Job("PartialDependence", destination, "PartialDependence"), work)
    job.wait_briefly()
    return job_json(job)


def _grids(request: Request, model: Model, frame: Frame) -> list[Frame]:
    """One for each column, then one for each pair."""
    pairs = request.items("col_pairs_2dpdp")
    for pair in pairs:
        if not (
            isinstance(pair, list) and all(isinstance(name, str) for name in pair) and len(pair) == len({*pair}) == 2
        ):
            raise InvalidInput(f"col_pairs_2dpdp must hold pairs of different columns; got {pair!r}.")
    columns = request.texts("cols")
    if not columns and not pairs:
        columns = leading_columns(model)[:_COLUMNS_BY_DEFAULT]
    splits, nbins = _user_splits(request), request.integer("nbins", 20)
    missing = [np.nan] if request.flag("add_missing_na") else []

    def values(name: str) -> Floats:
        return np.append(splits[name] if name in splits else dependence.even_values(frame, name, nbins), missing)

    groups = [[name] for name in columns] + pairs
    return [dependence.grid_of(frame, {name: values(name) for name in group}) for group in groups]


def _user_splits(request: Request) -> dict[str, Floats]:
    names, counts, values = (
        request.texts("user_cols"),
        request.integers("num_user_splits"),
        request.numbers("user_splits"),
    )
    if len(names) != len(counts) or sum(counts) != len(values) or min(counts, default=1) < 1:
        raise InvalidInput("user_splits must give each of its columns at least one value.")
    return dict(zip(names, np.split(np.array(values, dtype=np.float64), np.cumsum(counts, dtype=int)[:-1])))


def show(request: Request) -> Json:
    key = request.text("name")
    result = request.store.get(key, PartialDependence)
    return meta("PartialDependenceV3", "PartialDependence") | {
        "model_id": key_json(result.model_key, "Model"),
        "frame_id": key_json(result.frame_key, "Frame"),
        "destination_key": key_json(key, "PartialDependence"),
        "partial_dependence_data": [table_json(table) for table in result.tables],
    }


ROUTES = [post("/3/PartialDependence", start), get("/3/PartialDependence/{name}", show)]
