"""Python's many kinds of table as plain columns. A library is imported only if the user's object came from it."""

from __future__ import annotations

import datetime
import itertools
import math
import sys
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from h2olite.column_options import default_names
from h2olite.exceptions import H2OTypeError, H2OValueError

MISSING_WHOLE = -(2**63)
_EPOCH = datetime.datetime(1970, 1, 1)
_MILLISECOND = datetime.timedelta(milliseconds=1)
_DTYPES = {"float64": "f8", "float32": "f4", "int64": "i8", "int32": "i4", "int16": "i2", "int8": "i1", "uint8": "u1"}


@dataclass(frozen=True)
class Cells:
    """One column as it travels; the backend's `frames.wire` defines the fields."""

    values: Any  # an `array`, or a NumPy vector
    dtype: str
    levels: list[str] | None = None
    missing: int | None = None
    clock: str | None = None


def columns_of(table: Any, has_header: bool) -> tuple[list[str], list[Cells]]:
    """The names and columns of `table`. `has_header` says that the first row of a list or array holds the names."""
    if _is(table, "pandas", "Series") or _is(table, "polars", "Series"):
        return [_name(table.name) or "C1"], [_from_vector(table)]
    if _is(table, "pandas", "DataFrame"):
        return [str(name) for name in table.columns], [_from_vector(column) for _, column in table.items()]
    if _is(table, "polars", "DataFrame"):
        return table.columns, [_from_vector(column) for column in table]
    if _is(table, "pyarrow", "Table") or _is(table, "pyarrow", "RecordBatch"):
        return table.column_names, [_from_arrow(column) for column in table.columns]
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(table):
        matrix = table.tocsc()
        columns = [_from_numpy(matrix[:, [position]].toarray().ravel()) for position in range(matrix.shape[1])]
        return default_names(len(columns)), columns
    if _is(table, "numpy", "ndarray"):
        return _from_rows(table.tolist(), True) if has_header and not table.dtype.names else _from_array(table)
    if isinstance(table, Mapping):
        return [str(name) for name in table], _from_vectors(list(table.values()))
    if isinstance(table, list | tuple | range):
        return _from_rows(table, has_header)
    if isinstance(table, str | Real | datetime.date):
        return ["C1"], [_from_list([table])]
    raise H2OTypeError("python_obj", table, exp_type_name="a list, dictionary, array, sparse matrix or table")


def _name(label: object) -> str:
    return "" if label is None else str(label)


def _is(value: object, module: str, class_name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], class_name))


