"""What a finished network shows: its summary, variable importances and exported weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from h2olite_backend.algorithms.dataset import Feature
from h2olite_backend.algorithms.deeplearning.layout import Singles
from h2olite_backend.algorithms.deeplearning.network import Network
from h2olite_backend.algorithms.importance import importance_table
from h2olite_backend.core.parameters import Values
from h2olite_backend.core.table import Table
from h2olite_backend.frames.frame import Column, Frame

_STATISTICS = ("Mean Rate", "Rate RMS", "Momentum", "Mean Weight", "Weight RMS", "Mean Bias", "Bias RMS")
_LOSS_NAMES = {"laplace": "Absolute", "huber": "Huber", "quantile": "Quantile", "gaussian": "Quadratic"}


def summary_table(network: Network, values: Values) -> Table:
    depth = len(network.layers)
    hidden = values["activation"].replace("With", "")
    output = {"classify": "Softmax", "regress": "Linear", "reconstruct": network.activation}[network.task]
    columns: dict[str, list[Any]] = {
        "": [""] * (depth + 1),
        "Layer": list(range(1, depth + 2)),
        "Units": [len(network.layers[0]) - 1, *(layer.shape[2] for layer in network.layers)],
        "Type": ["Input", *[hidden] * (depth - 1), output],
        "Dropout": [*(100.0 * ratio for ratio in (values["input_dropout_ratio"], *network.dropout)), None],
        "L1": [None, *[values["l1"]] * depth],
        "L2": [None, *[values["l2"]] * depth],
    }
    if values["diagnostics"]:
        statistics = zip(*(_statistics(network, values, index) for index in range(depth)))
        columns |= {heading: [None, *column] for heading, column in zip(_STATISTICS, statistics)}
    return Table.of("Status of Neuron Layers", columns, _description(network, values), {"Dropout": "%2.2f %%"})


def _description(network: Network, values: Values) -> str:
    task = {
        "classify": f"predicting {values['response_column']}, {network.layers[-1].shape[2]}-class classification",
        "regress": f"predicting {values['response_column']}, regression",
        "reconstruct": "auto-encoder",
    }[network.task]
    name, loss = network.distribution.name, values["loss"]
    if loss == "Automatic":
        loss = "CrossEntropy" if network.task == "classify" else _LOSS_NAMES.get(name, loss)
    size = sum(layer.size for layer in network.layers)
    return (
        f"{task}, {name} distribution, {loss} loss, {size:,} weights/biases, {network.samples:,} training samples, "
        f"mini-batch size {values['mini_batch_size']}"
    )


def _statistics(network: Network, values: Values, index: int) -> list[float]:
    momentum = 0.0
    if values["adaptive_rate"]:
        gradients, steps = (arrays[index][:-1] + np.float32(values["epsilon"]) for arrays in network.optimiser)
        rates = np.sqrt(steps / gradients)
    else:
        rates = np.array(
            [values["rate"] * values["rate_decay"] ** index / (1 + values["rate_annealing"] * network.samples)]
        )
        ramped = min(1.0, network.samples / values["momentum_ramp"]) if values["momentum_ramp"] else 0.0
        momentum = values["momentum_start"] + (values["momentum_stable"] - values["momentum_start"]) * ramped
    weights, biases = network.layers[index][:-1], network.layers[index][-1]
    return [
        float(x)
        for x in (rates.mean(), rates.std(), momentum, weights.mean(), weights.std(), biases.mean(), biases.std())
    ]


def gedeon_importances(network: Network, features: Sequence[Feature]) -> Table:
    """Each input's share of the weight that reaches the second layer through the first."""
    shares = []
    for layer in network.layers[:2]:
        sizes = np.abs(layer[:-1]).sum(axis=1)
        shares.append(sizes / np.maximum(sizes.sum(axis=0), np.finfo(np.float32).tiny))
    importances = (shares[0] @ shares[1].sum(axis=1) if shares[1:] else shares[0].sum(axis=1)).astype(np.float64)
    return importance_table(network.inputs.names(features), importances / (importances.max() or 1))


def exported_frames(network: Network, features: Sequence[Feature], key: str) -> dict[str, dict[str, Frame]]:
    frames: dict[str, dict[str, Frame]] = {"weights": {}, "biases": {}}
    for index, layer in enumerate(network.layers):
        frames["weights"][f"{key}.weights.{index}"] = _frame(
            layer[:-1], None if index else network.inputs.names(features)
        )
        frames["biases"][f"{key}.biases.{index}"] = _frame(layer[-1:], None)
    return frames


def _frame(part: Singles, names: list[str] | None) -> Frame:
    """H2O's layout: by unit, input and channel, cut into rows as long as there are inputs."""
    matrix = part.transpose(2, 0, 1).reshape(-1, len(part))
    names = names or [f"C{column + 1}" for column in range(len(part))]
    return Frame(tuple(names), tuple(Column.of_numbers(column) for column in matrix.T))


def normalisation(network: Network, values: Values) -> dict[str, Any]:
    """The output fields with which users repeat a forward pass by hand."""
    inputs = network.inputs
    sizes = [int((each >= 0).sum()) for each in inputs.level_inputs]
    fields: dict[str, Any] = {"catoffsets": np.cumsum([0, *sizes]).tolist()}
    if values["standardize"]:
        fields |= {"normmul": inputs.scaling.factor.tolist(), "normsub": inputs.scaling.shift.tolist()}
        if network.task == "regress":
            fields |= {"normrespmul": [network.response_factor], "normrespsub": [network.response_shift]}
    return fields
