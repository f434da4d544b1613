"""Makes sound plans as an optimizer would, shortcuts included. It shares no reasoning with the verifier."""

from itertools import count
from typing import NamedTuple

from .nodes import (
    NAMES,
    TABLES,
    Group,
    Join,
    Move,
    Query,
    Scan,
    Sort,
    Union,
    Window,
    column_of,
    plain_columns,
    spread,
    union_columns,
    with_column,
)


class Abilities(NamedTuple):
    process_counts: tuple
    join_types: tuple
    stored_on: tuple
    merging_unions: bool


class Stream(NamedTuple):
    node: tuple
    processes: int
    classes: tuple = ()  # Sets of equal columns.
    constants: frozenset = frozenset()
    order: tuple = ()

    def equals(self, column):
        return next((equal for equal in self.classes if column in equal), frozenset([column]))

    def essential(self, keys):
        """Class and direction of the keys that are neither constant nor equal to an earlier one."""
        directions = {}
        for key in keys:
            if not (equal := self.equals(column_of(key))) & self.constants:
                directions.setdefault(equal, key.startswith("-"))
        return list(directions.items())

    def is_ordered_on(self, keys):
        needed = self.essential(keys)
        return needed == self.essential(self.order)[: len(needed)]

    def is_hashed_on(self, columns):
        return any(spread(self.node).on in self.equals(column) for column in columns)


