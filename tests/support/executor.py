"""Runs small plans over a few rows on simulated processes, and writes them as explain text.

Tables T(A, B) and U(C, D) are joined on A = C. A row is a dict, and a stream is a list of rows for each process.
"""

from collections import Counter
from itertools import groupby, zip_longest
from typing import NamedTuple

from tests.support import db2, neoview

TABLES = {"A": "T", "B": "T", "C": "U", "D": "U"}
# A key is a column's name, with a minus before it if descending.


class Scan(NamedTuple):
    table: str


class Sort(NamedTuple):
    child: tuple
    keys: tuple


class Storage(NamedTuple):
    """Runs its input once for each of two storage partitions, and appends the results."""

    child: tuple


class Move(NamedTuple):
    child: tuple
    producers: int
    consumers: int
    how: str = "hash2"  # Or hash1, broadcast, round.
    on: str = "A"
    merge: tuple = ()


class Join(NamedTuple):
    left: tuple
    right: tuple
    method: str = "hash"  # Or merge.
    type: str = "inner"  # Or left, anti.


class Group(NamedTuple):
    child: tuple
    on: str
    method: str = "hash"  # Or sort.


class Query(NamedTuple):
    child: tuple
    order: tuple = ()


def _rank(keys):
    return lambda row: [-row[key[1]] if key[0] == "-" else row[key] for key in keys]


def _merge(streams, keys):
    """Takes the least of the streams' first rows, trusting that each is sorted."""
    streams, merged = [list(stream) for stream in streams], []
    while any(streams):
        merged.append(min(filter(None, streams), key=lambda stream: _rank(keys)(stream[0])).pop(0))
    return merged


def _interleave(streams):
    return [row for rows in zip_longest(*streams) for row in rows if row]


def _scramble(rows):
    return rows[1::2] + rows[::2][::-1]


def _matches(node, left, right):
    """For each left row, the right rows that the join's method finds."""
    if node.method == "hash":
        return [[other for other in right if other["C"] == row["A"]] for row in left]
    # The engine merges in the direction of its input.
    values = [row["A"] for row in left] if len({row["A"] for row in left}) > 1 else [row["C"] for row in right]
    sign = -1 if values and values[0] > values[-1] else 1
    runs, found = [list(run) for _, run in groupby(right, lambda row: row["C"])], []
    for row in left:
        while runs and sign * runs[0][0]["C"] < sign * row["A"]:
            runs.pop(0)
        found.append(runs[0] if runs and runs[0][0]["C"] == row["A"] else [])
    return found


def _join(node, left, right):
    rows = []
    for row, matches in zip(left, _matches(node, left, right), strict=True):
        if node.type != "anti":
            rows += [{**row, **other} for other in matches]
        if node.type != "inner" and not matches:
            rows.append(row)
    return _scramble(rows) if node.method == "hash" else rows


def _group(node, rows):
    values = [row[node.on] for row in rows]
    runs = (
        Counter(values).items()
        if node.method == "hash"
        else ((value, len(list(run))) for value, run in groupby(values))
    )
    groups = [{node.on: value, "N": count} for value, count in runs]
    return _scramble(groups) if node.method == "hash" else groups


def _receivers(node, row, turn):
    if node.how == "broadcast":
        return range(node.consumers)
    return [(turn if node.how == "round" else row.get(node.on, 0) + (node.how == "hash1")) % node.consumers]


def _run(node, processes, data):
    match node:
        case Scan(table):
            return [data[table][process::processes] for process in range(processes)]
        case Sort(child, keys):
            return [sorted(rows, key=_rank(keys)) for rows in _run(child, processes, data)]
        case Storage(child):
            parts = _run(child, 2 * processes, data)
            return [parts[2 * process] + parts[2 * process + 1] for process in range(processes)]
        case Join(left, right):
            return [
                _join(node, *sides)
                for sides in zip(_run(left, processes, data), _run(right, processes, data), strict=True)
            ]
        case Group(child):
            return [_group(node, rows) for rows in _run(child, processes, data)]
    sent = _run(node.child, node.producers, data)
    received = (
        [[row for turn, row in enumerate(rows) if process in _receivers(node, row, turn)] for rows in sent]
        for process in range(processes)
    )
    return [_merge(streams, node.merge) if node.merge else _interleave(streams) for streams in received]


