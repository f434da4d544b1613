"""A Neoview, Trafodion or SQL/MX plan as a CONTROL QUERY SHAPE statement."""

import re
from collections import defaultdict
from typing import NamedTuple

from explainer.dialects.neoview import shapes
from explainer.dialects.neoview.shapes import ANY_SUBTREE
from explainer.errors import UsageError
from explainer.ir import DataObject, Kind, Operator, Route, Scan, Scheme, Shows
from explainer.pins import Pin, PinLimits
from explainer.privacy.masking import MASK
from explainer.properties import Analysis
from explainer.properties.sources import same_table
from explainer.sql.keywords import identifier, string
from explainer.sql.parser import name_parts

_DEEPEST_INDENT = 30
_QUOTED = re.compile(r'"(?:[^"]|"")+"')


class ShapeRequest(NamedTuple):
    word: str
    inputs: tuple[Operator, ...] = ()
    arguments: tuple[str, ...] = ()


def pin(analysis: Analysis, renamed: bool) -> Pin:
    shape = QueryShape(analysis, renamed)
    if shape.lines[0].strip() == f"{ANY_SUBTREE};":
        raise UsageError("no pin: the plan has no scan, join or exchange that a shape can ask for")
    reset = "a shape holds for every later statement: after the prepare, run `control query shape cut;`"
    return Pin(["control query shape", *shape.lines], [*shape.limits.sentences(), reset])


