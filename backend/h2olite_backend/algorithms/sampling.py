"""Seeded choices of rows, and undoing their effect on probabilities."""

import numpy as np

from h2olite_backend.core.arrays import Array, Floats


def generator(seed: int, *stream: int) -> np.random.Generator:
    """A generator for any seed, negative ones too; each `stream` is independent of the others."""
    return np.random.default_rng([seed % 2**64, *stream])


def resample_classes(labels: Array[np.intp], wanted: Floats, random: np.random.Generator) -> Array[np.intp]:
    """Shuffled rows with about `wanted` of each class, repeating every row of a class as evenly as possible."""
    by_class = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=len(wanted)))[:-1])
    chosen = [
        np.resize(random.permutation(rows), max(1, round(count))) for rows, count in zip(by_class, wanted) if len(rows)
    ]
    return random.permutation(np.concatenate(chosen))


def corrected(predictions: Floats, class_correction: Floats | None) -> Floats:
    if class_correction is None:
        return predictions
    scaled = predictions * class_correction
    return scaled / scaled.sum(axis=1, keepdims=True)
