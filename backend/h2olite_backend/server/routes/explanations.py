"""The numbers behind our clients' explanation plots, so that Python and R hold no statistics and draw the same."""

import dataclasses
from collections.abc import Callable

from h2olite_backend.core.errors import InvalidInput
from h2olite_backend.core.parameters import Parameter
from h2olite_backend.core.table import Table
from h2olite_backend.explain import comparison, fairness, learning, plan, residuals, shap
from h2olite_backend.explain.chart import Chart, row_at
from h2olite_backend.explain.curves import Curves
from h2olite_backend.frames.frame import Frame
from h2olite_backend.frames.groups import Rows
from h2olite_backend.models.model import Model, first_of_each_family
from h2olite_backend.server.routing import Json, Request, Route, post
from h2olite_backend.server.shapes.common import table_json


def _models(request: Request) -> list[Model]:
    if not (keys := request.texts("models")):
        raise InvalidInput("There are no models to explain.")
    return [request.store.get(key, Model) for key in dict.fromkeys(keys)]


def _frame(request: Request) -> Frame:
    return request.store.get(request.text("frame"), Frame)


def _background(request: Request) -> Frame | None:
    return request.store.get(key, Frame) if (key := request.text("background_frame", None)) else None


def _choice(request: Request, name: str, *choices: str) -> str:
    return Parameter(name, "enum", choices[0], "", choices).check(request.text(name, choices[0]))


def _optional_flag(request: Request, name: str) -> bool | None:
    return None if request.values.get(name) is None else request.flag(name)


def _curves_by_group(request: Request) -> list[Curves]:
    curves = Curves(
        _frame(request),
        request.text("column"),
        request.backend.threads,
        request.text("target", None),
        request.integer("row_index", None),
        request.integer("max_levels"),
        request.integer("nbins", 100),
        _choice(request, "binary_response_scale", "response", "logodds") == "logodds",
    )
    if grouping := request.text("grouping_column", None):
        return [dataclasses.replace(curves, group=group) for group in curves.by_group(grouping)]
    return [curves]


def dependence(request: Request) -> list[Chart]:
    models = first_of_each_family(_models(request)) if request.flag("best_of_family") else _models(request)
    return [curves.averages(models) for curves in _curves_by_group(request)]


def ice(request: Request) -> list[Chart]:
    options = _models(request)[0], request.text("frame"), request.flag("centered"), request.flag("show_pdp")
    return [curves.individuals(*options) for curves in _curves_by_group(request)]


def shap_summary(request: Request) -> list[Chart]:
    shown = request.texts("columns"), request.integer("top_n_features"), request.integer("samples")
    return [shap.summary(_models(request)[0], _frame(request), *shown, _background(request), request.backend.threads)]


def shap_row(request: Request) -> list[Chart]:
    shown = request.integer("row_index"), request.texts("columns"), request.integer("top_n_features")
    breakdown = _choice(request, "plot_type", "barplot", "breakdown") == "breakdown"
    sign = _choice(request, "contribution_type", "both", "positive", "negative")
    model, threads = _models(request)[0], request.backend.threads
    return [shap.one_row(model, _frame(request), *shown, breakdown, sign, _background(request), threads)]


def residual_analysis(request: Request) -> list[Chart]:
    return [residuals.residuals(_models(request)[0], _frame(request), request.backend.threads)]


def learning_curve(request: Request) -> list[Chart]:
    folds = _optional_flag(request, "cv_ribbon"), _optional_flag(request, "cv_lines")
    return [learning.learning_curve(_models(request)[0], request.text("metric"), *folds)]


def importances(request: Request) -> list[Chart]:
    return [comparison.importances(_models(request), request.integer("num_of_features", None), request.flag("cluster"))]


def correlation(request: Request) -> list[Chart]:
    return [comparison.correlation(_models(request), _frame(request), request.flag("cluster"), request.backend.threads)]


def _groups(request: Request) -> dict[str, Rows]:
    groups = fairness.Groups.of(_frame(request), request.texts("protected_columns"))
    return dict(zip(groups.names(), groups.rows))


def _fairness(request: Request) -> fairness.Fairness:
    groups = request.texts("protected_columns"), request.texts("reference"), request.text("favorable_class")
    return fairness.Fairness(_models(request)[0], _frame(request), *groups, request.backend.threads)


def fair_roc(request: Request) -> list[Chart]:
    return [_fairness(request).curves(is_roc=True)]


def fair_pr(request: Request) -> list[Chart]:
    return [_fairness(request).curves(is_roc=False)]


def fair_bars(request: Request) -> list[Chart]:
    return _fairness(request).bars(request.texts("metrics"))


def fair_dependence(request: Request) -> list[Chart]:
    curves = Curves(_frame(request), request.text("column"), request.backend.threads, nbins=40)
    return [curves.of_groups(_models(request)[0], _groups(request))]


def fair_shap(request: Request) -> list[Chart]:
    shown = _frame(request), _groups(request), request.text("column")
    return [shap.of_groups(_models(request)[0], *shown, _background(request), request.backend.threads)]


def pareto_front(request: Request) -> Json:
    frame, metrics = _frame(request), (request.text("x_metric"), request.text("y_metric"))
    if any(frame[name].kind != "numeric" for name in metrics):
        raise InvalidInput("x_metric and y_metric must be numeric columns.")
    corner = request.text("optimum").lower()
    x, y = (frame[name].numbers() for name in metrics)
    return {"front": comparison.pareto_front(x, y, comparison.best_corner(*metrics) if corner == "auto" else corner)}


def contents(request: Request) -> Json:
    frame = _frame(request)
    if (row := request.integer("row_index", None)) is not None:
        row_at(frame, row)
    sections = plan.plan(
        _models(request),
        frame,
        request.flag("is_ranked"),
        row is not None,
        request.texts("columns"),
        request.integer("top_n_features"),
        request.texts("include_explanations"),
        request.texts("exclude_explanations"),
    )
    described = [
        dict(zip(("name", "heading", "description"), (name, *plan.TEXTS[name])), steps=list(map(vars, steps)))
        for name, steps in sections.items()
    ]
    return {"sections": described}


def _chart_route(make: Callable[[Request], list[Chart]]) -> Route:
    def chart_json(chart: Chart) -> Json:
        parts = {name: table_json(part) if isinstance(part, Table) else part for name, part in chart.parts.items()}
        return {"title": chart.title, "x_label": chart.x_label, "y_label": chart.y_label} | parts

    return post(f"/h2olite/explain/{make.__name__}", lambda request: {"charts": list(map(chart_json, make(request)))})


_CHARTS = (dependence, ice, shap_summary, shap_row, residual_analysis, learning_curve, importances, correlation)
ROUTES = [
    *map(_chart_route, (*_CHARTS, fair_roc, fair_pr, fair_bars, fair_dependence, fair_shap)),
    post("/h2olite/explain/pareto_front", pareto_front),
    post("/h2olite/explain/contents", contents),
]
