"""Jinja cut down to data and metered.

Jinja's own sandbox keeps templates from Python's internals, but lets them loop and allocate
without end. Here every expression pays for the size of its value, and the few operations that
can make much from little pay before they run.
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, Undefined, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from bpgen.source.libraries.limits import MAX_WORK, TOKEN, VALUE, Budget, LimitError
from bpgen.source.yaml import MAX_DEPTH

OMITTED = object()  # what `{{ x if condition }}` gives when the condition is false

_BUDGET, _METER = "the budget", "the meter"  # no template can spell a name with a space
_RESULT = "result"
_LARGEST_NUMBER = 2**63
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)
_ATTRIBUTES: Mapping[type, set[str]] = {
    str: {"endswith", "lower", "split", "startswith", "upper"},
    dict: {"get", "items", "keys", "values"},
    LoopContext: {"first", "index", "index0", "last", "length"},
}


def _format_cost(value: Any, *args: Any, **kwargs: Any) -> int:
    if re.search(r"%(\([^%]*\))?[-+#. 0-9]*(\*|[0-9]{4})", str(value)):
        raise LimitError("asks for a field that is too wide")
    return str(value).count("%") * (len(str((args, kwargs))) + 2000)


def _indent_cost(value: Any, width: Any = 4, *_: Any, **__: Any) -> int:
    return (len(value.splitlines()) + 2) * (len(width) if isinstance(width, str) else width)


def _free(*_: Any, **__: Any) -> int:
    return 0


# Each filter on offer, with the most that it can cost beyond its arguments.
FILTERS: Mapping[str, Callable[..., int]] = {
    **dict.fromkeys(("abs", "float", "int", "max", "min", "string", "tojson"), _free),
    **dict.fromkeys(("capitalize", "lower", "title", "upper", "default"), _free),
    **dict.fromkeys(("dictsort", "first", "items", "last", "length", "reverse"), _free),
    **dict.fromkeys(("list", "sort", "unique"), lambda value, *_, **__: len(value) * VALUE),
    "center": lambda value, width=80: width,
    "format": _format_cost,
    "indent": _indent_cost,
    "join": lambda value, d="", attribute=None: len(value) * (len(str(d)) + VALUE),
    "replace": lambda value, old, new, count=None: str(value).count(str(old)) * len(str(new)),
    "round": lambda value, precision=0, method="": abs(precision) ** 3,
    "sum": lambda value: 0,
    "trim": lambda value, chars="": len(str(value)) * len(chars),
}


@dataclass(frozen=True)
class _Compiled:
    template: Template
    tokens: int
    is_expression: bool
    names: frozenset[str]


def evaluate(source: str, values: Mapping[str, Any], budget: Budget) -> tuple[Any, frozenset[str]]:
    """A template's value, and the names that it reads. A lone `{{ x }}` keeps its type."""
    compiled = _compile(source)
    budget.spend(compiled.tokens * TOKEN)
    scope = {name: values[name] for name in compiled.names if name in values} | {_BUDGET: budget}
    if compiled.is_expression:
        value = getattr(compiled.template.make_module(scope), _RESULT)
        return _data(value), compiled.names
    pieces = []
    for piece in compiled.template.generate(scope):
        budget.spend(len(piece))
        pieces.append(piece)
    return "".join(pieces), compiled.names


@lru_cache(maxsize=1024)
def _compile(source: str) -> _Compiled:
    environment, budget = _environment(), Budget()
    for _ in environment.lex(source):
        budget.spend(TOKEN)
    tree = environment.parse(source)
    names = frozenset(name.name for name in tree.find_all(nodes.Name) if name.ctx == "load")
    if expression := _lone_expression(tree):
        tree = nodes.Template([nodes.Assign(nodes.Name(_RESULT, "store"), expression)])
    metered = _Metering().visit(tree).set_lineno(1).set_environment(environment)
    tokens = (MAX_WORK - budget.left) // TOKEN
    return _Compiled(environment.from_string(metered), tokens, bool(expression), names)


def _lone_expression(tree: nodes.Template) -> nodes.Expr | None:
    match tree.body:
        case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
            return only
    return None