class Optimizer:
    def __init__(self, chance, abilities):
        self.chance, self.abilities = chance, abilities
        self.sources = (f"Q{number}" for number in count(1))

    def pick(self, *options):
        return self.chance.choice(options)

    def some_processes(self):
        return self.pick(1, *self.abilities.process_counts * 2)

    def some_columns(self, stream, most=2):
        columns = plain_columns(stream.node)
        # Shortcuts need constant and equal columns to be asked for often.
        known = [column for column in columns if column in stream.constants or len(stream.equals(column)) > 1]
        return tuple(dict.fromkeys(self.pick(*columns, *known * 2) for _ in range(self.chance.randint(1, most))))

    def directed(self, columns):
        return tuple(self.pick("", "", "-") + column for column in columns)

    def synonym(self, stream, equal):
        return self.pick(*(column for column in plain_columns(stream.node) if column in equal))

    def spelt(self, stream, keys):
        """The keys as they are, or without the needless ones and under any of their names."""
        if self.pick(True, False, False):
            return keys
        return tuple("-" * down + self.synonym(stream, equal) for equal, down in stream.essential(keys))

    def sorted(self, stream, keys):
        if stream.is_ordered_on(keys):
            return stream
        return stream._replace(node=Sort(stream.node, self.spelt(stream, keys)), order=keys)

    def deliver(self, stream, processes, keys=(), together=(), broadcast=False):
        """The stream in these processes and this order, with equal values of `together` in one process."""
        lies_well = processes == 1 or (not broadcast and (not together or stream.is_hashed_on(together)))
        if stream.processes == processes and lies_well:
            return self.sorted(stream, keys)
        how, on = "broadcast" if broadcast and processes > 1 else "round", None
        if together and processes > 1:
            how, on = "hash2", self.synonym(stream, stream.equals(self.pick(*together)))
        keeps_order = stream.essential(keys) and (stream.is_ordered_on(keys) or self.pick(True, True, False))
        if keeps_order:
            stream = self.sorted(stream, keys)
        merge = self.spelt(stream, keys) if keeps_order and stream.processes > 1 else ()
        move = Move(stream.node, stream.processes, processes, how, on, merge)
        return self.sorted(stream._replace(node=move, processes=processes, order=keys if keeps_order else ()), keys)

    def scan(self):
        source, stored_on = next(self.sources), self.pick(*self.abilities.stored_on)
        # A constant on the table's own hash key would leave one partition to read, which a plan would show.
        fixed = self.pick((), (), (f"{source}.{self.pick(*(name for name in NAMES if name != stored_on))}",))
        node = Scan(self.pick(*TABLES), source, stored_on, fixed)
        return Stream(node, self.some_processes(), constants=frozenset(fixed))

    def join(self, left, right):
        type, processes = self.pick("inner", *self.abilities.join_types), self.some_processes()
        method = "hash" if type == "right" else self.pick("hash", "merge")
        on = self.some_columns(left, 1) + self.some_columns(right, 1)
        copied = self.pick(None, None, *{"inner": (0, 1), "right": (0,)}.get(type, (1,)))
        left, right = (
            self.deliver(stream, processes, (column,) * (method == "merge"), (column,) * (copied is None), copied == n)
            for n, (stream, column) in enumerate(zip((left, right), on, strict=True))
        )
        fixed = self.pick((), self.some_columns(self.pick(left, right), 1)) if type in ("left", "right") else ()
        classes, constants = left.classes + right.classes, (right if type == "right" else left).constants
        if type == "inner":
            equal = left.equals(on[0]) | right.equals(on[1])
            classes, constants = (
                (equal, *(other for other in classes if not other & equal)),
                constants | right.constants,
            )
        node = Join(left.node, right.node, on, method, type, fixed)
        return Stream(node, processes, classes, constants, left.order if method == "merge" else ())

    def group(self, stream, whole=False):
        source, columns = next(self.sources), () if whole else self.some_columns(stream)
        method, step = "sort" if whole else self.pick("hash", "sort"), "whole"
        keys = self.directed(columns) if method == "sort" else ()
        if stream.processes > 1 and not stream.is_hashed_on(columns) and self.pick(True, False):
            stream, step = self.sorted(stream, keys), "final"
            stream = stream._replace(node=Group(stream.node, source, columns, method, "partial"), order=keys)
        stream = self.deliver(stream, 1 if whole else self.some_processes(), keys, columns)
        return stream._replace(node=Group(stream.node, source, columns, method, step), order=keys)

    def union(self, merging=False):
        legs, processes = [self.pick(self.scan, self.scan, self.joined)() for _ in "LR"], self.some_processes()
        columns = [self.chance.sample(plain_columns(leg.node), 2) for leg in legs]
        node = Union(None, None, next(self.sources), tuple(zip(*columns, strict=True)))
        pairs = union_columns(node)
        merge = self.directed(self.chance.sample(list(pairs), self.pick(1, 2))) if merging else ()
        left, right = (
            self.deliver(leg, processes, tuple(with_column(key, pairs[column_of(key)][side]) for key in merge))
            for side, leg in enumerate(legs)
        )
        constants = {column for column, (a, b) in pairs.items() if a in left.constants and b in right.constants}
        node = node._replace(left=left.node, right=right.node, merge=merge)
        return Stream(node, processes, constants=frozenset(constants), order=merge)

    def window(self, stream):
        *partition, last = self.some_columns(stream, 3)
        partition, keys = tuple(partition), self.directed([last])
        stream = self.deliver(stream, self.some_processes() if partition else 1, partition + keys, partition)
        return stream._replace(node=Window(stream.node, next(self.sources), partition, keys))

    def joined(self):
        return self.join(self.scan(), self.scan())

    def nested(self):
        below = self.pick(self.joined, self.joined, self.union, lambda: self.group(self.scan()))()
        return self.join(*self.pick((below, self.scan()), (self.scan(), below)))

    def query(self):
        if self.abilities.merging_unions and self.chance.random() < 0.08:
            stream = self.union(merging=True)
            return Query(self.deliver(stream, 1, stream.order).node, stream.order)
        stream = self.pick(self.scan, self.joined, self.joined, self.joined, self.nested, self.nested, self.union)()
        if self.chance.random() < 0.08:
            return Query(self.group(stream, whole=True).node)
        stream = self.pick(self.group, self.group, self.window, *[lambda same: same] * 3)(stream)
        keys = self.pick((), stream.order, *[self.directed(self.some_columns(stream))] * 3)
        keys = tuple(key for key in keys if column_of(key) in plain_columns(stream.node))
        return Query(self.deliver(stream, 1, keys).node, keys)
