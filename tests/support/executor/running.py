"""Runs a plan. A row is a dict, NULL is None, and a stream is a list of rows for each process."""

import operator
import random
from collections import Counter
from itertools import groupby, zip_longest

from .nodes import (
    CONSTANT,
    COPYING,
    NAMES,
    TABLES,
    Group,
    Join,
    Move,
    Scan,
    Sort,
    Storage,
    Union,
    Window,
    column_of,
    outputs,
    union_columns,
)

NULL_RANK = 99  # NULL sorts last.


def _data(seed):
    """Tables of unequal sizes and few values, so that constants, matches and misses are all common."""
    chance = random.Random(seed)

    def table():
        values = [CONSTANT, *chance.sample([0, 0, CONSTANT, CONSTANT, 2, 2, 3, 4, 5, None], chance.randrange(2, 7))]
        return [{name: chance.choice(values) for name in NAMES} for _ in range(chance.choice([2, 5, 9, 14, 20]))]

    return {name: table() for name in TABLES}


DATA = [_data(seed) for seed in range(400)]


def _value(row, column):
    return NULL_RANK if row[column] is None else row[column]


def _rank(keys):
    signed = [(-1 if key.startswith("-") else 1, column_of(key)) for key in keys]
    return lambda row: [sign * _value(row, column) for sign, column in signed]


def _merge(streams, keys):
    """Takes the least of the streams' first rows, trusting that each is sorted."""
    streams, merged, rank = [stream[::-1] for stream in streams], [], _rank(keys)
    while any(streams):
        merged.append(min(filter(None, streams), key=lambda stream: rank(stream[-1])).pop())
    return merged


def _interleave(streams):
    return [row for rows in zip_longest(*streams) for row in rows if row]


def _scramble(rows):
    return rows[1::2] + rows[::2][::-1]


def _scan(node, data):
    rows = ({f"{node.source}.{name}": value for name, value in row.items()} for row in data[node.table])
    return [row for row in rows if all(row[column] == CONSTANT for column in node.fixed)]


def _candidates(method, rows, column, others, other_column):
    """For each row, the other input's rows of the same value that the join's method finds."""
    if method != "merge":
        return [[other for other in others if other[other_column] == row[column]] for row in rows]
    runs, found = [(value, list(run)) for value, run in groupby(others, lambda row: _value(row, other_column))], []
    # A listing does not say in which direction a join merges: it is that of its inputs.
    ends = [
        (_value(side[0], key), _value(side[-1], key)) for side, key in ((rows, column), (others, other_column)) if side
    ]
    descending = next((first > last for first, last in ends if first != last), False)
    precedes = operator.gt if descending else operator.lt
    for row in rows:
        while runs and precedes(runs[0][0], _value(row, column)):
            runs.pop(0)
        found.append(runs[0][1] if runs and runs[0][0] == _value(row, column) else [])
    return found


def _not_in(node, left, right):
    """One NULL on the right leaves no row. The plan filters out those on the left."""
    values = {row[node.on[1]] for row in right}
    return [row for row in left if row[node.on[0]] is not None and not values & {None, row[node.on[0]]}]


def _join(node, left, right):
    if node.type == "not-in":
        return _scramble(_not_in(node, left, right))
    sides = [(left, node.on[0], node.left), (right, node.on[1], node.right)]
    (kept, column, _), (others, other_column, other_node) = sides[::-1] if node.type == "right" else sides
    nulls, rows = {} if node.type == "anti" else dict.fromkeys(outputs(other_node)), []
    for row, candidates in zip(kept, _candidates(node.method, kept, column, others, other_column), strict=True):
        pairs = [row | other for other in candidates if row[column] is not None]
        matches = [pair for pair in pairs if all(pair[fixed] == CONSTANT for fixed in node.fixed)]
        if node.type != "anti":
            rows += matches
        if node.type != "inner" and not matches:
            rows.append(row | nulls)
    return _scramble(rows) if node.method == "hash" else rows