def _serial(node, data):
    match node:
        case Scan(table):
            return data[table]
        case Join(left, right):
            return _join(node._replace(method="hash"), _serial(left, data), _serial(right, data))
        case Group(child):
            return _group(node._replace(method="hash"), _serial(child, data))
    return _serial(node.child, data)


def is_right(query, data, top_processes=1):
    """Whether the first process returns the serial plan's rows, in the order asked for."""
    rows = _run(query.child, top_processes, data)[0]
    ranks = list(map(_rank(query.order), rows))
    got, wanted = (Counter(frozenset(row.items()) for row in some) for some in (rows, _serial(query.child, data)))
    return got == wanted and ranks == sorted(ranks)


def as_neoview(query):
    def keys(names):
        columns = ((name[0] == "-", f"CAT.SCH.{TABLES[name[-1]]}.{name[-1]}") for name in names)
        return ", ".join(f"inverse({column})" if descending else column for descending, column in columns) or None

    def build(node):
        match node:
            case Scan(table):
                return neoview.scan(table)
            case Sort(child, names):
                return neoview.sort(build(child), keys(names))
            case Storage(child):
                return neoview.Op("partition_access", build(child))
            case Group(child, on, method):
                return neoview.Op(f"{method}_groupby", build(child), grouping_columns=keys([on]))
            case Join(left, right, method, type):
                name = {"inner": "{}_join", "left": "left_{}_join", "anti": "{}_anti_semi_join"}[type]
                name = name.format("hybrid_hash" if method == "hash" else method)
                return neoview.join(build(left), build(right), name, "(CAT.SCH.T.A = CAT.SCH.U.C)")
        function = {"broadcast": f"broadcast {node.consumers} times", "round": "round robin partitioned"}.get(
            node.how, neoview.hashed(node.consumers, keys([node.on]), node.how)
        )
        return neoview.exchange(
            build(node.child),
            node.producers,
            node.consumers,
            function,
            keys(node.merge),
            child_partitioning_function=None,
        )

    return neoview.listing(neoview.root(build(query.child), keys(query.order)))


def as_db2(query, top="COOR", remote=False):
    def column(name):
        return f"{'Q1' if TABLES[name[-1]] == 'T' else 'Q2'}.{name[-1]}"

    def keys(names):
        return [f"{column(name)}({'D' if name[0] == '-' else 'A'})" for name in names]

    def build(node, on):
        match node:
            case Scan(table):
                return (db2.ship if remote else db2.scan)(f"APP.{table}", "Q1" if table == "T" else "Q2", on=on)
            case Sort(child, names):
                return db2.sort(build(child, on), *keys(names))
            case Group(child, name, method):
                return db2.group(
                    build(child, on), column(name), mode="HASHED COMPLETE" if method == "hash" else "COMPLETE"
                )
            case Join(left, right, method, type):
                merged = {"name": "MSJOIN", "OUTERCOL": keys("A"), "INNERCOL": keys("C")} if method == "merge" else {}
                outer = {"left": "LEFT", "anti": "LEFT (ANTI)"}.get(type)
                return db2.join(build(left, on), build(right, on), equal="(Q1.A = Q2.C)", OUTERJN=outer, **merged)
        send = {"broadcast": "BROADCAST", "round": "SCATTER"}.get(node.how, "DIRECTED")
        spread = f"+1: {column(node.on)}" if send == "DIRECTED" and on == "MULT" else ""
        below = build(node.child, "MULT" if node.producers > 1 else "COOR")
        return db2.tq(
            below,
            on,
            send,
            keys(node.merge) or None,
            spread=spread,
            map_id=2 if node.how == "hash1" else None,
        )

    order = ", ".join(column(name) + " DESC" * (name[0] == "-") for name in query.order)
    return db2.report(build(query.child, top), f"SELECT * FROM T{f' ORDER BY {order}' if order else ''}", drawn=False)
