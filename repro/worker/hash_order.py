"""Reads the code that a run went through, and tells whether a hash or an address could have changed its course.

A set is harmless while it is only filled, counted, compared or searched. The names that hold one are followed.
Any other use may show its order, as may handing it to other code."""

import ast
import dis
from types import CodeType
from typing import Any, Dict, Iterator, List, Optional, Set

_SETS = ("set", "frozenset")
_ADDRESSES = ("id", "hash")
_VIEWS = ("keys", "items")
_MAKES_A_SET = dis.opmap["BUILD_SET"]
_SET_OPERATORS = (ast.Sub, ast.BitAnd, ast.BitOr, ast.BitXor)
_SORT = ("sorted", "min", "max")
_IGNORE_ORDER = (*_SORT, "len", "bool", "any", "all", "isinstance", "issubclass")
_FILL_OR_TEST = ("add", "update", "discard", "remove", "clear", "issubset", "issuperset", "isdisjoint")
_GIVE_A_SET = ("union", "intersection", "difference", "symmetric_difference", "copy")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def may_matter(ran: List[CodeType]) -> bool:
    reader = _Reader()
    while True:
        known = set(reader.holders)
        words = {*_SETS, *_ADDRESSES, *_VIEWS, *known}
        suspects = [code for code in ran if _makes_a_set(code) or not words.isdisjoint(_names_in(code))]
        for path in {code.co_filename for code in suspects}:
            if reader.finds_a_use(path, {code.co_name for code in ran if code.co_filename == path}):
                return True
        if reader.holders == known:
            return reader.keeps_addresses and reader.sorts


def _makes_a_set(code: CodeType) -> bool:
    return _MAKES_A_SET in code.co_code[::2] or frozenset in map(type, code.co_consts)


def _names_in(code: CodeType) -> List[str]:
    return [*code.co_names, *code.co_varnames]


