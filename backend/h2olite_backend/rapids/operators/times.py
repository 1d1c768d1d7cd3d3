"""Times: their parts, making them from parts or text, and the time zone."""

import datetime
import functools
import re
import zoneinfo
from collections.abc import Callable

import numpy as np
import polars as pl

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.frames import convert, times
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.rapids.blocks import compute, transform
from h2olite_backend.rapids.columns import Doubles, frame_of, map_columns, only_column, require
from h2olite_backend.rapids.table import as_frame, operator
from h2olite_backend.rapids.values import Value

# In days since 1970, over the 400 years after which the calendar repeats.
_MONTH_STARTS = np.arange(400 * 12 + 1).astype("M8[M]").astype("M8[D]").astype(np.int64)
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_LATEST = 8 * 10**15  # milliseconds; the calendar that Polars uses ends soon after
_PARTS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "year": lambda moments: moments.dt.year(),
    "month": lambda moments: moments.dt.month(),
    "week": lambda moments: moments.dt.week(),
    "day": lambda moments: moments.dt.day(),
    "dayOfWeek": lambda moments: moments.dt.weekday() - 1,
    "hour": lambda moments: moments.dt.hour(),
    "minute": lambda moments: moments.dt.minute(),
    "second": lambda moments: moments.dt.second(),
    "millis": lambda moments: moments.dt.millisecond(),
}
# Joda-Time's pattern letters, by how often they are repeated; the last spelling serves any longer run.
_JODA = {
    "y": ("%Y", "%y", "%Y"),
    "Y": ("%Y", "%y", "%Y"),
    "M": ("%m", "%m", "%b", "%B"),
    "E": ("%a", "%a", "%a", "%A"),
    "S": ("%3f", "%3f", "%3f", "%6f", "%6f", "%6f", "%9f"),
    **{letter: (f"%{code}",) for letter, code in zip("dDHhmsa", "djHIMSp")},
    "Z": ("%#z",),
}


def _declare_part(name: str, extract: Callable[[pl.Series], pl.Series]) -> None:
    def of_column(column: Column) -> Column:
        instants = column.values.cast(pl.Int64, strict=False)
        if max(map(abs, convert.value_range(instants))) > _LATEST:
            raise InvalidInput("The column holds numbers too large to be times, which are milliseconds since 1970.")
        moments = instants.cast(pl.Datetime("ms")) if times.zone() == "UTC" else times.to_local(instants)
        values = transform(extract, moments)
        return Column("enum", values, _WEEKDAYS) if name == "dayOfWeek" else Column("numeric", values)

    @operator(name, cellwise=True)
    def part(value: Value) -> Value:
        parts = map_columns(require(as_frame(value), "time", "numeric"), of_column)
        return parts if isinstance(value, Frame) else float(parts.columns[0].numbers()[0])


for _name, _extract in _PARTS.items():
    _declare_part(_name, _extract)


def _clock_readings(parts: tuple[Value, ...], first: int) -> pl.Series:
    """Milliseconds on a clock without a zone, or null for no such date. Months and days count from `first`."""
    if len(parts) != 7:
        raise InvalidInput("A time has seven parts: year, month, day, hour, minute, second and millisecond.")
    columns = [only_column(require(as_frame(part), "numeric")) for part in parts]
    if len({len(column) for column in columns} - {1}) > 1:
        raise InvalidInput("The parts of a time must have equally many rows.")
    return compute(functools.partial(_milliseconds, first), columns).values.cast(pl.Int64)


def _milliseconds(first: int, *parts: Doubles) -> Doubles:
    year, month, day, hour, minute, second, millisecond = map(np.trunc, parts)
    month, day = month - first, day - first
    valid = np.abs(year) < 200_000
    for part, stop in ((month, 12), (day, 31), (hour, 24), (minute, 60), (second, 60), (millisecond, 1000)):
        valid = valid & (part >= 0) & (part < stop)
    cycles, months = np.divmod(np.where(valid, (year - 1970) * 12 + month, 0).astype(np.int32), len(_MONTH_STARTS) - 1)
    start, end = (cycles * _MONTH_STARTS[-1] + _MONTH_STARTS[bound] for bound in (months, months + 1))
    clock = (((start + day) * 24 + hour) * 60 + minute) * 60_000 + second * 1000 + millisecond
    return np.where(valid & (start + day < end), clock, np.nan)


@operator("moment")
def moment(*parts: Value) -> Frame:
    """Always in UTC, as in H2O."""
    return Frame(("time",), (Column("time", _clock_readings(parts, first=1)),))


@operator("mktime")
def make_time(*parts: Value) -> Value:
    instants = Column("numeric", times.to_milliseconds(_clock_readings(parts, first=0).cast(pl.Datetime("ms"))))
    return Frame(("msec",), (instants,)) if any(isinstance(part, Frame) for part in parts) else instants.numbers()[0]


def _strptime_layout(pattern: str) -> str:
    """Layouts with % are taken as they are, and others as Joda-Time's."""
    if "%" in pattern:
        return pattern.replace(".%f", "%.f")  # alone, Polars' %f counts nanoseconds

    def translate(piece: re.Match[str]) -> str:
        if not piece[1]:
            return piece[0][1:-1] or "'"
        if piece[1] not in _JODA:
            raise InvalidInput(f"The letter {piece[1]!r} has no meaning in the format {pattern!r}. Try %Y-%m-%d.")
        return _JODA[piece[1]][: len(piece[0])][-1]

    return re.sub(r"'[^']*'|([A-Za-z])\1*", translate, pattern)


@operator("as.Date")
def parse_times(frame: Frame, pattern: str) -> Frame:
    layout = _strptime_layout(pattern)
    padding = ""
    if re.search("%[HI]", layout) and "%M" not in layout:  # Polars wants minutes with hours
        layout, padding = layout + " %M", " 0"

    def parse(column: Column) -> Column:
        factor = convert.to_enum(column)
        text = pl.Series(factor.levels, dtype=pl.String).str.strip_chars()
        try:
            moments = (text + padding).str.to_datetime(layout, time_unit="ms", strict=False)
        except pl.exceptions.PolarsError as error:
            raise InvalidInput(f"Cannot use the format {pattern!r}: {error}") from None
        if (unread := (moments.is_null() & (text != "")).gather(factor.values)).any():
            row = unread.arg_true()[0]
            raise InvalidInput(f"{text[factor.values[row]]!r} in row {row} does not fit the format {pattern!r}.")
        return Column("numeric", times.to_milliseconds(moments).gather(factor.values))

    return map_columns(frame, parse)


@operator("getTimeZone")
def get_zone() -> str:
    return times.zone()


@operator("setTimeZone")
def set_zone(name: str) -> str:
    times.set_zone(name)
    return name


@operator("listTimeZones")
def list_zones() -> Frame:
    def standard_offset(name: str) -> str:
        now = datetime.datetime.now(zoneinfo.ZoneInfo(name))
        minutes = int(((now.utcoffset() or zero) - (now.dst() or zero)).total_seconds() / 60)
        return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"

    zero = datetime.timedelta()
    lines = ["StandardOffset CanonicalID, Aliases", *sorted(f"{standard_offset(z)} {z}" for z in times.zone_names())]
    return frame_of([Column.of_codes(np.arange(len(lines)), lines)], ["Timezones"])
