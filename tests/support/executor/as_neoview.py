"""Writes a plan as a Neoview listing."""

from tests.support import neoview

from .generating import Abilities
from .nodes import (
    CONSTANT,
    Group,
    Join,
    Move,
    Scan,
    Sort,
    Storage,
    Union,
    Window,
    column_of,
    inputs,
    spread,
    union_columns,
    walk,
)
from .statement import Statement, aliases

NEOVIEW = Abilities((2, 3), ("inner", "left", "anti"), (*"ABC", None), merging_unions=True)
JOINS = {"inner": "{}_join", "left": "left_{}_join", "anti": "{}_anti_semi_join", "not-in": "{}_anti_semi_join"}
STEPS = {"partial": "leaf", "final": "root"}


class _Listing:
    def __init__(self, query):
        self.aliases = aliases(query)
        self.sources = {node.source: node for node in walk(query) if isinstance(node, Scan | Union)}

    def name(self, column):
        """A column keeps its table's name all the way up, whatever derived tables it passes."""
        source, label = column.split(".")
        node, alias = self.sources[source], self.aliases[source]
        if isinstance(node, Union):
            return f"ValueIdUnion({self.keys(union_columns(node)[column])})"
        return f"CAT.SCH.{alias}.{label}" if alias == node.table else f"{alias}.{label}"

    def keys(self, keys):
        printed = (f"inverse({self.name(column_of(key))})" if key.startswith("-") else self.name(key) for key in keys)
        return ", ".join(printed) or None

    def function(self, node, processes):
        how, on = spread(node)
        if processes == 1:
            return None
        if how == "broadcast":
            return f"broadcast {processes} times"
        if how == "replicate":
            return "replicate no broadcast"
        return neoview.hashed(processes, self.name(on), how) if on else neoview.hashed(processes, "randomNum")

    def scan(self, node):
        table, alias = f"CAT.SCH.{node.table}", self.aliases[node.source]
        fixed = " and ".join(f"({column[-1]} = %({CONSTANT}))" for column in node.fixed) or None
        name = table if alias == node.table else f"{alias} ({table})"
        return neoview.Op("trafodion_scan", table=name, key_columns="SYSKEY", executor_predicates=fixed)

    def join(self, node, left, right):
        name = JOINS[node.type].format("hybrid_hash" if node.method == "hash" else node.method)
        fixed = " and ".join(f"({self.name(column)} = {CONSTANT})" for column in node.fixed) or None
        on = f"({' = '.join(map(self.name, node.on))})"
        return neoview.join(left, right, name, on, other_join_predicates=fixed)

    def group(self, node, child):
        if node.step == "omitted":
            return child
        if node.step == "whole":
            name = f"{node.method}_groupby" if node.keys else "sort_scalar_aggr"
        else:
            name = f"{node.method}_partial_{'groupby' if node.keys else 'aggr'}_{STEPS[node.step]}"
        name = (name + "_rollup" * node.rollup)[:30]
        count = "sum(count(1 ))" if node.step == "final" else "count(1 )"
        rows = child.rows if node.keys else 1
        return neoview.Op(name, child, rows=rows, grouping_columns=self.keys(node.keys), aggregates=count)

    def union(self, node, left, right):
        order = {"sort_order": self.keys(node.merge)}
        if node.merge:
            columns = union_columns(node)
            sides = (self.keys(columns[column_of(key)][side] for key in node.merge) for side in (0, 1))
            order["merge_expr"] = f"({(' >= ' if node.merge[0].startswith('-') else ' <= ').join(sides)})"
        return neoview.Op("merge_union", left, right, union_type="merge", **order)

    def build(self, node):
        below = [self.build(child) for child in inputs(node).values()]
        match node:
            case Scan():
                return self.scan(node)
            case Sort():
                return neoview.sort(*below, self.keys(node.keys))
            case Storage():
                return neoview.Op("partition_access", *below)
            case Join():
                return self.join(node, *below)
            case Group():
                return self.group(node, *below)
            case Union():
                return self.union(node, *below)
            case Window():
                order = self.keys(node.keys)
                fields = {"partition_by": self.keys(node.partition), "required_order": order}
                return neoview.Op("sequence", *below, **fields, read_functions=f"olap rank({order})")
            case Move():
                to, arriving = self.function(node, node.consumers), self.function(node.child, node.producers)
                merge = self.keys(node.merge)
                counts = node.producers, node.consumers
                return neoview.exchange(*below, *counts, to, merge, child_partitioning_function=arriving)
        return neoview.root(*below, self.keys(node.keys))


def as_neoview(query):
    statement = Statement("CAT.SCH", aliases(query)).text(query).replace("\n", " ")
    return neoview.listing(_Listing(query).build(query), statement)
