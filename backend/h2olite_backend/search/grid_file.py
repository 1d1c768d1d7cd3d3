"""A saved grid: a JSON file named after it, in one folder with its models' files and, if asked for, its inputs."""

import dataclasses
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from h2olite_backend.algorithms import registry
from h2olite_backend.core.errors import InvalidInput, NotFound
from h2olite_backend.core.files import file_name, replacing
from h2olite_backend.core.store import Store
from h2olite_backend.frames import export
from h2olite_backend.frames.frame import Frame
from h2olite_backend.models.file import load_model, save_model
from h2olite_backend.models.model import Model
from h2olite_backend.models.row_outputs import without_row_outputs
from h2olite_backend.search.grid import Grid, Search

FORMAT, VERSION = "h2olite-grid", 1
MAX_FILE_BYTES = 256 << 20


def inputs_of(search: Search, store: Store) -> dict[str, object]:
    """The frames and models that the search's parameters name."""
    return {key: value for key, _ in _references(search) if (value := store.find(key)) is not None}


def save_grid(grid: Grid, store: Store, folder: Path, with_row_outputs: bool, inputs: Mapping[str, object]) -> None:
    models = grid.models(store)
    for model in models:
        save_model(model if with_row_outputs else without_row_outputs(model), folder / file_name(model.key))
    for key, value in inputs.items():
        if isinstance(value, Frame):
            export.save(value, key, _inputs_folder(grid, folder), force=True)
        elif isinstance(value, Model):
            save_model(value, _inputs_folder(grid, folder) / file_name(key))
    _save_index(dataclasses.replace(grid, digests={model.key: grid.digests[model.key] for model in models}), folder)


def save_progress(grid: Grid, model: Model, folder: Path) -> None:
    """Add one model to a grid that is being saved as it grows."""
    save_model(model, folder / file_name(model.key))
    saved = {key: digest for key, digest in grid.digests.items() if (folder / file_name(key)).exists()}
    _save_index(dataclasses.replace(grid, digests=saved), folder)


def is_saved_by_user(grid: Grid, folder: Path) -> bool:
    """Whether `folder` holds this grid, and not as a search that was interrupted while saving there."""
    path = folder / file_name(grid.key)
    return path.is_file() and _read_index(path).search.recovery_folder != str(folder)


def remove_saved(grid: Grid, folder: Path, inputs_only: bool) -> None:
    """Delete a finished search's recovery files."""
    if not inputs_only:
        for key in (grid.key, *grid.digests):
            (folder / file_name(key)).unlink(missing_ok=True)
    shutil.rmtree(_inputs_folder(grid, folder), ignore_errors=True)


def load_grid(path: Path, store: Store, with_inputs: bool) -> Grid:
    """Read every file before storing anything, so that a failure changes nothing."""
    grid = _read_index(path)
    models = [load_model(path.with_name(file_name(key))) for key in grid.digests]
    frames = {}
    if with_inputs:
        folder = _inputs_folder(grid, path.parent)
        if not folder.is_dir():
            raise InvalidInput(f"{path} was saved without its frames; save it with save_params_references=True.")
        for key, kind in _references(grid.search):
            if kind == "frame":
                frames[key] = export.load(key, folder)
            else:
                models.append(load_model(folder / file_name(key)))
    for key, value in {grid.key: grid, **frames, **{model.key: model for model in models}}.items():
        store.check_free("grid_file_path", key, type(value))
    for key, frame in frames.items():
        store.put(key, frame)
    for model in models:
        model.publish(store)
    # A file does not get to choose where the backend writes or deletes: it keeps a folder only if it lies in it.
    export_folder, recovery_folder = (
        folder if folder and Path(folder) == path.parent else None
        for folder in (grid.search.export_folder, grid.search.recovery_folder)
    )
    search = dataclasses.replace(grid.search, export_folder=export_folder, recovery_folder=recovery_folder)
    store.put(grid.key, grid := dataclasses.replace(grid, search=search))
    return grid


def saved_grids(folder: Path) -> list[Path]:
    """The grids in `folder` that were saved with their inputs."""
    return [inputs.with_suffix("") for inputs in sorted(folder.glob("*.inputs")) if inputs.with_suffix("").is_file()]


def _inputs_folder(grid: Grid, folder: Path) -> Path:
    return folder / f"{file_name(grid.key)}.inputs"


def _references(search: Search) -> Iterator[tuple[str, str]]:
    """Each key among the parameters, and whether it is a frame's or a model's."""
    sources: list[Mapping[str, Any]] = [search.common, search.space.axes, *search.space.subspaces]
    for parameter in registry.spec(search.algorithm).parameters:
        if parameter.base_type in ("frame", "model"):
            for key in dict.fromkeys(_texts([source.get(parameter.name) for source in sources])):
                yield key, parameter.base_type


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [value] if isinstance(value, str) and value else []


def _save_index(grid: Grid, folder: Path) -> None:
    with replacing(folder / file_name(grid.key)) as stream:
        stream.write(json.dumps({"format": FORMAT, "version": VERSION, "grid": msgspec.to_builtins(grid)}).encode())


def _read_index(path: Path) -> Grid:
    if not path.is_file():
        raise NotFound(f"There is no grid file at {path}. Pass the path that save_grid returned.")
    try:
        with path.open("rb") as stream:
            index = json.loads(stream.read(MAX_FILE_BYTES))
        if index["format"] != FORMAT:
            raise ValueError("it has another format")
        if index["version"] > VERSION:
            raise InvalidInput(f"{path} was saved by a newer h2olite (format {index['version']}); upgrade to load it.")
        grid = msgspec.convert(index["grid"], Grid)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not an h2olite grid file, or it is damaged ({error}).") from None
    saved = grid.search
    search = Search.checked(saved.algorithm, saved.common, saved.space, saved.criteria)
    return dataclasses.replace(grid, search=dataclasses.replace(saved, common=search.common, criteria=search.criteria))
