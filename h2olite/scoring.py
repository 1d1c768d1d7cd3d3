"""Ranking any models against each other."""

from collections.abc import Sequence
from typing import Any

from h2olite.frame import H2OFrame
from h2olite.model.arguments import one_of
from h2olite.remote import frame_key, key_of, model_keys

__all__ = ["make_leaderboard"]


def make_leaderboard(
    object: Any,
    leaderboard_frame: H2OFrame | None = None,
    sort_metric: str = "AUTO",
    extra_columns: str | Sequence[str] = (),
    scoring_data: str = "AUTO",
) -> H2OFrame:
    """A leaderboard of a model, grid or AutoML project, or of a list of them.

    The models are scored on `leaderboard_frame`. Without one, `scoring_data` picks their own "xval", "valid" or
    "train" metrics; "AUTO" takes the first of these that each has. `extra_columns` is as for `get_leaderboard`.
    """
    board = H2OFrame._call(
        "makeLeaderboard",
        model_keys(object),
        "" if leaderboard_frame is None else frame_key("leaderboard_frame", leaderboard_frame),
        sort_metric,
        [extra_columns] if isinstance(extra_columns, str) else list(extra_columns or ()),
        one_of("scoring_data", scoring_data, ("AUTO", "train", "valid", "xval")),
    )
    key_of(board)  # now, while the frame that only its key names is alive
    return board
