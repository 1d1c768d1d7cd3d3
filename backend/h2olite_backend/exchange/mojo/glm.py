"""The MOJO of a GLM: coefficients for the predictors as given, factors first, one class after another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from h2olite_backend.algorithms.contract import Learned
from h2olite_backend.algorithms.dataset import Feature
from h2olite_backend.algorithms.design.layout import Factor, Layout
from h2olite_backend.algorithms.glm.model import Glm
from h2olite_backend.algorithms.glm.terms import Terms
from h2olite_backend.algorithms.scaling import Scaling
from h2olite_backend.core.arrays import Floats
from h2olite_backend.distributions.families import GlmFamily
from h2olite_backend.distributions.links import bounded_log
from h2olite_backend.exchange.mojo.archive import Reader, Writer, cannot_hold, cannot_read
from h2olite_backend.exchange.mojo.columns import factors_first
from h2olite_backend.exchange.mojo.details import Details
from h2olite_backend.models.encoding import Encoding
from h2olite_backend.models.model import Model

_LINKS_BY_POWER = {1.0: "identity", 0.0: "log", -1.0: "inverse"}
_CLASS_LINKS = {"multinomial": "multinomial", "ordinal": "ologit"}
_FAMILIES = ("gaussian", "poisson", "gamma", "tweedie", "negativebinomial", "binomial", "quasibinomial")


def write(model: Model, out: Writer) -> Sequence[Feature]:
    glm, predictors = model.learned, model.encoding.predictors
    assert isinstance(glm, Glm)
    if glm.terms.interactions:
        raise cannot_hold("the format has no interactions; add them to the frame as columns instead")
    layout, family = glm.terms.layout, glm.family
    link = "logit" if family.is_logistic else _LINKS_BY_POWER.get(family.link_power, "tweedie")
    out.settings |= {
        "use_all_factor_levels": not glm.terms.first_level,
        "cats": len(layout.factors),
        "cat_offsets": [0, *(span.stop for span in layout.spans)],
        "nums": len(layout.scaling.fill),
        "mean_imputation": not glm.skips_missing,
        "num_means": layout.scaling.fill,
        # A level past the last has no coefficient.
        "cat_modes": [each.fill % (each.first + each.width + 1) for each in layout.factors],
        "beta": _unbalanced(glm, model.class_correction).T.ravel(),
        # Under the name fractionalbinomial, H2O's runtime would predict a class.
        "family": "gaussian" if family.name == "fractionalbinomial" else family.name,
        "link": _CLASS_LINKS.get(family.name, link),
        "tweedie_link_power": float(family.link_power),
        "dispersion_estimated": float(glm.dispersion),
    }
    return [*(predictors[each.source] for each in layout.factors), *(p for p in predictors if p.levels is None)]


def _unbalanced(glm: Glm, correction: Floats | None) -> Floats:
    """A saved GLM may have a class correction, which H2O's runtime would not apply; so the intercepts do."""
    coefficients = glm.original.copy()
    if correction is not None:
        if glm.family.name == "ordinal":
            raise cannot_hold("the format cannot undo balance_classes in an ordinal GLM")
        shifts = bounded_log(correction)
        coefficients[-1] += shifts if coefficients.shape[1] > 1 else shifts[1] - shifts[0]
    return coefficients


def read(source: Reader, encoding: Encoding, described: Details) -> tuple[Learned, Encoding]:
    family, sizes = _family(source, described), factors_first(encoding.features)
    if family.name == "fractionalbinomial" and encoding.response:
        encoding = replace(encoding, response=Feature(encoding.response.name))
    first, count = int(not source.flag("use_all_factor_levels")), len(encoding.features) - len(sizes)
    imputes = source.flag("mean_imputation")
    modes = source.integers("cat_modes")[: len(sizes)].tolist() if imputes else [-1] * len(sizes)
    factors = tuple(
        Factor(position, first, max(size - first, 0), mode if mode < size else -1)
        for position, (size, mode) in enumerate(zip(sizes, modes, strict=True))
    )
    means = source.numbers("num_means") if imputes else np.zeros(count)
    layout = Layout(factors, Scaling(means, np.zeros(count), np.ones(count)))
    if source.integers("cat_offsets")[1:].tolist() != [span.stop for span in layout.spans]:
        raise cannot_read("its coefficients are not one for each level and number, as happens with interactions")
    terms = Terms(layout, (), np.concatenate([[factor.fill for factor in factors], means]), first)
    coefficients = np.ascontiguousarray(source.numbers("beta").reshape(-1, terms.width).T)
    unknown = np.full(coefficients.shape[1], np.nan)  # the file has no null model
    has_intercept = described.parameter("intercept") is not False
    return Glm(family, terms, coefficients, unknown, not imputes, has_intercept), encoding


def _family(source: Reader, described: Details) -> GlmFamily:
    name, link = source.text("family"), source.text("link")
    if name == "fractionalbinomial" or (name, link) == ("gaussian", "logit"):
        return GlmFamily("fractionalbinomial")
    links = ("logit",) if GlmFamily(name).is_logistic else (*_LINKS_BY_POWER.values(), "tweedie")
    if _CLASS_LINKS.get(name) != link and (name not in _FAMILIES or link not in links):
        raise cannot_read(f"h2olite has no {name[:40]} GLM with the {link[:40]} link")
    return GlmFamily.of(
        {
            "family": name,
            "link": link,
            "tweedie_link_power": float(source.text("tweedie_link_power", "0")),
            "tweedie_variance_power": described.number("tweedie_variance_power", 0.0),
            "theta": described.number("theta", 1e-10),
        }
    )
