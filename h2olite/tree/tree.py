"""One tree of a model, both as parallel lists and as linked nodes."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from h2olite.model import ModelBase
from h2olite.remote import request

Levels = list[str] | None
_NO_CHILD = -1
_NO_RULES = "Plain language rules generation is turned off."


@dataclass(eq=False)
class H2ONode:
    """A node of an `H2OTree`."""

    node_id: int

    @property
    def id(self) -> int:
        """The number by which leaf assignment refers to this node."""
        return self.node_id

    def __str__(self) -> str:
        return f"Node {self.id}"

    def show(self) -> None:
        """Print the node."""
        print(self)


@dataclass(eq=False)
class H2OLeafNode(H2ONode):
    """A node without children."""

    prediction: float

    def __str__(self) -> str:
        return f"Leaf {self.id} predicts {self.prediction}"


@dataclass(eq=False)
class H2OSplitNode(H2ONode):
    """A node that sends each row left or right. `threshold` is NaN unless it splits on a number."""

    threshold: float
    left_child: H2ONode | None = field(repr=False)
    right_child: H2ONode | None = field(repr=False)
    split_feature: str
    na_direction: str | None
    left_levels: Levels
    right_levels: Levels

    def __str__(self) -> str:
        lines = [f"Node {self.id} splits on {self.split_feature}"]
        for side, child, levels, comparison in (
            ("left", self.left_child, self.left_levels, "<"),
            ("right", self.right_child, self.right_levels, ">="),
        ):
            rules = [] if math.isnan(self.threshold) else [f"{comparison} {self.threshold}"]
            rules += levels or []
            rules += ["missing"] if self.na_direction == side.upper() else []
            if child is not None:
                lines.append(f"  {side}, to node {child.id}: {', '.join(rules) or 'the rest'}")
        return "\n".join(lines)


class H2OTree:
    """Tree `tree_number` (from 0) of `model`; a multinomial model needs `tree_class` too.

    Each list has one entry per node, in breadth-first order. `left_children` and `right_children` hold
    positions in those lists, or -1. `levels` are the categories that lead into a node.
    """

    def __init__(
        self, model: ModelBase, tree_number: int, tree_class: str | None = None, plain_language_rules: Any = "AUTO"
    ) -> None:
        tree = request(
            "GET /3/Tree",
            model=model,
            tree_number=tree_number,
            tree_class=tree_class,
            plain_language_rules=str(plain_language_rules).upper(),
        )
        self.model_id = model.model_id
        self.tree_number: int = tree["tree_number"]
        self.tree_class: str | None = tree["tree_class"]
        self.descriptions: list[str] = tree["descriptions"]
        self.features: list[str | None] = tree["features"]
        self.thresholds = [float(threshold) for threshold in tree["thresholds"]]
        self.nas: list[str | None] = tree["nas"]
        self.predictions: list[float] = tree["predictions"]
        self.tree_decision_path: str = tree["tree_decision_path"] or _NO_RULES
        self.decision_paths: list[str] | str = tree["decision_paths"] if tree["tree_decision_path"] else _NO_RULES

        # The server names children by id. In breadth-first order, each one named takes the next position.
        self.node_ids: list[int] = [tree["root_node_id"]]
        self.left_children: list[int] = []
        self.right_children: list[int] = []
        self.levels: list[Levels] = [None]
        domains = dict(zip(model._output["names"], model._output["domains"]))
        for feature, *child_ids in zip(self.features, tree["left_children"], tree["right_children"]):
            domain = domains.get(feature)
            for child_id, positions in zip(child_ids, (self.left_children, self.right_children)):
                positions.append(_NO_CHILD if child_id == _NO_CHILD else len(self.node_ids))
                if child_id != _NO_CHILD:
                    codes = tree["levels"][len(self.node_ids)] or []
                    self.levels.append(None if domain is None else [domain[code] for code in codes])
                    self.node_ids.append(child_id)

    @cached_property
    def left_cat_split(self) -> list[Levels]:
        """For each node, the categories that it sends left."""
        return [None if child == _NO_CHILD else self.levels[child] for child in self.left_children]

    @cached_property
    def right_cat_split(self) -> list[Levels]:
        """For each node, the categories that it sends right."""
        return [None if child == _NO_CHILD else self.levels[child] for child in self.right_children]

    @cached_property
    def root_node(self) -> H2ONode:
        """The top of the tree, from which `left_child` and `right_child` lead to every node."""
        nodes: dict[int, H2ONode] = {}
        for at in reversed(range(len(self))):
            if (feature := self.features[at]) is None:
                nodes[at] = H2OLeafNode(self.node_ids[at], self.predictions[at])
            else:
                children = nodes.get(self.left_children[at]), nodes.get(self.right_children[at])
                levels = self.left_cat_split[at], self.right_cat_split[at]
                nodes[at] = H2OSplitNode(
                    self.node_ids[at], self.thresholds[at], *children, feature, self.nas[at], *levels
                )
        return nodes[0]

    def __len__(self) -> int:
        return len(self.node_ids)

    def __repr__(self) -> str:
        of_class = f" for class {self.tree_class}" if self.tree_class else ""
        return f"Tree {self.tree_number}{of_class} of model {self.model_id}, with {len(self)} nodes"

    def show(self) -> None:
        """Print which tree this is."""
        print(self)
