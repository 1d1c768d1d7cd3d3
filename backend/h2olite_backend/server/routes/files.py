"""Importing, parsing, exporting and saving files."""

import itertools
import re
from collections.abc import Callable
from weakref import WeakValueDictionary

from h2olite_backend.core.errors import InvalidInput, Unsupported
from h2olite_backend.core.jobs import Job
from h2olite_backend.core.store import new_key
from h2olite_backend.frames import build, export
from h2olite_backend.frames.frame import Frame
from h2olite_backend.frames.reading import sources
from h2olite_backend.frames.reading.parse import Choices, Dataset, parse_svmlight
from h2olite_backend.frames.reading.sources import Source
from h2olite_backend.frames.reading.table import Options
from h2olite_backend.server.backend import Backend
from h2olite_backend.server.routing import Json, Request, get, post
from h2olite_backend.server.shapes.common import job_json, key_json, meta

_TYPE_NAMES = {"numeric": "Numeric", "enum": "Enum", "string": "String", "time": "Time", "uuid": "UUID"}
_FILE_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|dat|data|arff|svm|xlsx?|parquet|orc|gz|bz2|xz|zip))+$", re.IGNORECASE)


def import_files(request: Request) -> Json:
    found: dict[str, Source] = {}
    for location in request.texts("paths") or [request.text("path")]:
        for key, source in sources.find(location, request.text("pattern", None), request.backend.max_memory).items():
            found[new_key(key) if key in found else key] = source
    for key, source in found.items():
        request.store.put(key, source)
    files = [source.name for source in found.values()]
    reply = meta("ImportFilesMultiV3", "ImportFilesMulti")
    return reply | {"files": files, "destination_frames": list(found), "fails": [], "dels": []}


def post_file(request: Request) -> Json:
    key = request.text("destination_frame", None) or new_key("upload")
    source = Source.temporary(
        request.text("file_name", request.file_name or key), request.file.rename(request.backend.scratch_file())
    )
    request.store.put(key, source)
    return {"destination_frame": key, "total_bytes": source.size}


def parse_setup(request: Request) -> Json:
    keys = request.texts("source_frames")
    dataset, options = _dataset(request), _options(request)
    na_strings = Choices(na_strings=_na_strings(request)).per_column(dataset.width).na_strings
    return meta("ParseSetupV3", "ParseSetup") | {
        "source_frames": [key_json(key, "Frame") for key in keys],
        "destination_frame": _unused_key(request, keys[0], dataset.sources[0]),
        "parse_type": dataset.first.format,
        "separator": ord(dataset.first.separator),
        "check_header": 1 if dataset.names else -1,
        "number_columns": dataset.width,
        "total_filtered_column_count": dataset.width,
        "column_names": build.distinct_names(dataset.names) if dataset.names else None,
        "column_types": [_TYPE_NAMES[kind] for kind in dataset.guess_kinds(na_strings)],
        "na_strings": na_strings if any(na_strings) else None,
        "skipped_columns": request.integers("skipped_columns") or None,
        "force_col_types": request.flag("force_col_types"),
        "single_quotes": options.quote == "'",
        "escapechar": ord(options.escape or "\0"),
        "custom_non_data_line_markers": request.values.get("custom_non_data_line_markers"),
        "partition_by": dataset.partition_by or None,
        "tz_adjust_to_local": request.flag("tz_adjust_to_local"),
        "chunk_size": 1 << 22,
        **dict.fromkeys(("warnings", "decrypt_tool", "data", "column_name_filter")),
        **dict.fromkeys(("column_offset", "column_count", "header_lines"), 0),
    }


def parse(request: Request) -> Json:
    key = request.text("destination_frame")
    dataset, held = _dataset(request), _sources(request)
    if (wanted := request.text("parse_type", "GUESS").upper()) not in ("GUESS", dataset.first.format.upper()):
        raise InvalidInput(f"parse_type: {dataset.first.name} is {dataset.first.format}, not {wanted}.")
    choices = Choices(
        names=[name or "" for name in request.items("column_names")],
        types=request.items("column_types"),
        na_strings=_na_strings(request),
        skipped=request.integers("skipped_columns"),
        force_types=request.flag("force_col_types"),
        day_first=None if request.values.get("day_first") is None else request.flag("day_first"),
        local_clock=request.flag("tz_adjust_to_local"),
    ).per_column(dataset.width)
    for name in choices.types:
        build.kind_named(name)

    def work(job: Job) -> None:
        try:
            frame, job.warnings = dataset.parse(choices, job.report)
        finally:
            dataset.close()
        if request.flag("delete_on_done"):
            for source_key, source in held.items():
                if request.store.find(source_key) is source:
                    request.store.remove(source_key)
        request.store.put(key, frame)

    return meta("ParseV3") | {"destination_frame": key_json(key, "Frame"), "job": _run(request, "Parse", key, work)}


def parse_sparse(request: Request) -> Json:
    key = request.text("destination_frame", None) or new_key("sparse")
    (source_key, source), *others = _sources(request).items()
    if others:
        raise Unsupported("ParseSVMLight takes one file; Parse takes several.")

    def work(job: Job) -> None:
        request.store.remove(source_key)
        request.store.put(key, parse_svmlight(source, request.backend.max_memory))

    return _run(request, "Parse", key, work)


