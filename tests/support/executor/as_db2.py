"""Writes a plan as a db2exfmt report.

Db2 shows no operator for a window. A report holds the OVER clause, and the queue and the sort that serve it, but not
the point at which rows are ranked. So it can prove a window wrong only if no stream on the way up from the window's
tables has the order and the partitioning that the clause needs.
"""

from tests.support import db2

from .generating import Abilities
from .nodes import CONSTANT, Group, Join, Move, Scan, Sort, Union, Window, column_of, outputs, spread
from .statement import Statement, aliases, names

DB2 = Abilities((3,), ("inner", "left", "right", "anti"), tuple("ABC"), merging_unions=False)
OUTER_JOINS = {"left": "LEFT", "right": "RIGHT", "anti": "LEFT (ANTI)"}
MODES = {"whole": "COMPLETE", "partial": "PARTIAL", "final": "FINAL"}


def _keys(node, keys):
    called = names(node)
    return [f"{called[column_of(key)]}({'D' if key.startswith('-') else 'A'})" for key in keys]


def _stream(node, place):
    called, (how, on) = names(node), spread(node)
    marked = node.keys if isinstance(node, Sort) else ()
    columns = _keys(node, marked) + [called[each] for each in outputs(node) if each not in map(column_of, marked)]
    return {
        "on": place,
        "columns": "".join(f"+{column}" for column in columns),
        "spread": f"+1: {called[on]}" if on and place == "MULT" else "+NONE",
        "map_id": 2 if how == "hash1" and place == "MULT" else None,
    }


def _fixed(node):
    return [f"({names(node)[column]} = {CONSTANT})" for column in node.fixed]


def _join(node, left, right, stream):
    outer, inner = (names(node)[column] for column in node.on)
    merged = {"OUTERCOL": [f"{outer}(A)"], "INNERCOL": [f"{inner}(A)"]} if node.method == "merge" else {}
    left.arguments["JN INPUT"], right.arguments["JN INPUT"] = "OUTER", "INNER"
    more = {"predicates": [f"({outer} = {inner})", *_fixed(node)], "OUTERJN": OUTER_JOINS.get(node.type)}
    return db2.Op("MSJOIN" if merged else "HSJOIN", left, right, **more, **merged, **stream)


def _build(node, place, read):
    stream = _stream(node, place)
    match node:
        case Scan():
            op = read(f"APP.{node.table}", node.source, predicates=_fixed(node), **stream)
            op.inputs[0].columns, op.inputs[0].spread = op.columns, op.spread
            return op
        case Sort():
            sort = db2.Op("SORT", _build(node.child, place, read), SORTKEY=_keys(node, node.keys), **stream)
            return db2.Op("TBSCAN", sort, **stream)
        case Join():
            return _join(node, _build(node.left, place, read), _build(node.right, place, read), stream)
        case Union():
            return db2.Op("UNION", _build(node.left, place, read), _build(node.right, place, read), **stream)
        case Move():
            below = _build(node.child, "MULT" if node.producers > 1 else "COOR", read)
            sends = {"broadcast": "BROADCAST", "round": "SCATTER"} if place == "MULT" else {}
            hashed = [names(node)[node.on]] if node.on else None
            merge = _keys(node, node.merge) or None
            return db2.tq(below, send=sends.get(node.how, "DIRECTED"), merge=merge, PARTCOLS=hashed, **stream)
        case Window() | Group(step="omitted"):
            return _build(node.child, place, read)
    keys, mode = [names(node.child)[key] for key in node.keys], "HASHED " * (node.method == "hash") + MODES[node.step]
    return db2.group(_build(node.child, place, read), *keys, mode=mode, rows=None if keys else 1, **stream)


def as_db2(query, top="COOR", remote=False):
    plan = _build(query.child, top, db2.ship if remote else db2.scan)
    original, optimized = Statement("APP", aliases(query)).text(query), Statement("APP").text(query)
    return db2.report(plan, original, optimized=optimized, drawn=False)
