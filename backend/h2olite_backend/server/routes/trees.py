"""Looking inside tree models. The tree modules load Numba, so they are imported only when needed."""

from typing import TYPE_CHECKING

from h2olite_backend.algorithms.trees.description import Description
from h2olite_backend.algorithms.trees.interactions import h_statistic, interaction_tables
from h2olite_backend.core.errors import InvalidInput, InvalidParameter, suggest
from h2olite_backend.core.parameters import Parameter
from h2olite_backend.frames.frame import Frame
from h2olite_backend.models.model import Model
from h2olite_backend.server.routing import Json, Request, get, post
from h2olite_backend.server.shapes.common import key_json, meta, table_json

if TYPE_CHECKING:
    from h2olite_backend.algorithms.trees.model import TreeModel

_RULES = Parameter("plain_language_rules", "enum", "AUTO", "", ("AUTO", "TRUE", "FALSE"))
_MOST_NODES_WITH_RULES = 255  # under AUTO


def trees_of(model: Model) -> "TreeModel":
    from h2olite_backend.algorithms.trees.model import TreeModel

    if not isinstance(model.learned, TreeModel):
        raise InvalidInput(f"{model.key!r} is a {model.algorithm} model, which has no trees.")
    return model.learned


def _output_for(label: str, classes: tuple[str, ...], outputs: int) -> int:
    """Which of a round's trees belongs to a class."""
    if outputs > 1 and label not in classes:
        raise InvalidParameter("tree_class", f"this model has a tree for each class. {suggest(label, classes)}")
    if outputs == 1 and label not in ("", *classes[:1]):
        raise InvalidParameter("tree_class", "this model has a single tree in each round; leave it out.")
    return classes.index(label) if label else 0


def show_tree(request: Request) -> Json:
    model, number = request.store.get(request.text("model"), Model), request.integer("tree_number")
    learned, classes = trees_of(model), model.encoding.classes or ()
    if not 0 <= number < learned.rounds:
        raise InvalidParameter("tree_number", f"this model has {learned.rounds} trees, numbered from 0; got {number}.")
    output = _output_for(request.text("tree_class", ""), classes, learned.outputs)
    index = number * learned.outputs + output
    tree = learned.trees.part(index, index + 1)
    described = Description(tree, model.encoding.features)
    order, rules = described.order, _RULES.check(request.values.get(_RULES.name))
    children = [described.children(node) or [-1, -1] for node in order]
    with_rules = rules == "TRUE" or (rules == "AUTO" and len(order) <= _MOST_NODES_WITH_RULES)
    sides = {
        node: "RIGHT" if tree.missing_right[node] else "LEFT" for node, can in described.takes_missing.items() if can
    }
    return meta("TreeV3") | {
        "model": key_json(model.key, "Model"),
        "tree_number": number,
        "tree_class": classes[output] if classes else None,
        "plain_language_rules": rules,
        "root_node_id": 0,
        "left_children": [left for left, _ in children],
        "right_children": [right for _, right in children],
        "thresholds": [float(str(threshold)) for threshold in tree.threshold[order]],
        "features": [described.feature_name(node) for node in order],
        "nas": [sides.get(node) for node in order],
        "descriptions": [described.sentence(node) for node in order],
        "levels": [described.branches[node].levels if node else None for node in order],
        "predictions": [float(str(value)) for value in tree.value[order]],
        "tree_decision_path": described.rules() if with_rules else None,
        "decision_paths": [described.path(node) if with_rules and tree.feature[node] < 0 else None for node in order],
    }


def count_interactions(request: Request) -> Json:
    model = request.store.get(request.text("model_id"), Model)
    learned = trees_of(model)
    tables = interaction_tables(
        learned.trees,
        learned.outputs,
        [feature.name for feature in model.encoding.features],
        request.integer("max_interaction_depth", 100),
        request.integer("max_tree_depth", 100),
        request.integer("max_deepening", -1),
    )
    return meta("FeatureInteractionV3") | {"feature_interaction": [table_json(table) for table in tables]}


def measure_interaction(request: Request) -> Json:
    model = request.store.get(request.text("model_id"), Model)
    if (learned := trees_of(model)).outputs > 1:
        raise InvalidInput("The H statistic needs a numeric response or two classes.")
    data = model.encoding.encode(request.store.get(request.text("frame"), Frame), labelled=False)
    return meta("FriedmanPopescusHV3") | {"h": h_statistic(learned.trees, data, request.texts("variables"))}


ROUTES = [
    get("/3/Tree", show_tree),
    post("/3/FeatureInteraction", count_interactions),
    post("/3/FriedmansPopescusH", measure_interaction),
]