class _Reader:
    def __init__(self) -> None:
        self.holders: Set[str] = set()
        """The globals, attributes and parameters that may hold a set. One name stands for all that are spelt so."""
        self.keeps_addresses = self.sorts = False
        """A set that is sorted has one order, unless it holds addresses."""
        self._trees: Dict[str, ast.Module] = {}
        self._parents: Dict[ast.AST, Any] = {}

    def finds_a_use(self, path: str, functions: Set[str]) -> bool:
        if path not in self._trees:
            try:
                with open(path, "rb") as source:
                    self._trees[path] = ast.parse(source.read())
            except (OSError, SyntaxError, ValueError):
                return True
        return self._uses_in(self._trees[path], functions, set())

    def _uses_in(self, scope: Any, functions: Set[str], outer: Set[str]) -> bool:
        nodes, own = list(self._below(scope)), set(outer)
        variables = self.holders if isinstance(scope, ast.Module) else own
        while True:
            count = len(own) + len(self.holders)
            if any(self._shows(node, own, variables) for node in nodes):
                return True
            if count == len(own) + len(self.holders):
                break
        called = [node for node in nodes if isinstance(node, _FUNCTIONS) and node.name in functions]
        return any(self._uses_in(function, functions, own) for function in called)

    def _below(self, scope: Any) -> Iterator[Any]:
        """Without annotations, and without the bodies of its functions, which may not have run."""
        pending = [(scope, statement) for statement in scope.body]
        for parent, node in pending:
            self._parents[node] = parent
            yield node
            skipped = {id(getattr(node, field, None)) for field in ("annotation", "returns")}
            skipped.update(map(id, node.body if isinstance(node, _FUNCTIONS) else []))
            pending.extend((node, child) for child in ast.iter_child_nodes(node) if id(child) not in skipped)

    def _shows(self, node: Any, own: Set[str], variables: Set[str]) -> bool:
        parent, name = self._parents[node], _name_of(node)
        if isinstance(node, ast.alias) and node.name in self.holders:
            self.holders.add(node.asname or node.name)
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            return not own.isdisjoint(node.names)
        if isinstance(node, (ast.Set, ast.SetComp)):
            return self._escapes(node, variables)
        if isinstance(node, (ast.BinOp, ast.AugAssign)) and isinstance(node.op, _SET_OPERATORS):
            # An operation on the keys of a dictionary gives a set.
            has_a_view = any(_name_of(getattr(side, "func", None)) in _VIEWS for side in ast.iter_child_nodes(node))
            return has_a_view and self._escapes(node, variables)
        if not isinstance(getattr(node, "ctx", None), ast.Load):
            return False
        is_a_name, is_called = isinstance(node, ast.Name), getattr(parent, "func", None) is node
        if is_a_name and name in _ADDRESSES and is_called:
            return not self._only_identifies(parent)
        if is_a_name and name in _ADDRESSES:
            return getattr(parent, "arg", "") == "key" or _name_of(getattr(parent, "func", None)) == "map"
        if is_a_name and name in _SETS:
            return self._escapes(parent, variables) if is_called else self._makes_sets_later(node)
        return (name in self.holders or (is_a_name and name in own)) and self._escapes(node, variables)

    def _makes_sets_later(self, kind: Any) -> bool:
        """As in `defaultdict(set)`, or as a base class."""
        parent = self._parents[kind]
        parent = self._parents[parent] if isinstance(parent, (ast.Tuple, ast.keyword)) else parent
        is_a_test = isinstance(parent, (ast.Compare, ast.Subscript))
        return not is_a_test and _name_of(getattr(parent, "func", None)) not in _IGNORE_ORDER

    def _only_identifies(self, address: Any) -> bool:
        """It is compared for equality, or is a key or a member of a set."""
        parent = self._parents[address]
        if isinstance(parent, ast.Compare):
            return all(isinstance(one, (ast.Eq, ast.NotEq, ast.In, ast.NotIn)) for one in parent.ops)
        self.keeps_addresses = True
        if isinstance(parent, (ast.ListComp, ast.GeneratorExp)):
            return _name_of(getattr(self._parents[parent], "func", None)) in _SETS
        is_a_key = type(parent).__name__ in ("Index", "Subscript", "Set", "SetComp")
        return is_a_key or _name_of(getattr(parent, "func", None)) in _FILL_OR_TEST

    def _escapes(self, value: Any, variables: Set[str]) -> bool:
        """Whether this set may show its order here. A name that takes it is noted."""
        parent = self._parents[value]
        if isinstance(parent, (ast.Compare, ast.UnaryOp, ast.Expr)) or getattr(parent, "test", None) is value:
            return False
        if isinstance(parent, (ast.BoolOp, ast.IfExp)) or isinstance(getattr(parent, "op", None), _SET_OPERATORS):
            is_stored = isinstance(parent, ast.AugAssign)
            return not self._hold(parent.target, variables) if is_stored else self._escapes(parent, variables)
        if isinstance(parent, (ast.Assign, ast.AnnAssign)):
            # In a class, a variable becomes an attribute.
            place = self.holders if isinstance(self._parents[parent], ast.ClassDef) else variables
            targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
            return not all(self._hold(one, place) for one in targets)
        if isinstance(parent, ast.arguments):
            return not self._hold(_parameter_with(parent, value), self.holders)
        if isinstance(parent, ast.Attribute):
            call = self._parents[parent]
            return self._escapes(call, variables) if parent.attr in _GIVE_A_SET else parent.attr not in _FILL_OR_TEST
        if isinstance(parent, ast.Call) and not parent.keywords:
            if _name_of(parent.func) in _SETS:
                return False
            if isinstance(parent.func, ast.Name) and parent.func.id in _IGNORE_ORDER:
                self.sorts = self.sorts or parent.func.id in _SORT
                return False
        return not self._is_in_a_message(value)

    def _is_in_a_message(self, node: Any) -> bool:
        while not isinstance(node, ast.stmt):
            node, inner = self._parents[node], node
            if isinstance(node, ast.Assert) and node.msg is inner:
                return True
        return isinstance(node, ast.Raise)

    def _hold(self, target: Any, variables: Set[str]) -> bool:
        name = _name_of(target)
        if name:
            (self.holders if isinstance(target, ast.Attribute) else variables).add(name)
        return bool(name)


def _name_of(node: Any) -> Optional[str]:
    fields: Dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}
    return getattr(node, fields.get(type(node), ""), None)


def _parameter_with(signature: Any, default: Any) -> Any:
    positional = [*getattr(signature, "posonlyargs", []), *signature.args]
    pairs = [*zip(positional[::-1], signature.defaults[::-1]), *zip(signature.kwonlyargs, signature.kw_defaults)]
    return next(parameter for parameter, value in pairs if value is default)
