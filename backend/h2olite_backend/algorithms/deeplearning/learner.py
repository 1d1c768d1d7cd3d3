"""Training a network: stretches of Hogwild between scoring events, until the epochs or a stopping rule end it."""

import dataclasses
import math
import time
from typing import NamedTuple

import numpy as np

from h2olite_backend.algorithms.contract import HISTORY_SCORES, Fitted, Run, Scores
from h2olite_backend.algorithms.dataset import Dataset, complete_rows
from h2olite_backend.algorithms.deeplearning import report
from h2olite_backend.algorithms.deeplearning.across_nodes import NodeTrainer
from h2olite_backend.algorithms.deeplearning.initial import initial_network
from h2olite_backend.algorithms.deeplearning.inputs import Records
from h2olite_backend.algorithms.deeplearning.layout import Singles
from h2olite_backend.algorithms.deeplearning.network import Network
from h2olite_backend.algorithms.deeplearning.pace import Pace
from h2olite_backend.algorithms.deeplearning.trainer import Trainer
from h2olite_backend.algorithms.deeplearning.tuning import tune
from h2olite_backend.algorithms.sampling import generator, resample_classes
from h2olite_backend.core.arrays import Floats
from h2olite_backend.core.errors import InvalidParameter, UserError
from h2olite_backend.core.executor import Nodes
from h2olite_backend.core.parameters import Values

LEARNED = Network

# A scoring event sees the mean of some snapshots from the last part of the rows so far, which is less noisy.
_AVERAGED_SHARE, _SNAPSHOTS = 0.15, 12
# Progress and the time limit are looked at after this much of H2O's time, a small part of a second here.
_SECONDS_PER_CALL = 5.0
# A run that takes less of H2O's time than this, a second or two here, is over before several nodes could help.
_SECONDS_WORTH_NODES = 60.0
_LARGEST_SANE_WEIGHT = 1e6


class _Scored(NamedTuple):
    data: Dataset  # a sample keeps no predictors here
    records: Records


class _Event(NamedTuple):
    network: Network
    train: Floats
    valid: Floats | None
    train_scores: Scores
    valid_scores: Scores | None


def fit(run: Run) -> Fitted:
    values = run.parameters | _length_from_folds(run)
    data = run.train
    if values["missing_values_handling"] == "Skip":
        data = complete_rows(data, "use missing_values_handling='MeanImputation'")
    training = _Training(run, values, data)
    kept, network = training.run()

    tables = {
        "model_summary": report.summary_table(network, values),
        "scoring_history": run.monitor.history(HISTORY_SCORES[run.problem.category]),
    }
    if values["variable_importances"]:
        tables["variable_importances"] = report.gedeon_importances(network, data.features)
    scored = training.scored_train.data
    return Fitted(
        network,
        tables,
        report.normalisation(network, values),
        report.exported_frames(network, data.features, values["model_id"])
        if values["export_weights_and_biases"]
        else {},
        _length_from_folds(run),
        train_scored=(scored, kept.train),
        valid_scored=None
        if training.scored_valid is None or kept.valid is None
        else (training.scored_valid.data, kept.valid),
        train_description="Metrics reported on "
        + ("full training frame" if scored is data else f"a sample of {scored.rows} training rows"),
    )


def _length_from_folds(run: Run) -> Values:
    """The main model runs as long as its folds did on average, with no stopping rule of its own."""
    if not run.folds:
        return {}
    if not run.parameters["stopping_rounds"]:
        return {"overwrite_with_best_model": False}
    epochs = float(np.mean([fold.kept_epochs for fold in run.folds if isinstance(fold, Network)]))
    return {"overwrite_with_best_model": False, "stopping_rounds": 0, "epochs": epochs}


