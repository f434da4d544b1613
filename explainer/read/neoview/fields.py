"""Field keys, and the small languages inside their values: key lists, functions and node maps."""

import re
from collections import Counter
from typing import Any

from lark import Token, UnexpectedInput

from explainer import sql
from explainer.dialects.neoview import INDEX_COPY_MARK, SCHEMES
from explainer.dialects.neoview.fields import LONG_KEYS, OLDER_KEYS
from explainer.ir import Field, Key, Keys, NodeMap, Partitioning, Scheme, Skew
from explainer.parsers import Builder, Parser
from explainer.read.figures import count
from explainer.sql.expressions import Column, Comparison, Literal, Parameter
from explainer.sql.parser import conjunct_texts, parse_expression, parse_keys


def key_list(text: str | None, directed: bool = True) -> Keys:
    """`A, inverse(B)`. A list that cannot be parsed is one expression, which no check can refute."""
    if not text:
        return ()
    keys = tuple(
        Key(
            key.text,
            _original(key.expression) if isinstance(key.expression, Column) else None,
            key.descending if directed else None,
        )
        for key in parse_keys(text)
    )
    return keys or (Key(text),)


def _original(column: Column) -> Column:
    return Column(column.name.removesuffix(INDEX_COPY_MARK), column.qualifier)


def equated_keys(predicate: str) -> tuple[Keys, Keys]:
    """The first and the second operands of `(A = B) and (C = D)`, with their printed texts."""
    firsts: list[Key] = []
    seconds: list[Key] = []
    for condition in conjunct_texts(predicate):
        comparison = parse_expression(condition)
        if not isinstance(comparison, Comparison) or comparison.operator != "=":
            continue
        sides = [key_list(side) for side in _operands(condition)]
        constant = any(isinstance(side, Literal | Parameter) for side in (comparison.left, *comparison.right))
        if len(sides) == 2 and len(sides[0]) == len(sides[1]) and not constant:
            firsts += sides[0]
            seconds += sides[1]
    return tuple(firsts), tuple(seconds)


def _operands(equality: str) -> list[str]:
    depth = 0
    for token in sql.tokens(equality):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0] == "=":
            return [equality[: token.start()], equality[token.end() :]]
    return []


_SHORTEST_CUT_KEY = 16
_SKEW = re.compile(r"hash(\d?)-(ud|br)")
_SKEWS: dict[str, Skew] = {"-ud": Skew.SCATTERED, "-br": Skew.BROADCAST}
_ANY_CPU = "-1"


def full_key(printed: str) -> str:
    """A listing cuts keys to 23 characters, and down to 16 to make room for a number."""
    if len(printed) >= _SHORTEST_CUT_KEY and printed not in LONG_KEYS:
        candidates = [key for key in LONG_KEYS if key.startswith(printed)]
        printed = candidates[0] if len(candidates) == 1 else printed
    return OLDER_KEYS.get(printed, printed)


def tagged(tag: str) -> Partitioning:
    # h2-ud and h2-br are hash2 for all but the skewed values.
    skew = _SKEWS.get(tag[-3:])
    function = f"hash{tag[1:-3].removeprefix('0')}" if skew else tag
    return Partitioning(SCHEMES.get(tag, Scheme.UNKNOWN), tag, function=function, skew=skew)


class _Values(Builder):
    def pair(self, items: list[Token]) -> Field:
        return Field(full_key(items[0][:-1]), sql.tidy(items[1]) if items[1:] else "")

    def description(self, items: list[Any]) -> list[Field]:
        return [item for item in items if isinstance(item, Field)]

    def single(self, items: list[Token]) -> Partitioning:
        return Partitioning(Scheme.SINGLE, ways=1)

    def broadcast(self, items: list[Token]) -> Partitioning:
        return tagged("rep-b")._replace(ways=count(items[0]) if items else None)

    def replicated(self, items: list[Token]) -> Partitioning:
        return tagged("rep-n")._replace(ways=count(items[0]) if items else None)

    def ways(self, items: list[Token]) -> int | None:
        return count(items[0])

    def columns(self, items: list[Token]) -> slice:
        return slice(items[0].end_pos, items[-1].start_pos)

    def partitioned(self, items: list[Any]) -> tuple[Partitioning, slice | None]:
        skew = _SKEW.fullmatch(items[0])
        tag = f"h{skew[1] or 0}-{skew[2]}" if skew else items[0][:5]
        ways = next((item for item in items if isinstance(item, int)), None)
        return tagged(tag)._replace(ways=ways), items[-1] if isinstance(items[-1], slice) else None

    def partitioning(self, items: list[Any]) -> Any:
        return (items[0], None) if isinstance(items[0], Partitioning) else items[0]

    def one_cpu(self, items: list[Token]) -> dict[str, int]:
        return {items[0].value: 1}

    def repeated_cpu(self, items: list[Token]) -> dict[str, int]:
        return {items[0].value: count(items[1]) or 0}

    def cpu_run(self, items: list[Token]) -> dict[str, int]:
        low, high = sorted(map(int, items[0].split("-")))
        return {str(cpu): 1 for cpu in range(low, high + 1)}

    def system(self, items: list[Any]) -> list[tuple[str, int]]:
        system = f"{items.pop(0)}:" if isinstance(items[0], Token) else ""
        return [(cpu if cpu == _ANY_CPU else system + cpu, n) for cpus in items for cpu, n in cpus.items()]

    def node_map(self, systems: list[list[tuple[str, int]]]) -> Counter[str]:
        processes: Counter[str] = Counter()
        for cpus in systems:
            for cpu, number in cpus:
                processes[cpu] += number
        return processes


_PARSER = Parser("neoview_fields", _Values(), "description", "partitioning", "node_map")


def description_fields(text: str) -> list[Field]:
    try:
        return list(_PARSER.parse(text, "description"))
    except UnexpectedInput:
        return []


def partitioning(text: str | None) -> Partitioning:
    if not text:
        return Partitioning()
    try:
        function, columns = _PARSER.parse(text, "partitioning")
    except UnexpectedInput:
        return Partitioning(tag=text[:5].strip())
    assert isinstance(function, Partitioning)
    keys = key_list(text[columns]) if columns else ()
    if [key.text for key in keys] == ["randomNum"]:
        return function._replace(scheme=Scheme.RANDOM)
    return function if function.scheme is Scheme.RANDOM else function._replace(keys=keys)


def node_map(text: str | None) -> NodeMap | None:
    if not text:
        return None
    try:
        processes: Counter[str] = _PARSER.parse(text, "node_map")
    except UnexpectedInput:
        return NodeMap(text)
    pinned = tuple((cpu, number) for cpu, number in processes.items() if cpu != _ANY_CPU)
    return NodeMap(text, processes.total() or None, pinned)
