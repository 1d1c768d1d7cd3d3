"""Finding what is unsupported in Python code, from its syntax tree."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module

from h2olite.check.table import Finding, load

_PACKAGES = ("h2o", "h2olite")


def findings(source: str) -> set[Finding]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the script's own escape sequences
        tree = ast.parse(source)
    reader = _Reader()
    reader.visit(tree)
    return reader.found


class _Reader(ast.NodeVisitor):
    """Follows imports and plain assignments in the order written, to know which names stand for H2O's."""

    def __init__(self) -> None:
        self.found: set[Finding] = set()
        self._table = load("python")
        self._imports: dict[str, str] = {}
        self._stars: list[str] = []
        self._foreign: set[str] = set()
        self._values: dict[str, ast.expr] = {}
        self._lacking = {name.rpartition(".")[2]: name for name in self._table.lacking if name.startswith("h2o.")}
        # An object's class is rarely known, so a member counts by its name if no class of ours has that.
        self._members: dict[str, list[str]] = defaultdict(list)
        for name in [*self._table.lacking, *self._table.parameters]:
            if "." in name and not name.startswith("h2o."):
                self._members[name.partition(".")[2]].append(name)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            package = alias.name.partition(".")[0]
            self._bind(alias.asname or package, alias.name if alias.asname else package)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name != "*":
                name = alias.asname or alias.name
                self._bind(name, f"{module}.{alias.name}")
                # Estimators that we lack can be imported; only their use fails.
                if name in self._imports and not _is_importable(path := self._imports[name]):
                    self._check_path(alias.lineno, path, "cannot be imported from h2olite")
            elif module.partition(".")[0] in _PACKAGES:
                self._stars.append(module)

    def _bind(self, name: str, path: str) -> None:
        package, dot, rest = path.partition(".")
        if package in _PACKAGES:
            self._imports[name] = f"h2o{dot}{rest}"
        else:
            self._imports.pop(name, None)
            self._foreign.add(name)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._bind(node.name, "")
        self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.generic_visit(node)
        for target in node.targets:
            if isinstance(target, ast.Name):
                self._values[target.id] = self._value(node.value)
            elif isinstance(target, ast.Attribute):
                self._check_argument(self._class_of(target.value), target.attr, node.value)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load) and (path := self._path(node)):
            self._check_path(node.lineno, path)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        line = node.end_lineno or node.lineno
        if path := self._path(node):
            is_top_level = path.count(".") == 1 and not _is_importable(path)
            self._check_path(line, path, "is not in h2olite" if is_top_level else "")
        for name in self._member_names(node):
            if name in self._table.lacking and f".{node.attr}" not in self._table.works:
                self.found.add(Finding(line, self._table.refusal(name)))
                break
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        calls = [self._path(node.func).rpartition(".")[2]]
        values: list[ast.expr] = []
        if isinstance(node.func, ast.Attribute):
            calls += self._member_names(node.func)
            if node.func.attr in ("set_params", "train"):
                calls.append(self._class_of(node.func.value))
        if calls[0] == "H2OGridSearch":
            values = [*node.args, *(keyword.value for keyword in node.keywords)]
            calls += map(self._class_of, values)
        arguments = [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
        for value in [*values, *(keyword.value for keyword in node.keywords if not keyword.arg)]:
            arguments += self._items(value)
        for call in calls:
            for name, value in arguments:
                self._check_argument(call, name, value)
        self.generic_visit(node)

    def _member_names(self, node: ast.Attribute) -> list[str]:
        """The members that an attribute may be, unless its object plainly comes from another library."""
        origin = self._value(node.value)
        while isinstance(origin, ast.Call | ast.Attribute):
            origin = origin.func if isinstance(origin, ast.Call) else origin.value
        is_foreign = isinstance(origin, ast.Name) and (origin.id in self._foreign or origin.id == "self")
        return [] if is_foreign or not (self._imports or self._stars) else self._members.get(node.attr, [])

    def _value(self, node: ast.expr) -> ast.expr:
        return self._values.get(node.id, node) if isinstance(node, ast.Name) else node

    def _path(self, node: ast.expr) -> str:
        """The dotted path below `h2o` that an expression names, or ""."""
        if isinstance(node, ast.Attribute):
            return f"{owner}.{node.attr}" if (owner := self._path(node.value)) else ""
        if not isinstance(node, ast.Name):
            return ""
        from_star = self._stars and node.id.startswith("H2O") and node.id not in self._foreign
        return self._imports.get(node.id, f"{self._stars[-1]}.{node.id}" if from_star else "")

    def _class_of(self, node: ast.expr) -> str:
        value = self._value(node)
        name = self._path(value.func if isinstance(value, ast.Call) else value).rpartition(".")[2]
        return "H2ODeepLearningEstimator" if name == "H2OAutoEncoderEstimator" else name

    def _items(self, node: ast.expr) -> Iterator[tuple[str, ast.expr]]:
        match self._value(node):
            case ast.Dict(keys, values):
                yield from (
                    (str(key.value), value) for key, value in zip(keys, values) if isinstance(key, ast.Constant)
                )
            case ast.Call(ast.Name("dict"), _, keywords):
                yield from ((keyword.arg, keyword.value) for keyword in keywords if keyword.arg)

    def _check_path(self, line: int, path: str, otherwise: str = "") -> None:
        name = path.rpartition(".")[2]
        if path in self._table.lacking:
            self.found.add(Finding(line, self._table.refusal(path)))
        elif name in self._lacking and name not in self._table.works:
            self.found.add(Finding(line, self._table.refusal(self._lacking[name])))
        elif otherwise:
            self.found.add(Finding(line, f"{path} {otherwise}."))

    def _check_argument(self, call: str, name: str, node: ast.expr) -> None:
        call = "H2ODeepLearningEstimator" if call == "H2OAutoEncoderEstimator" else call
        if name in self._table.parameters.get(call, ()):
            value = self._value(node)
            constants = [each.value for each in ast.walk(value) if isinstance(each, ast.Constant)]
            default = self._table.default(call, name)
            is_default = ast.unparse(value) in ("None", default, default.removesuffix(".0"))
            words = [constant for constant in constants if isinstance(constant, str)]
            if problem := self._table.argument_problem(call, name, is_default, words):
                self.found.add(Finding(node.lineno, problem))


def _is_importable(path: str) -> bool:
    """Only h2olite's own modules are imported here, and none of the user's."""
    module, _, name = path.replace("h2o", "h2olite", 1).rpartition(".")
    if "__main__" in path or ".alias" in path:
        return False
    if path.split(".")[1:2] == ["r"]:  # importing it would start R
        return True
    try:
        return hasattr(import_module(module), name) or bool(import_module(f"{module}.{name}"))
    except ImportError as error:
        return not (error.name or "").startswith("h2olite")  # an optional library's absence says nothing
