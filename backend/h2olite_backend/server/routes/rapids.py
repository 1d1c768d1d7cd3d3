"""Rapids expressions and their sessions, and the frame operations that have endpoints of their own."""

import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import Any

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.jobs import Job
from h2olite_backend.core.store import new_key
from h2olite_backend.frames.frame import Frame
from h2olite_backend.rapids import interactions, synthetic
from h2olite_backend.rapids.columns import slice_rows
from h2olite_backend.rapids.evaluator import evaluate
from h2olite_backend.rapids.session import Sessions
from h2olite_backend.rapids.values import Ranges, Value
from h2olite_backend.server.backend import Backend
from h2olite_backend.server.routing import Json, Request, delete, post
from h2olite_backend.server.shapes.common import job_json, key_json, meta, table_json


def _sessions(backend: Backend) -> Sessions:
    return Sessions(backend.store)


def run_expression(request: Request) -> Json:
    text = request.text("ast")
    session = request.backend.part(_sessions).get(request.text("session_id", ""))
    value = evaluate(text, session)
    if isinstance(value, dict):
        stored = {new_key("frame"): frame for frame in value.values()}
        request.store.put_all(stored)
        frames = [{"key": key_json(key, "Frame")} for key in stored]
        return meta("RapidsMapFrameV3") | {"map_keys": {"string": list(value)}, "frames": frames}
    if not isinstance(value, Frame):
        return _scalar_json(value)
    # Only an expression that names its result, or is a name, has a key.
    key = next((word for word in (session.last_named, text.strip()) if request.store.find(word) is value), None)
    reference = key_json(key or "", "Frame") | ({} if key else {"name": None, "type": None, "URL": None})
    return meta("RapidsFrameV3") | {"key": reference, "num_rows": value.nrows, "num_cols": value.ncols}


def _scalar_json(value: Value) -> Json:
    match value:
        case str():
            return meta("RapidsStringV3") | {"string": value}
        case [str(), *_]:
            return meta("RapidsStringsV3") | {"string": value}
        case list():
            return meta("RapidsNumbersV3") | {"scalar": [float(number) for number in value]}
        case Ranges():
            return meta("RapidsNumbersV3") | {"scalar": value.expand()}
        case int() | float():
            # A whole number that a double would round keeps its digits.
            return meta("RapidsNumberV3") | {"scalar": float(value) if float(value) == value else value}
    raise InvalidInput("The expression is a function. Call it with arguments.")


def start_session(request: Request) -> Json:
    return {"__schema": "/4/schemas/SessionIdV4", "session_key": Sessions.new_id()}


def end_session(request: Request) -> Json:
    key = request.text("session_key")
    request.backend.part(_sessions).end(key)
    return meta("InitIDV3") | {"session_key": key}


def _start(request: Request, description: str, key: str, work: Callable[[], object]) -> Job:
    job = request.backend.jobs.start(Job(description, key, "Frame"), lambda _: work())
    job.wait_briefly()
    return job


def _make_frame(request: Request, description: str, make: Callable[[], Frame]) -> Json:
    key = request.text("dest", None) or new_key("frame")
    return job_json(_start(request, description, key, lambda: request.store.put(key, make())))


def create_frame(request: Request) -> Json:
    readers: dict[object, Callable[..., Any]] = {int: request.integer, float: request.number, bool: request.flag}
    given = {
        field.name: readers[field.type](field.name, field.default) for field in dataclasses.fields(synthetic.Recipe)
    }
    recipe = synthetic.Recipe(**given)
    return _make_frame(request, "CreateFrame", lambda: synthetic.create_frame(recipe))


def create_interaction(request: Request) -> Json:
    frame = request.store.get(request.text("source_frame"), Frame)
    options = request.flag("pairwise"), request.integer("max_factors", 100), request.integer("min_occurrence", 1)
    result = interactions.interact(frame, request.texts("factor_columns"), *options)
    return _make_frame(request, "Interaction", lambda: result)


def insert_missing(request: Request) -> Json:
    key, fraction, seed = request.text("dataset"), request.number("fraction", 0.1), request.integer("seed", -1)
    frame = request.store.get(key, Frame)
    synthetic.check_fraction("fraction", fraction)

    def insert() -> None:
        # Only this frame changes: H2O also blanks the frames that share its columns.
        request.store.put(key, synthetic.with_gaps(frame, fraction, seed))

    return job_json(_start(request, "MissingInserter", key, insert))


def split_frame(request: Request) -> Json:
    """Consecutive runs of rows. Ratios that add up to less than 1 leave one more part."""
    key, ratios = request.text("dataset"), request.numbers("ratios")
    frame = request.store.get(key, Frame)
    if not ratios or not all(0 < ratio < math.inf for ratio in ratios):
        raise InvalidInput("ratios must be one or more positive numbers.")
    total = sum(ratios)
    shares = [*ratios, 1 - total] if total < 1 - 1e-9 else [ratio / total for ratio in ratios]
    stem, suffix = (key[:-4], ".hex") if key.endswith(".hex") else (key, "")
    keys = request.texts("destination_frames") or [f"{stem}_part{number}{suffix}" for number in range(len(shares))]
    if len(keys) != len(shares):
        raise InvalidInput(f"The ratios make {len(shares)} frames, but {len(keys)} names were given.")
    bounds = [0, *itertools.accumulate(int(share * frame.nrows + 1e-9) for share in shares[:-1]), frame.nrows]

    def split() -> None:
        for part, (start, stop) in zip(keys, itertools.pairwise(bounds)):
            request.store.put(part, slice_rows(frame, start, stop - start))

    return meta("SplitFrameV3", "SplitFrame") | {
        "key": key_json(_start(request, "SplitFrame", keys[0], split).key, "Job"),
        "dataset": key_json(key, "Frame"),
        "ratios": ratios,
        "destination_frames": [key_json(part, "Frame") for part in keys],
    }


def tabulate(request: Request) -> Json:
    counts, means = interactions.tabulate(
        request.store.get(request.text("dataset"), Frame),
        request.text("predictor"),
        request.text("response"),
        request.text("weight", None),
        request.integer("nbins_predictor", 20),
        request.integer("nbins_response", 10),
    )
    return meta("TabulateV3", "Tabulate") | {"count_table": table_json(counts), "response_table": table_json(means)}


ROUTES = [
    post("/3/CreateFrame", create_frame),
    post("/3/Interaction", create_interaction),
    post("/3/MissingInserter", insert_missing),
    post("/3/SplitFrame", split_frame),
    post("/99/Tabulate", tabulate),
    post("/99/Rapids", run_expression),
    post("/4/sessions", start_session),
    delete("/4/sessions/{session_key}", end_session),
    delete("/3/InitID/{session_key}", end_session),
]
