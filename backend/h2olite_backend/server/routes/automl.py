"""Starting AutoML, reading its state, and leaderboards."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from h2olite_backend.core.errors import InvalidInput, InvalidParameter, Unsupported
from h2olite_backend.core.jobs import Job
from h2olite_backend.core.parameters import Parameter, Values
from h2olite_backend.core.table import Table, TableColumn
from h2olite_backend.search.automl.parameters import PARAMETERS, SECTIONS
from h2olite_backend.search.automl.project import LEVELS, AutoML, find_project
from h2olite_backend.search.automl.running import AutoMLRun
from h2olite_backend.search.automl.setup import set_up
from h2olite_backend.server.routing import Json, Request, get, post
from h2olite_backend.server.shapes.common import job_json, key_json, meta, table_json
from h2olite_backend.server.shapes.parameters import read_values

_VERBOSITY = Parameter("verbosity", "enum", "DEBUG", "", LEVELS)


def start(request: Request) -> Json:
    backend = request.backend
    setup = set_up(request.store, _asked(request), backend.threads)
    project = setup.project
    if any(job.destination == project.key and job.status == "RUNNING" for job in backend.jobs.all()):
        raise InvalidParameter("project_name", f"{project.name!r} is still running; wait for it, or choose another.")
    run = AutoMLRun(request.store, setup, backend.executor)
    run.open()
    job = backend.jobs.start(Job("AutoML build", project.key, "AutoML"), lambda job: run.run(job.report))
    return meta("AutoMLBuildSpecV99", "AutoMLBuildSpec") | {
        "job": job_json(job),
        "build_control": {"project_name": project.name},
    }


def _asked(request: Request) -> Values:
    """The request's nested sections as one map of parameters."""
    sent: Values = {}
    for section in dict.fromkeys(path.partition(".")[0] for path in SECTIONS):
        sent |= request.mapping(section)
    sent |= _members(sent.pop("stopping_criteria", None) or {})
    for entry in map(_members, sent.pop("algo_parameters", None) or ()):
        if (entry.get("scope", "any"), entry.get("name")) != ("any", "monotone_constraints"):
            raise Unsupported(f"algo_parameters can hold only monotone_constraints, not {entry.get('name')!r}.")
        sent["monotone_constraints"] = entry.get("value")
    if sent.get("stopping_tolerance") == -1:
        del sent["stopping_tolerance"]
    if sent.get("export_checkpoints_dir"):
        sent["export_checkpoints_dir"] = str(Request(request.backend, sent).path("export_checkpoints_dir"))
    return read_values(PARAMETERS, sent)


def _members(value: Any) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise InvalidInput(f"Expected names with values in the AutoML request, got {value!r}.")
    return value


def describe(request: Request) -> Json:
    project = find_project(request.store, request.text("automl_id"))
    leaderboard = _leaderboard_json(request, project, ())
    steps: dict[str, list[Json]] = {}
    for step in sorted(project.steps, key=lambda step: (step.group, step.family, step.id)):
        steps.setdefault(step.family, []).append({"id": step.id, "group": step.group, "weight": step.weight})
    return meta("AutoMLV99", "AutoML") | {
        "automl_id": key_json(project.key, "AutoML"),
        "project_name": project.name,
        **{name: key and key_json(key, "Frame") for name, key in project.frames.items()},
        "sort_metric": project.sort_metric,
        "leaderboard": leaderboard,
        "leaderboard_table": leaderboard["table"],
        "event_log_table": table_json(_event_table(project, _VERBOSITY.check(request.text("verbosity", None)))),
        "modeling_steps": [{"name": family, "steps": taken} for family, taken in steps.items()],
    }


def show_leaderboard(request: Request) -> Json:
    project = find_project(request.store, request.text("project_name"))
    return _leaderboard_json(request, project, request.texts("extensions"))


def _leaderboard_json(request: Request, project: AutoML, extras: Sequence[str]) -> Json:
    board = project.leaderboard(request.store)
    table = board.table(f"Leaderboard for project {project.key}", extras, project.timed_on, request.backend.threads)
    return meta("LeaderboardV99", "Leaderboard") | {
        "project_name": project.key,
        "models": [key_json(model.key, "Model") for model in board.models],
        "sort_metric": board.metric,
        "sort_metrics": table[board.metric],
        "table": table_json(table),
    }


def _event_table(project: AutoML, verbosity: str) -> Table:
    events = [event for event in project.events if LEVELS.index(event.level) >= LEVELS.index(verbosity)]
    clock = [f"{time.strftime('%H:%M:%S', time.localtime(e.time))}.{int(e.time % 1 * 1000):03}" for e in events]
    columns = {"": [str(row) for row in range(len(events))], "timestamp": clock}
    for name in ("level", "stage", "message", "name", "value"):
        columns[name] = [getattr(event, name) for event in events]
    title = f"Event Log for:{project.key}"
    return Table(title, [TableColumn(name, "string", cells, "%s") for name, cells in columns.items()])


ROUTES = [
    post("/99/AutoMLBuilder", start),
    get("/99/AutoML/{automl_id}", describe),
    get("/99/Leaderboards/{project_name}", show_leaderboard),
]
