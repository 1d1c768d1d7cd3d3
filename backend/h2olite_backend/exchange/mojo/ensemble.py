"""The MOJO of a stacked ensemble: a folder for each of its models. The metalearner reads its columns by position."""

from collections.abc import Sequence
from dataclasses import replace

from h2olite_backend.algorithms.contract import Learned
from h2olite_backend.algorithms.dataset import Feature
from h2olite_backend.algorithms.generic.parameters import SPEC
from h2olite_backend.core.parameters import check_values
from h2olite_backend.core.store import new_key
from h2olite_backend.exchange.mojo.archive import Reader, Writer, cannot_hold, cannot_read
from h2olite_backend.exchange.mojo.details import Details
from h2olite_backend.exchange.mojo.model import read_folder, write_folder
from h2olite_backend.models.encoding import Encoding
from h2olite_backend.models.ensemble import Ensemble, level_one_names
from h2olite_backend.models.model import Model

_NO_OFFSET = "the format passes no offset_column on to the models of an ensemble"


def write(model: Model, out: Writer) -> Sequence[Feature]:
    ensemble, predictors = model.learned, model.encoding.predictors
    assert isinstance(ensemble, Ensemble)
    if model.encoding.offset:
        raise cannot_hold(_NO_OFFSET)
    slots = _slots(ensemble)
    out.settings |= {"base_models_num": len(slots), "metalearner": "metalearner"}
    out.settings["metalearner_transform"] = "Logit" if ensemble.logit else "NONE"
    # The metalearner picks the label, so it gets the ensemble's threshold.
    parts = {"metalearner": replace(ensemble.metalearner, threshold=model.threshold)}
    for index, base in enumerate(slots):
        if base is not None:
            if not set(base.encoding.predictors) <= set(predictors):
                raise cannot_hold(f"the base model {base.key!r} was trained on other levels than the rest")
            parts[f"base_model{index}"], out.settings[f"base_model{index}"] = base, f"base_model{index}"
    out.settings["submodel_count"] = len(parts)
    for index, (name, part) in enumerate(parts.items()):
        out.settings |= {f"submodel_key_{index}": name, f"submodel_dir_{index}": f"models/{name}/"}
        write_folder(part, Writer(out.archive, f"{out.folder}models/{name}/"))
    return predictors


def _slots(ensemble: Ensemble) -> list[Model | None]:
    """The base model behind each group of the metalearner's columns, or None where they have no weight."""
    names = [predictor.name for predictor in ensemble.metalearner.encoding.predictors]
    width = len(level_one_names(ensemble.metalearner))
    groups = [tuple(names[start : start + width]) for start in range(0, len(names), width)]
    models = {
        tuple(level_one_names(base)): base
        for base, used in zip(ensemble.base_models, ensemble.used)
        if (used or not any(ensemble.used)) and set(level_one_names(base)) & set(names)
    }
    if len(names) % width or not models.keys() <= set(groups):
        raise cannot_hold("its metalearner left out some of a base model's classes as constant")
    return [models.get(group) for group in groups]


def read(source: Reader, encoding: Encoding, described: Details) -> tuple[Learned, Encoding]:
    folders = {
        source.text(f"submodel_key_{index}"): source.text(f"submodel_dir_{index}")
        for index in range(source.integer("submodel_count"))
    }

    def part(setting: str) -> Model:
        folder = source.folder + folders[source.text(setting)].replace("\\", "/")
        return read_folder(Reader(source.members, folder), new_key(setting), check_values(SPEC.parameters, {}))

    metalearner = part("metalearner")
    inputs, width = list(metalearner.encoding.predictors), len(level_one_names(metalearner))
    if len(inputs) != width * source.integer("base_models_num") or any(each.levels is not None for each in inputs):
        raise ValueError("its metalearner does not have a column for each base prediction")
    bases = []
    for index in range(len(inputs) // width):
        if source.has(f"base_model{index}"):
            bases.append(part(f"base_model{index}"))
            inputs[index * width : (index + 1) * width] = map(Feature, level_one_names(bases[-1]))
    if not bases:
        raise cannot_read("its metalearner uses none of the base models")
    if any(each.offset for each in (encoding, *(model.encoding for model in (*bases, metalearner)))):
        raise cannot_read(_NO_OFFSET)
    metalearner = replace(metalearner, encoding=replace(metalearner.encoding, predictors=tuple(inputs), weights=None))
    logit = source.text("metalearner_transform", "NONE") == "Logit"
    return Ensemble(tuple(bases), metalearner, logit, (True,) * len(bases), None), encoding
