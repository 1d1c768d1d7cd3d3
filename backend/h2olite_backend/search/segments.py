"""One model for each segment of a frame: the rows that agree in some columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from h2olite_backend.core.errors import InvalidInput, InvalidParameter
from h2olite_backend.core.executor import Executor, Report, split_report
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.store import Store
from h2olite_backend.core.threads import over_items
from h2olite_backend.frames.frame import Column, Frame
from h2olite_backend.frames.groups import Rows, first_rows, row_groups, row_labels
from h2olite_backend.rapids.columns import frame_of
from h2olite_backend.training import request as training
from h2olite_backend.training.build import build

_STATUSES = ("PENDING", "RUNNING", "SUCCEEDED", "STOPPED", "FAILED")
_NO_ROWS = np.empty(0, np.uint32)


@dataclass(frozen=True)
class SegmentModels:
    summary: Frame
    owned_keys: list[str]


class SegmentTraining:
    """Checks the request on the whole frame, so that a mistake in it is not reported once for each segment."""

    def __init__(
        self, store: Store, algorithm: str, asked: Values, key: str, columns: Sequence[str], listed: Frame | None
    ) -> None:
        if bool(columns) == (listed is not None):
            raise InvalidParameter("segments", "give either the columns to segment by, or a frame of segments.")
        if algorithm == "stackedensemble" or not asked.get("training_frame"):
            raise InvalidInput("Segments need a training_frame, and an algorithm other than a stacked ensemble.")
        store.check_free("segment_models_id", key, SegmentModels)
        names = list(columns if listed is None else listed.names)
        self._store, self._algorithm, self.key = store, algorithm, key
        self._asked = asked | {"ignored_columns": list(dict.fromkeys([*(asked.get("ignored_columns") or ()), *names]))}
        self._frames = {
            role: store.get(asked[role], Frame) for role in ("training_frame", "validation_frame") if asked.get(role)
        }
        keys = self._frames["training_frame"].select(names)
        for name, column in keys.items():
            if column.type not in ("enum", "int"):
                raise InvalidParameter("segments", f"{name!r} is of type {column.type}; use levels or whole numbers.")
        self._segments = first_rows(keys, row_groups(keys)) if listed is None else listed
        self._rows = {role: _rows_of_segments(frame, self._segments) for role, frame in self._frames.items()}
        training.prepare(store, algorithm, self._asked)

    def run(self, executor: Executor, parallelism: int, report: Report) -> SegmentModels:
        """Publishes each model. A segment that fails is recorded, and the others go on."""
        count = self._segments.nrows
        side_by_side = max(1, min(count, executor.threads, parallelism if parallelism > 1 else count))
        keys, reports = [f"{self.key}_{index}" for index in range(count)], split_report(report, count)

        def train(index: int) -> tuple[str | None, str | None]:
            try:
                request = self._request(index, keys[index])
                model = build(request, executor, reports[index], executor.threads // side_by_side)
            except Exception as error:  # even a bug in one segment should not cost the others
                reports[index](1.0)  # which raises if the job was cancelled
                return str(error), None
            reports[index](1.0)
            model.publish(self._store)
            return None, "\n".join(model.warnings) or None

        outcomes = over_items(train, count, side_by_side)
        statuses = [_STATUSES.index("FAILED" if error else "SUCCEEDED") for error, _ in outcomes]
        described = {
            "model": Column.of_strings(keys),
            "status": Column.of_codes(np.array(statuses, np.int32), _STATUSES),
            "errors": Column.of_strings(error for error, _ in outcomes),
            "warnings": Column.of_strings(warning for _, warning in outcomes),
        }
        summary = frame_of([*self._segments.columns, *described.values()], [*self._segments.names, *described])
        return SegmentModels(summary, [key for key, (error, _) in zip(keys, outcomes) if not error])

    def _request(self, index: int, key: str) -> training.Request:
        parts = {role: self._frames[role].take(rows[index]) for role, rows in self._rows.items() if len(rows[index])}
        if "training_frame" not in parts:
            raise InvalidInput("The training frame has no rows in this segment.")
        absent = dict.fromkeys(self._frames.keys() - parts.keys())
        return training.prepare(self._store, self._algorithm, self._asked | absent | {"model_id": key}, parts)


def _rows_of_segments(frame: Frame, segments: Frame) -> list[Rows]:
    keys = frame.select(segments.names)
    for (name, column), wanted in zip(keys.items(), segments.columns):
        if (column.kind == "numeric") != (wanted.kind == "numeric"):
            raise InvalidParameter("segments", f"{name!r} holds numbers in one frame and text in another.")
    groups = row_groups(keys)
    by_label = dict(zip(row_labels(first_rows(keys, groups)), groups))
    return [by_label.get(label, _NO_ROWS) for label in row_labels(segments)]