def _group(node, rows):
    if node.step == "omitted":
        return rows
    count, rank = f"{node.source}.N", _rank(node.keys)
    runs = [list(run) for _, run in groupby(sorted(rows, key=rank) if node.method == "hash" else rows, rank)]
    groups = [
        {key: run[0][key] for key in node.keys} | {count: sum(row.get(count, 1) for row in run)}
        for run in (runs if node.keys else [rows])
    ]
    for length in range(len(node.keys)) if node.rollup else ():
        ordered = sorted(rows, key=rank) if node.method == "hash" else rows
        totals = _group(node._replace(keys=node.keys[:length], method="sort", rollup=False), ordered)
        groups += [dict.fromkeys(node.keys) | total for total in totals]
    return _scramble(groups) if node.method == "hash" else groups


def _union(node, *legs):
    columns = union_columns(node).items()
    legs = [[{column: row[pair[side]] for column, pair in columns} for row in leg] for side, leg in enumerate(legs)]
    return _merge(legs, node.merge) if node.merge else legs[0] + legs[1]


def _window(node, rows):
    ranked = []
    for _, partition in groupby(rows, _rank(node.partition)):
        start = len(ranked)
        for _, peers in groupby(partition, _rank(node.keys)):
            rank = len(ranked) - start + 1
            ranked += [row | {f"{node.source}.R": rank} for row in peers]
    return ranked


def _dealt(rows, how, on, consumers, process, sender=0):
    if how in COPYING:
        return rows
    if how == "hash2-br":
        return [row for row in rows if row[on] is None or row[on] % consumers == process]
    if how == "round":
        return rows[(process + sender) % consumers :: consumers]
    return [row for row in rows if (_value(row, on) + (how == "hash1")) % consumers == process]


def _run(node, processes, data):
    match node:
        case Scan():
            rows, how = _scan(node, data), "hash2" if node.stored_on else "round"
            return [_dealt(rows, how, f"{node.source}.{node.stored_on}", processes, each) for each in range(processes)]
        case Storage():
            parts = _run(node.child, 2 * processes, data)
            return [parts[process] + parts[processes + process] for process in range(processes)]
        case Join() | Union():
            sides = zip(_run(node.left, processes, data), _run(node.right, processes, data), strict=True)
            return [(_join if isinstance(node, Join) else _union)(node, *pair) for pair in sides]
        case Move():
            sent = list(enumerate(_run(node.child, node.producers, data)))
            received = (
                [_dealt(rows, node.how, node.on, node.consumers, process, sender) for sender, rows in sent]
                for process in range(processes)
            )
            return [_merge(streams, node.merge) if node.merge else _interleave(streams) for streams in received]
        case Sort():
            return [sorted(rows, key=_rank(node.keys)) for rows in _run(node.child, processes, data)]
    return [(_group if isinstance(node, Group) else _window)(node, rows) for rows in _run(node.child, processes, data)]


def _answer(node, data):
    """What the query means: one process, and no method that trusts an order."""
    match node:
        case Scan():
            return _scan(node, data)
        case Join():
            return _join(node._replace(method="hash"), _answer(node.left, data), _answer(node.right, data))
        case Union():
            return _union(node._replace(merge=()), _answer(node.left, data), _answer(node.right, data))
        case Group() if node.step != "partial":
            return _group(node._replace(method="hash", step="whole"), _answer(node.child, data))
        case Window():
            return _window(node, sorted(_answer(node.child, data), key=_rank(node.partition + node.keys)))
    return _answer(node.child, data)


def is_right(query, data_sets=DATA, top_processes=1):
    """Whether, on every data set, the first process returns the query's rows in the order asked for."""

    def counted(rows):
        return Counter(frozenset(row.items()) for row in rows)

    for data in data_sets:
        rows = _run(query.child, top_processes, data)[0]
        ranks = list(map(_rank(query.keys), rows))
        if ranks != sorted(ranks) or counted(rows) != counted(_answer(query.child, data)):
            return False
    return True
