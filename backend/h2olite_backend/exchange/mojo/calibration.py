"""Calibration in a MOJO, which starts from the probability after class balancing is undone. Ours starts before."""

import numpy as np

from h2olite_backend.algorithms.sampling import corrected
from h2olite_backend.algorithms.trees.calibration import Calibration
from h2olite_backend.core.arrays import Floats
from h2olite_backend.distributions.links import LOGIT
from h2olite_backend.exchange.mojo.archive import Reader, Writer

_FILES = ("calib/thresholds_x", "calib/thresholds_y")
# A curve that must be redrawn gets this many points over the whole range, and this many between two of its own.
_EVEN_POINTS, _POINTS_PER_PIECE = 8193, 64


def write_calibration(curve: Calibration | None, correction: Floats | None, out: Writer) -> None:
    if curve is None:
        return
    if correction is not None:
        curve = _after(curve, correction)
    points, values = curve.probabilities, curve.calibrated
    if curve.logistic and points.tolist() == [0, 1]:
        # A line over the first class's probability.
        out.settings |= {"calib_method": "platt", "calib_glm_beta": np.array([values[0] - values[1], values[1]])}
        return
    out.settings |= {"calib_method": "isotonic", "calib_min_x": points[0], "calib_max_x": points[-1]}
    for file, numbers in zip(_FILES, (points, LOGIT.mean(values) if curve.logistic else values)):
        out.put(file, len(numbers).to_bytes(4) + numbers.astype(">f8").tobytes())


def read_calibration(source: Reader, correction: Floats | None) -> Calibration | None:
    if not source.has("calib_method"):
        return None
    if source.text("calib_method") == "platt":
        slope, intercept = source.numbers("calib_glm_beta")
        curve = Calibration(np.array([0.0, 1.0]), np.array([slope + intercept, intercept]), logistic=True)
    else:
        points, values = (np.frombuffer(source.file(file), ">f8", offset=4).astype(np.float64) for file in _FILES)
        curve = Calibration(_apart(points), values, logistic=False)
    return curve if correction is None else _after(curve, 1 / correction)


def _apart(points: Floats) -> Floats:
    """H2O's curve can jump at a repeated point, where it has the value that a binary search happens to find.

    That one stays, and the others move aside by the least amount.
    """
    low, high = np.zeros(len(points), np.intp), np.full(len(points), len(points) - 1)
    for _ in range(len(points).bit_length()):
        middle = (low + high) // 2
        low = np.where(points[middle] < points, middle + 1, low)
        high = np.where(points[middle] > points, middle - 1, high)
    return np.nextafter(points, points + (np.arange(len(points)) - (low + high) // 2))


def _after(curve: Calibration, correction: Floats) -> Calibration:
    """The same curve, drawn over probabilities to which `correction` has been applied."""

    def moved(second: Floats, factors: Floats) -> Floats:
        return corrected(np.column_stack([1 - second, second]), factors)[:, 1]

    own, even = curve.probabilities, np.linspace(0, 1, _EVEN_POINTS)
    steps = _POINTS_PER_PIECE if len(own) < _EVEN_POINTS else 1
    between = np.interp(np.arange(len(own) * steps) / steps, np.arange(len(own)), own)
    points = np.union1d(moved(np.concatenate([between, even]), correction), even)
    return Calibration(points, np.interp(moved(points, 1 / correction), own, curve.calibrated), curve.logistic)