class _Metering(NodeTransformer):
    """Refuses what could recurse or read a file, and passes each value through the meter."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        is_offered = isinstance(node, _STATEMENTS) and not getattr(node, "recursive", False)
        if isinstance(node, nodes.Stmt) and not is_offered:
            message = "only the tags if, for, set and raw are offered, with no recursion"
            raise TemplateSyntaxError(message, node.lineno)
        if isinstance(node, nodes.Filter) and node.name not in FILTERS:
            message = f"`{node.name}` is not among the filters: {', '.join(sorted(FILTERS))}"
            raise TemplateSyntaxError(message, node.lineno)
        node = self.generic_visit(node)
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Filter):
            node.node = node.node.node  # type: ignore[assignment]  # a method is not a value
        is_value = isinstance(node, nodes.Expr) and not isinstance(node, nodes.Slice | nodes.NSRef)
        if not is_value or getattr(node, "ctx", "load") != "load":
            return node
        return nodes.Filter(node, _METER, [], [], None, None)


@pass_context
def _meter(context: Context, value: Any) -> Any:
    return _paid_for(value, context[_BUDGET], 0)


def _paid_for(value: Any, budget: Budget, depth: int) -> Any:
    budget.spend(VALUE)
    if depth > MAX_DEPTH:
        raise LimitError(f"nests values deeper than {MAX_DEPTH}")
    if isinstance(value, str):
        budget.spend(len(value))
    elif isinstance(value, int | float):
        if not abs(value) < _LARGEST_NUMBER:
            raise LimitError("makes a number that is too large")
    elif isinstance(value, dict):
        return {
            _paid_for(key, budget, depth + 1): _paid_for(entry, budget, depth + 1)
            for key, entry in value.items()
        }
    elif isinstance(value, Undefined | LoopContext):
        pass  # harmless until it is used as a value, which `_data` refuses
    elif isinstance(value, Iterable):
        items = [_paid_for(item, budget, depth + 1) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    elif value is not None:
        raise TypeError("this is not a value")
    return value


def _data(value: Any) -> Any:
    """A value as JSON would hold it."""
    if type(value) is Undefined:
        return OMITTED
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, dict):
        pairs = ((_text(key), _data(entry)) for key, entry in value.items())
        return {key: entry for key, entry in pairs if entry is not OMITTED}
    if isinstance(value, list | tuple):
        return [item for item in map(_data, value) if item is not OMITTED]
    if isinstance(value, LoopContext):
        raise TypeError("`loop` is not a value")
    return value


def _text(value: Any) -> str:
    """How a value reads inside a longer text."""
    value = _data(value)
    if value is None:
        raise TypeError("null cannot be part of a text")
    return "" if value is OMITTED else value if isinstance(value, str) else json.dumps(value)


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "%"))

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Undefined):
            obj._fail_with_undefined_error()
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if attribute in _ATTRIBUTES.get(type(obj), ()):
            return getattr(obj, attribute)
        return self.undefined(f"this value has no `{attribute}`")

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return obj[argument]
        except (LookupError, TypeError):
            return self.undefined(f"this value has no `{argument}`")

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        budget: Budget = context[_BUDGET]
        if operator == "**" and right * math.log2(abs(left) or 1) > 64:
            raise LimitError("makes a number that is too large")
        if operator == "%" and isinstance(left, str):
            budget.spend(_format_cost(left, right))
        for items, times in [(left, right), (right, left)] if operator == "*" else []:
            if isinstance(items, str | list | tuple) and isinstance(times, int):
                budget.spend(len(items) * times * (1 if isinstance(items, str) else VALUE))
        return super().call_binop(context, operator, left, right)


def _prepaid(name: str, plain: _Sandbox) -> Callable[..., Any]:
    @pass_context
    def run(context: Context, value: Any, *args: Any, **kwargs: Any) -> Any:
        if name != "default" and isinstance(value, StrictUndefined):
            value._fail_with_undefined_error()
        context[_BUDGET].spend(FILTERS[name](value, *args, **kwargs))
        return plain.call_filter(name, value, args, kwargs, context)

    return run


@cache
def _environment() -> _Sandbox:
    environment = _Sandbox(
        undefined=StrictUndefined,
        finalize=_text,
        optimized=False,  # folding constants would compute them unmetered
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        comment_start_string="\0",  # `${#list[@]}` in a script is no comment
    )
    plain = _Sandbox()
    plain.filters["tojson"] = lambda value: json.dumps(_data(value), sort_keys=True)
    environment.filters = {name: _prepaid(name, plain) for name in FILTERS} | {_METER: _meter}
    environment.globals = {"range": range}
    return environment