class _Training:
    def __init__(self, run: Run, values: Values, data: Dataset) -> None:
        self._run, self._values, self._rows = run, values, data.rows
        self._start = start = initial_network(run, data)
        self._resumed = "checkpoint" in run.models
        if self._resumed and values["epochs"] <= start.epochs:
            raise InvalidParameter(
                "epochs", f"counts from the start, so it must exceed the checkpoint's {start.epochs:g}."
            )
        self._end = start.samples + math.ceil(min((values["epochs"] - start.epochs) * data.rows, 2.0**62) - 1e-9)

        records = start.training_records(data, run.threads)
        self.scored_train = self._sample(data, records, values["score_training_samples"], stratified=False)
        self.scored_valid = None
        if run.valid:
            stratified = values["score_validation_sampling"] == "Stratified" and run.problem.classes is not None
            valid_records = start.inputs.records(run.valid, run.threads)
            self.scored_valid = self._sample(run.valid, valid_records, values["score_validation_samples"], stratified)
        scored_rows = self.scored_train.data.rows + (self.scored_valid.data.rows if self.scored_valid else 0)
        samples = self._end - start.samples
        self._pace = Pace(start, values, data.rows, scored_rows)
        if nodes := self._nodes_worth_using(samples):
            self._pace = Pace(start, values, data.rows, scored_rows, nodes.count)
            share = (data.rows // nodes.count, samples // nodes.count)
            tuning = tune(start, values, *share, self._pace.iteration_rows, nodes.threads)
            self._trainer: Trainer = NodeTrainer(start, data, records, values, tuning, nodes)
        else:
            tuning = tune(start, values, data.rows, samples, self._pace.iteration_rows, run.threads)
            self._trainer = Trainer(start, data, records, values, tuning)
        self._began = time.perf_counter()

    def _nodes_worth_using(self, samples: int) -> Nodes | None:
        values, nodes = self._values, self._run.nodes
        if nodes is None or values["single_node_mode"] or values["reproducible"] or self._rows < nodes.count:
            return None
        is_short = values["train_samples_per_iteration"] == -2 and samples < self._pace.rows_in(_SECONDS_WORTH_NODES)
        return None if is_short else nodes

    def run(self) -> tuple[_Event, Network]:
        """The event whose weights are kept, and the finished network."""
        trainer, monitor, values = self._trainer, self._run.monitor, self._values
        # H2O scores an autoencoder before it starts, and any other network after its first iteration.
        scores_first = self._start.task == "reconstruct" or self._resumed or self._end == trainer.samples
        best = latest = self._score(trainer.weights) if scores_first else None
        if latest is None:
            monitor.record(self._position(self._start), {}, None if self.scored_valid is None else {})
        stretch = self._pace.rows_between_scores if scores_first else self._pace.iteration_rows
        while trainer.samples < self._end:
            weights = self._train_until(min(self._end, trainer.samples + stretch))
            if not np.abs(weights).max() < _LARGEST_SANE_WEIGHT:
                if trainer.back_off(latest.network if latest else self._start):
                    continue
                raise UserError(_divergence_message(values))
            latest = self._score(weights)
            if best is None or monitor.latest_is_best():
                best = latest
            if self._is_good_enough(latest.train_scores) or monitor.seconds_left() <= 0:
                break
            if values["stopping_rounds"] and monitor.converged():
                break
            stretch = self._pace.rows_between_scores
        assert best is not None and latest is not None
        kept = best if values["overwrite_with_best_model"] else latest
        if kept is not latest:
            monitor.record(self._position(latest.network), kept.train_scores, kept.valid_scores)
        return kept, dataclasses.replace(
            latest.network, layers=kept.network.layers, kept_epochs=kept.network.epochs, optimiser=trainer.optimiser()
        )

    def _train_until(self, end: int) -> Singles:
        """Train up to `end` samples or the time limit, and return the weights to score."""
        trainer = self._trainer
        averaged = min(end - trainer.samples, int(_AVERAGED_SHARE * end)) if self._values["fast_mode"] else 0
        # On a cluster each snapshot takes a round, so only the last event gets any that are not due anyway.
        step = trainer.smallest_step if end < self._end else trainer.tuning.block * trainer.tuning.threads
        snapshots = min(_SNAPSHOTS, averaged // step)
        if snapshots < 2:
            self._advance(end)
            return trainer.weights
        gap = averaged // snapshots // step * step
        total = np.zeros_like(trainer.weights)
        for taken in range(1, snapshots + 1):
            in_time = self._advance(end - (snapshots - taken) * gap)
            total += trainer.weights
            if not in_time:
                break
        return total / np.float32(taken)

    def _advance(self, end: int) -> bool:
        trainer, monitor = self._trainer, self._run.monitor
        while trainer.samples < end:
            steps = max(1, self._pace.rows_in(_SECONDS_PER_CALL) // trainer.smallest_step)
            trainer.train(min(steps * trainer.smallest_step, end - trainer.samples))
            monitor.progress((trainer.samples - self._start.samples) / (self._end - self._start.samples))
            if monitor.seconds_left() <= 0:
                return False
        return True

    def _score(self, weights: Singles) -> _Event:
        added = self._trainer.samples - self._start.samples
        network = dataclasses.replace(
            self._trainer.network(weights),
            epochs=self._start.epochs + added / self._rows,
            iterations=self._start.iterations + -(-added // self._pace.iteration_rows),
        )
        train, train_scores = self._predict(network, self.scored_train)
        valid, valid_scores = self._predict(network, self.scored_valid) if self.scored_valid else (None, None)
        self._run.monitor.record(self._position(network), train_scores, valid_scores)
        if network.distribution.name == "huber":
            residuals = (
                np.sqrt(train[:, 0]) if network.task == "reconstruct" else self.scored_train.data.y - train[:, 0]
            )
            delta = network.distribution.huber_delta(residuals, self.scored_train.data.weights)
            self._trainer.huber_delta = delta * network.response_factor
        return _Event(network, train, valid, train_scores, valid_scores)

    def _predict(self, network: Network, scored: _Scored) -> tuple[Floats, Scores]:
        data = scored.data
        predictions = network.predict(data, self._run.threads, scored.records)
        if network.task != "reconstruct":
            return predictions, self._run.monitor.scores(data, predictions)
        errors = network.metrics(data, predictions, None).values
        return predictions, {"mse": errors["MSE"], "rmse": errors["RMSE"]}

    def _position(self, network: Network) -> dict[str, object]:
        speed = (network.samples - self._start.samples) / (time.perf_counter() - self._began)
        return {
            "Training Speed": f"{speed:.0f} obs/sec" if speed else None,
            "Epochs": network.epochs,
            "Iterations": network.iterations,
            "Samples": float(network.samples),
        }

    def _is_good_enough(self, scores: Scores) -> bool:
        if self._start.task == "classify":
            return bool(scores["classification_error"] <= self._values["classification_stop"])
        return bool(scores["mse"] <= self._values["regression_stop"])

    def _sample(self, data: Dataset, records: Records, size: int, stratified: bool) -> _Scored:
        if not 0 < size < data.rows:
            return _Scored(data, records)
        random = generator(self._values["seed"], 3)
        if stratified:
            classes = len(self._run.problem.classes or ())
            rows = resample_classes(data.y.astype(np.intp), np.full(classes, size / classes), random)
        else:
            rows = np.sort(random.choice(data.rows, size, replace=False))
        return _Scored(dataclasses.replace(data, columns=()).take(rows), records.take(rows))


def _divergence_message(values: Values) -> str:
    remedies = [
        "lower rate or use adaptive_rate=True" if not values["adaptive_rate"] else "lower epsilon",
        *(["set standardize=True"] if not values["standardize"] else []),
        *(["use activation='Tanh'"] if not values["activation"].startswith("Tanh") else []),
        "limit the weights with max_w2=10 or l2",
        "check the predictors for infinite values",
    ]
    return f"Training became numerically unstable: the weights grew without bound. To fix it, {'; or '.join(remedies)}."
