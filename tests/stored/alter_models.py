"""Alter the stored models, keeping their checksums valid, and use whatever still loads.

`python tests/stored/alter_models.py COUNT [NAME ...]` tries COUNT seeded alterations of each model, and prints those
that end in anything but a result or a message for the user. Kernels run as plain Python, where an index out of bounds
raises an error instead of reading other memory. Networks need compiling, so name them in a run of their own.
"""

import io
import json
import math
import os
import random
import sys
import traceback
import warnings
import zipfile
from pathlib import Path

import numpy as np

from h2olite_backend.core.errors import UserError
from h2olite_backend.frames.reading.parse import Choices, Dataset
from h2olite_backend.frames.reading.sources import Source
from h2olite_backend.frames.reading.table import Options
from h2olite_backend.models import scoring
from h2olite_backend.models.file import VERSION, load_model, read_model
from h2olite_backend.server.shapes.common import encode
from h2olite_backend.server.shapes.models import model_json

FOLDER = Path(__file__).parent / f"format-{VERSION}"
# Their kernels hold vector instructions, so they run only when compiled.
COMPILED = ("deeplearning", "autoencoder")
OUTPUTS = ("predict", "leaf_node_assignment", "predict_staged_proba", "predict_contributions", "feature_frequencies")
OPTIONS = {"leaf_node_assignment_type": "Path", "predict_contributions_output_format": "Original", "top_n": 0}
OPTIONS |= dict.fromkeys(("bottom_n", "compare_abs", "output_space", "output_per_reference"), 0)
OPTIONS |= {"background_frame": None}
# What prediction reads. The rest of a model is reports.
USED = {"learned", "encoding", "threshold", "class_correction", "category", "children"}


def alterations(value, members, path=()):
    """Each as a place in the index, its new value, and any array's new bytes."""
    if isinstance(value, dict) and value.keys() == {"file", "shape"}:
        yield from ((path, *change) for change in array_alterations(value, members[value["file"]]))
    elif isinstance(value, dict):
        for name in sorted(value.keys() & USED if "learned" in value else value):
            yield from alterations(value[name], members, (*path, name))
    elif isinstance(value, list):
        yield from ((path, other, {}) for other in ([], value[1:], value + value[-1:], value[::-1]) if other != value)
        for position, item in enumerate(value):
            yield from alterations(item, members, (*path, position))
    elif isinstance(value, bool):
        yield path, not value, {}
    elif isinstance(value, int):
        yield from ((path, other, {}) for other in {-2, -1, 0, value - 1, value + 1, 2**20, 2**70} - {value})
    elif isinstance(value, float):
        yield from ((path, other, {}) for other in (math.nan, -1.0, 0.0, 1e300))
    else:
        yield from ((path, other, {}) for other in (("other",) if value else (1, ["a"])))
    if value is not None:
        yield path, None, {}


def array_alterations(entry, content):
    name, shape = entry["file"], entry["shape"]
    if not content:
        return
    size = len(content) // math.prod(shape)
    cells = np.frombuffer(content, f"<i{size}").reshape(shape)
    others = [cells[:0], cells[1:], cells[..., 1:], cells.T, cells.ravel(), cells[None], np.concatenate([cells, cells])]
    for position in sorted({0, cells.size - 1, *random.Random(name).choices(range(cells.size), k=4)}):
        old, limits = int(cells.flat[position]), np.iinfo(cells.dtype)
        numbers = [-2, -1, 0, max(old - 1, limits.min), min(old + 1, limits.max), 100, limits.min, limits.max]
        if size >= 4:
            numbers += list(np.array([np.inf, -3, 1e6], f"<f{size}").view(cells.dtype))
        for number in numbers:
            others.append(cells.copy())
            others[-1].flat[position] = number
    for other in others:
        yield {"file": name, "shape": other.shape}, {name: other.tobytes()}


def members_of(name):
    with zipfile.ZipFile(FOLDER / "models" / name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def altered_file(members, path, value, arrays):
    index = json.loads(members["model.json"])
    holder = index
    for step in ("model", *path)[:-1]:
        holder = holder[step]
    holder[("model", *path)[-1]] = value
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in (members | arrays | {"model.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return stream


def use(model, rows):
    encode(model_json(model))
    for kind in OUTPUTS:
        try:
            scoring.predict(model, rows, 1, kind, OPTIONS).to_polars()
        except UserError:
            continue
    scoring.performance(model, rows, 1)


def run_kernels_as_python():
    os.environ["NUMBA_DISABLE_JIT"] = "1"  # before Numba loads
    from h2olite_backend.algorithms.trees import walk_kernels

    walk_kernels.choose = lambda condition, first, second: first if condition else second
    walk_kernels.to_fixed_tuple = lambda array, length: tuple(array)


def main(count, names):
    source = Source("rows", FOLDER / "rows.csv")
    rows = Dataset([source], Options(), (), 1 << 20).parse(Choices(), lambda _: None)[0].take(np.arange(14))
    for name in names:
        members = members_of(name)
        use(load_model(FOLDER / "models" / name), rows)
        possible = list(alterations(json.loads(members["model.json"])["model"], members))
        refused = 0
        for path, value, arrays in (chosen := random.Random(name).sample(possible, min(count, len(possible)))):
            try:
                use(read_model(altered_file(members, path, value, arrays)), rows)
            except UserError:
                refused += 1
            except BaseException as error:
                where = traceback.extract_tb(error.__traceback__)[-1]
                print(name, path, value, f"{error!r:.80}", f"{Path(where.filename).name}:{where.lineno}", flush=True)
        print(f"{name}: {refused} of {len(chosen)} refused", file=sys.stderr, flush=True)


if __name__ == "__main__":
    wanted = sys.argv[2:] or sorted({path.name for path in FOLDER.glob("models/*")} - {*COMPILED})
    if not {*wanted} & {*COMPILED}:
        run_kernels_as_python()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    warnings.simplefilter("ignore")
    main(int(sys.argv[1]), wanted)