class QueryShape:
    def __init__(self, analysis: Analysis, renamed: bool) -> None:
        self.limits = PinLimits()
        self._analysis, self._renamed = analysis, renamed
        self._schemas: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for table in analysis.statement.tables:
            self._schemas[table.name[-1]].add(table.name[:-1])
        self._all_schemas = {table.name[:-1] for table in analysis.statement.tables}
        self._seen: set[int] = set()
        self.lines: list[str] = []
        # An operator with what follows its shape, or the text that closes one.
        pending: list[tuple[Operator | None, int, str]] = [(analysis.root, 1, ";")]
        while pending:
            operator, depth, end = pending.pop()
            indent = "  " * min(depth, _DEEPEST_INDENT)
            word, inputs, arguments = self._node(operator) if operator else ShapeRequest("")
            if not inputs:
                self.lines.append(f"{indent}{word}{'(' + ', '.join(arguments) + ')' if arguments else ''}{end}")
                continue
            self.lines.append(f"{indent}{word}(")
            pending.append((None, depth + bool(arguments), f"{', '.join(arguments)}){end}"))
            pending.append((inputs[-1], depth + 1, "," if arguments else ""))
            pending.extend((below, depth + 1, ",") for below in reversed(inputs[:-1]))

    def _node(self, operator: Operator) -> ShapeRequest:
        while operator.id not in self._seen:
            self._seen.add(operator.id)
            inputs, node = self._analysis.inputs(operator), shapes.node(operator)
            if operator.kind is Kind.SCAN and not inputs:
                return self._scan(operator)
            if node and len(inputs) == node.inputs and operator.route is Route.FAN_IN:
                return self._fan_in(operator, node.word, inputs[0])
            if node and len(inputs) == node.inputs:
                return ShapeRequest(node.word, tuple(inputs), self._arguments(operator, inputs))
            if node or not shapes.leaves_no_trace(operator):
                if inputs or operator.kind is Kind.WRITE:
                    self.limits.add("a shape cannot specify this operator", operator)
                break
            operator = inputs[0]
        return ShapeRequest(ANY_SUBTREE)

    def _fan_in(self, operator: Operator, word: str, below: Operator) -> ShapeRequest:
        """One node stands for the exchange and the storage access under it."""
        inputs = self._analysis.inputs(below) if below.kind is Kind.STORAGE_ACCESS else [below]
        if len(inputs) != 1 or not operator.exchange:
            return ShapeRequest(ANY_SUBTREE)
        partitions, readers = operator.exchange.producers.processes, operator.exchange.consumers.processes
        if not partitions:
            return ShapeRequest(word, tuple(inputs))
        return ShapeRequest(word, tuple(inputs), ("split" if (readers or 1) > partitions else "group", str(partitions)))

    def _arguments(self, operator: Operator, inputs: list[Operator]) -> tuple[str, ...]:
        if operator.kind is Kind.JOIN:
            return tuple(filter(None, (self._parallelism(operator, inputs), self._index_join(operator, inputs))))
        if not operator.exchange:
            return ()
        if operator.exchange.consumers.partitioning.keys or operator.exchange.consumers.many:
            self.limits.add("a shape cannot name the partitioning function or its keys", operator)
        if processes := operator.exchange.producers.processes:
            return (str(processes),)
        self.limits.add("the number of processes is not pinned, since the text does not show it", operator)
        return ()

    def _parallelism(self, join: Operator, inputs: list[Operator]) -> str | None:
        analysis = self._analysis
        if stated := shapes.stated_parallelism(join):
            return stated
        if not analysis.placements[join.id].many:
            return None
        sides = [analysis.distributions[below.id] for below in inputs]
        if any(side.is_known and side.scheme.copies for side in sides):
            return "type2"
        inner = sides[1]
        if inner.is_known and inner.scheme in (Scheme.HASHED, Scheme.RANGED) and not inner.partitioning.skew:
            return "type1"
        self.limits.add("how the join's inputs are shared among its processes is not pinned", join)
        return None

    def _index_join(self, join: Operator, inputs: list[Operator]) -> str | None:
        analysis = self._analysis
        index, table = (analysis.accesses.get(analysis.leaves[below.id].id) for below in inputs)
        if not (index and table and index.object.is_index) or table.object.is_index:
            return None
        if not analysis.semantics[join.id].repeats_inner or index.object.alias != table.object.alias:
            return None
        if index.table is None:
            self.limits.add("add INDEXJOIN if the index is this table's own; the full listing shows that", join)
            return None
        paths = ((*filter(None, item.schema.split(".")), item.name) for item in (index.table, table.object))
        return "INDEXJOIN" if same_table(*paths) else None

    def _scan(self, operator: Operator) -> ShapeRequest:
        item, scan = next(iter(operator.objects), None), operator.scan or Scan()
        path = item and self._path(operator, item)
        options = []
        if item and path:
            path = path[-1:] if len(path) == 2 else path  # The engine matches all three parts, or the last alone.
            options += [f"table {_literal((item.alias,))}"] if item.alias else []
            options.append(f"path {_literal(path)}")
            if len(path) == 1:
                self.limits.add("the text does not show both catalog and schema, so the bare name is pinned", operator)
        else:
            self.limits.add("the table or index is not pinned, since its whole name is not shown", operator)
        if scan.reverse is not None:
            options.append("reverse" if scan.reverse else "forward")
        elif not operator.described:
            self.limits.add("the direction is not pinned, since the text does not show it", operator)
        if scan.skips_through_key:
            options.append("mdam forced")
            self.limits.add("MDAM is pinned, but not its columns or their densities", operator)
        elif operator.described or scan.key_subset:
            options.append("mdam off")
        return ShapeRequest("index_scan" if item and item.is_index and not path else "scan", (), tuple(options))

    def _path(self, scan: Operator, item: DataObject) -> tuple[str, ...] | None:
        if self._renamed or any(MASK in part for part in (item.name, item.schema, item.alias)):
            return None
        if scan.described and not item.schema and (whole := shapes.scanned_table(scan)):
            return tuple(name_parts(whole))
        if Shows.FULL_NAMES in self._analysis.plan.shows:
            return (*(name_parts(item.schema) if item.schema else ()), item.name)
        # An index's name is cut one character sooner.
        if len(item.name) + item.is_index >= (self._analysis.dialect.name_width or 0):
            return None
        # A summary table drops the schema. The statement has it, unless it is the session's own.
        name = item.name.strip('"')
        schemas = self._schemas.get(name) or self._all_schemas or {()}  # An index lies in its table's schema.
        return (*next(iter(schemas)), name) if len(schemas) == 1 else None


def _literal(path: tuple[str, ...]) -> str:
    parts = (part if _QUOTED.fullmatch(part) else identifier(part) for part in path)
    return string(".".join(parts))