def export_frame(request: Request) -> Json:
    key, path, force = request.text("frame_id"), request.path("path"), request.flag("force")
    frame = request.store.get(key, Frame)
    compression = request.text("compression", "").lower() or None
    parts = request.integer("num_parts", 1)
    style = export.CsvStyle(
        _character(request, "separator") or ",", request.flag("header", True), request.flag("quote_header", True)
    )
    checksum, local = request.flag("write_checksum", True), request.flag("tz_adjust_from_local")
    if (file_format := request.text("format", "csv").lower()) not in ("csv", "parquet"):
        raise InvalidInput(f"format: choose csv or parquet, not {file_format!r}.")
    export.check_replaceable(path, force, as_folder=file_format == "parquet" or parts != 1)

    def work(job: Job) -> None:
        if file_format == "csv":
            export.export_csv(frame, path, force, style, compression, parts)
        else:
            export.export_parquet(frame, path, force, compression, checksum, local)

    return meta("FramesV3", "Frames") | {"job": _run(request, "Export dataset", key, work)}


def save_frame(request: Request) -> Json:
    key, folder, force = request.text("frame_id"), request.path("dir"), request.flag("force", True)
    frame = request.store.get(key, Frame)
    job = _run(request, "Save frame", key, lambda _: export.save(frame, key, folder, force))
    return meta("FrameSaveV3") | {"job": job}


def load_frame(request: Request) -> Json:
    key, folder = request.text("frame_id"), request.path("dir")
    if request.store.find(key) is not None and not request.flag("force", True):
        raise InvalidInput(f"The key {key!r} is in use. Pass force=True to replace what it holds.")
    job = _run(request, "Load frame", key, lambda _: request.store.put(key, export.load(key, folder)))
    return meta("FrameLoadV3") | {"job": job}


def _run(request: Request, description: str, key: str, work: Callable[[Job], object]) -> Json:
    job = request.backend.jobs.start(Job(description, key, "Frame"), work)
    if request.flag("blocking"):
        job.finished.wait()
    job.wait_briefly()
    return job_json(job)


def _sources(request: Request) -> dict[str, Source]:
    found: dict[str, Source] = {}
    for key in request.texts("source_frames"):
        if key.startswith(sources.LOCAL_PREFIX) and request.store.find(key) is None:
            found |= sources.find(key, None, 0)  # another client has just parsed the same file
        else:
            found[key] = request.store.get(key, Source)
    if not found:
        raise InvalidInput("source_frames: there are no files to parse.")
    return found


def _dataset(request: Request) -> Dataset:
    if request.text("decrypt_tool", None):
        raise Unsupported("h2olite does not read encrypted files. Decrypt the file first.")
    partition_by = [name for item in request.items("partition_by") for name in _as_list(item)]
    return Dataset(list(_sources(request).values()), _options(request), partition_by, request.backend.max_memory)


def _options(request: Request) -> Options:
    if (decimal_mark := request.text("decimal", None)) not in (None, ".", ","):
        raise InvalidInput(f"decimal: expected '.' or ',', got {decimal_mark!r}.")
    markers = request.values.get("custom_non_data_line_markers")
    return Options(
        separator=_character(request, "separator"),
        header={1: True, -1: False}.get(request.integer("check_header", 0)),
        quote="'" if request.flag("single_quotes") else '"',
        escape=_character(request, "escapechar"),
        comment_markers="#" if markers is None else str(markers),
        encoding=request.text("encoding", "utf-8").lower(),
        decimal_mark=decimal_mark,
    )


def _character(request: Request, name: str) -> str | None:
    """Characters travel as their codes, and zero or less means none."""
    if (code := request.integer(name, 0)) > 127 or code in (10, 13):
        raise InvalidInput(f"{name}: expected an ASCII character other than a line break.")
    return chr(code) if code > 0 else None


def _na_strings(request: Request) -> list[list[str]]:
    return [_as_list(item) for item in request.items("na_strings")]


def _as_list(item: object) -> list[str]:
    return [str(word) for word in (item if isinstance(item, list) else [item]) if word is not None]


def _unused_key(request: Request, source_key: str, source: Source) -> str:
    """The file's name made into a key, such as iris.hex and then iris1.hex."""
    stem = re.sub(r"\W", "_", _FILE_EXTENSIONS.sub("", source_key.rpartition("/")[2]), flags=re.ASCII)
    stem = stem if stem[:1].isalpha() else f"X{stem}"
    # A key stays on offer until its file is parsed, since two clients may be importing files of the same name.
    offers = request.backend.part(_offered_keys)
    keys = (f"{stem}{serial or ''}.hex" for serial in itertools.count())
    return next(key for key in keys if request.store.find(key) is None and offers.setdefault(key, source) is source)


def _offered_keys(backend: Backend) -> WeakValueDictionary[str, Source]:
    return WeakValueDictionary()


ROUTES = [
    get("/3/ImportFiles", import_files),
    post("/3/ImportFiles", import_files),
    post("/3/ImportFilesMulti", import_files),
    post("/3/PostFile", post_file, body="file"),
    post("/3/PostFile.bin", post_file, body="file"),
    post("/3/ParseSetup", parse_setup),
    post("/3/Parse", parse),
    post("/3/ParseSVMLight", parse_sparse),
    post("/3/Frames/{frame_id}/export", export_frame),
    post("/3/Frames/{frame_id}/save", save_frame),
    post("/3/Frames/load", load_frame),
]