def _is_vector(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def _from_rows(rows: Sequence[Any], has_header: bool) -> tuple[list[str], list[Cells]]:
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return [str(key) for key in keys], [_from_list([row.get(key) for row in rows]) for key in keys]
    nested = sum(map(_is_vector, rows))
    if 0 < nested < len(rows):
        raise H2OValueError("The list mixes rows with single values. Pass a list of rows, or a flat list.")
    columns: list[Sequence[Any]] = list(itertools.zip_longest(*rows)) if nested else [rows]
    if has_header and rows:
        return [_name(column[0]) for column in columns], [_from_list(column[1:]) for column in columns]
    return default_names(len(columns)), [_from_list(column) for column in columns]


def _from_vectors(vectors: list[Any]) -> list[Cells]:
    """Shorter vectors end in missing values."""
    vectors = [vector if _is_vector(vector) else [vector] for vector in vectors]
    rows = max(map(len, vectors), default=0)
    padded = (vector if len(vector) == rows else [*vector, *[None] * (rows - len(vector))] for vector in vectors)
    return [_from_vector(vector) for vector in padded]


def _from_array(table: Any) -> tuple[list[str], list[Cells]]:
    import numpy as np

    if table.dtype.names:
        return list(table.dtype.names), [_from_numpy(table[name]) for name in table.dtype.names]
    if table.ndim > 2:
        raise H2OValueError(f"The array has {table.ndim} dimensions. Reshape it to rows and columns.")
    table = table.view(np.ndarray) if isinstance(table, np.matrix) else table
    columns = table.T if table.ndim == 2 else [table.ravel()]
    return default_names(len(columns)), [_from_numpy(column) for column in columns]


def _from_vector(vector: Any) -> Cells:
    if _is(vector, "polars", "Series"):
        return _from_arrow(vector.to_arrow())
    if _is(vector, "pandas", "Series"):
        import pyarrow as pa

        if _is(vector.dtype, "numpy", "dtype") and vector.dtype.kind != "O":
            return _from_numpy(vector.to_numpy())
        kind = getattr(getattr(vector.dtype, "categories", None), "dtype", vector.dtype)
        if _is(kind, "pandas", "PeriodDtype") or _is(kind, "pandas", "IntervalDtype"):  # Arrow gives their insides
            return _from_list([None if absent else str(value) for value, absent in zip(vector, vector.isna())])
        try:
            return _from_arrow(pa.array(vector, from_pandas=True))
        except (pa.ArrowException, OverflowError, TypeError):  # Python objects of mixed types
            return _from_list([None if absent else value for value, absent in zip(vector, vector.isna())])
    return _from_numpy(vector) if _is(vector, "numpy", "ndarray") and vector.ndim == 1 else _from_list(list(vector))


def _from_numpy(vector: Any) -> Cells:
    import numpy as np

    if np.ma.is_masked(vector):
        return _from_list(vector.tolist())
    vector, kind = np.asarray(vector), vector.dtype.kind
    if kind == "b":
        return Cells(vector, "i1", ["False", "True"])
    if kind in "Mm":
        milliseconds = vector.astype(f"{kind}8[ms]").view(np.int64)
        return Cells(milliseconds, "i8", missing=MISSING_WHOLE, clock="local" if kind == "M" else None)
    if kind not in "iuf" or (kind == "u" and vector.itemsize == 8 and vector.max(initial=0) >= 2**63):
        return _from_list(vector.tolist())
    if vector.dtype.name not in _DTYPES or not vector.dtype.isnative:
        vector = vector.astype(np.float64 if kind == "f" else np.int64)
    return Cells(vector, _DTYPES[vector.dtype.name])


def _from_arrow(vector: Any) -> Cells:
    import pyarrow as pa

    kind, types = vector.type, pa.types
    if types.is_string(kind) or types.is_large_string(kind):
        vector = vector.dictionary_encode()
    if isinstance(vector, pa.ChunkedArray):
        vector = vector.combine_chunks()
    if types.is_dictionary(vector.type):
        levels = vector.dictionary.to_pylist()
        if all(isinstance(level, str) for level in levels):
            narrow = "int8" if len(levels) < 2**7 else "int32"
            return Cells(vector.indices.cast(narrow).fill_null(-1).to_numpy(), _DTYPES[narrow], levels, -1)
        return _from_arrow(vector.dictionary_decode())
    if types.is_boolean(kind):
        return Cells(vector.cast("int8").fill_null(-1).to_numpy(), "i1", ["False", "True"], -1)
    if types.is_integer(kind) and vector.null_count and kind != pa.uint64():
        return Cells(vector.cast("int64").fill_null(MISSING_WHOLE).to_numpy(), "i8", missing=MISSING_WHOLE)
    is_plain = types.is_floating(kind) or types.is_timestamp(kind) or types.is_date(kind) or types.is_duration(kind)
    if is_plain or (types.is_integer(kind) and not vector.null_count):
        cells = _from_numpy(vector.to_numpy(zero_copy_only=False))
        return Cells(cells.values, "i8", missing=MISSING_WHOLE, clock="utc") if getattr(kind, "tz", None) else cells
    return _from_list(vector.to_pylist())


def _from_list(values: Sequence[Any]) -> Cells:
    if not set(map(type, values)) <= {int, float, str, type(None)}:
        values = [_plain(value) for value in values]
    present = [value for value in values if value is not None and value == value]
    kinds = set(map(type, present))
    if kinds == {int} and -(2**63) < min(present) <= max(present) < 2**63:
        whole = [value if type(value) is int else MISSING_WHOLE for value in values]
        return Cells(array("q", whole), "i8", missing=MISSING_WHOLE)
    if kinds <= {float} or (kinds == {int, float} and all(abs(n) <= 2**53 for n in present if type(n) is int)):
        return Cells(array("d", [math.nan if value is None else value for value in values]), "f8")
    if all(issubclass(kind, datetime.date) for kind in kinds):
        zoned = {getattr(value, "tzinfo", None) is not None for value in present}
        if len(zoned) == 1:
            instants = [math.nan if value is None or value != value else _milliseconds(value) for value in values]
            return Cells(array("d", instants), "f8", clock="utc" if zoned.pop() else "local")
    levels: dict[str, int] = {}
    codes = [-1 if value is None or value != value else levels.setdefault(str(value), len(levels)) for value in values]
    return Cells(array("i", codes), "i4", list(levels), -1)


def _plain(value: Any) -> Any:
    """A cell as None, a number, a date or text."""
    if value is None or isinstance(value, str | datetime.date):
        return value
    if type(value).__name__ == "NAType":  # pandas' NA, which cannot be compared
        return None
    if _is(value, "numpy", "generic"):
        return _plain((value.astype("M8[ms]") if value.dtype.kind == "M" else value).item())
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        is_whole = value.as_tuple().exponent == 0 if isinstance(value, Decimal) else isinstance(value, Integral)
        return int(value) if is_whole else float(value)  # type: ignore[arg-type]
    if _is_vector(value) or isinstance(value, Mapping):
        raise H2OValueError(f"A cell holds a {type(value).__name__}. Cells must be numbers, text or dates.")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _milliseconds(moment: datetime.date) -> int:
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    return (moment - _EPOCH.replace(tzinfo=moment.tzinfo and datetime.UTC)) // _MILLISECOND
