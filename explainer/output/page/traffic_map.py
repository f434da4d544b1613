"""The layout of the map of data movement between partitions.

The tables stand in one column, so that no name covers another however many there are. The joins of two tables are one
arc on each side of it: on the left as they are now, on the right with the advice. Heights and thicknesses are in
pixels. An arc's reach is in hundredths of its side, whose width the screen decides.
"""

from collections.abc import Sequence
from typing import NamedTuple

from explainer.advisor.traffic import Link, MappedTable, Traffic
from explainer.output.tuning.traffic import by_rows_shipped, is_changed, shipped, totals
from explainer.workload.tuned import Tuning

_MAX_ARCS = 80
_MIN_THICKNESS, _MAX_THICKNESS, _MAX_TOTAL_THICKNESS = 1.5, 26, 110
_MINOR_FRACTION = 0.005  # Of the thickest arc. Many such hairlines in full colour would hide the arcs that matter.
_MIN_ROW_HEIGHT, _LINE_HEIGHT, _ROW_MARGIN, _GAP, _LOOP_OPENING = 48, 17, 10, 1, 8
_LOOP_REACH, _MIN_REACH, _MAX_REACH = 14, 28, 84
_MAX_FIGURES, _FIGURE_HEIGHT = 8, 20


class Pair(NamedTuple):
    """All the joins of two tables."""

    upper: int  # Positions in `TrafficMap.tables`.
    lower: int
    rows_now: float
    rows_then: float


class Arc(NamedTuple):
    pair: int
    path: str
    thickness: float
    kind: str  # "ships", "minor", "local", or "worse" where the advice makes it ship more.
    x: float  # Of its apex, where the figure stands.
    y: float
    figure: str  # Empty where there is no room.


class TrafficMap(NamedTuple):
    database: str  # Empty where there is only one.
    schema: str  # With its dot, if all the tables share it. The map then leaves it out.
    tables: list[MappedTable]
    heights: list[int]  # Of each table's row.
    pairs: list[Pair]  # Those that are drawn.
    pairs_left_out: int
    links: list[tuple[Link, int | None]]  # Each with its pair, if that is drawn.
    now: list[Arc]
    then: list[Arc]  # Empty where the advice changes nothing.
    rows_now: float
    rows_then: float

    def positions(self, link: Link) -> list[int]:
        """Of those of its tables that are drawn."""
        return [at for at, table in enumerate(self.tables) if table.name in link.tables]


def traffic_maps(tuning: Tuning) -> list[TrafficMap]:
    return [
        _map(traffic, tuning.databases[database] if len(tuning.databases) > 1 else "")
        for database, traffic in tuning.traffic.items()
        if traffic.links
    ]


def _map(traffic: Traffic, database: str) -> TrafficMap:
    by_tables: dict[frozenset[str], list[Link]] = {}
    for link in traffic.links:
        by_tables.setdefault(frozenset(link.tables), []).append(link)
    ranked = sorted(by_tables, key=lambda names: -max(totals(by_tables[names])))[:_MAX_ARCS]
    ranks = {names: at for at, names in enumerate(ranked)}
    tables = _in_order(traffic.tables, ranked)
    positions = {table.name: at for at, table in enumerate(tables)}
    pairs = [
        Pair(min(positions[name] for name in names), max(positions[name] for name in names), *totals(by_tables[names]))
        for names in ranked
    ]
    heights, ports = _ports(tables, pairs)
    schema = "".join(tables[0].name.partition(".")[:2])
    return TrafficMap(
        database,
        schema if schema.endswith(".") and all(table.name.startswith(schema) for table in traffic.tables) else "",
        tables,
        heights,
        pairs,
        len(by_tables) - len(pairs),
        [(link, ranks.get(frozenset(link.tables))) for link in by_rows_shipped(traffic.links)],
        _arcs(pairs, ports, is_advised=False),
        _arcs(pairs, ports, is_advised=True) if is_changed(traffic) else [],
        *totals(traffic.links),
    )


def _in_order(tables: Sequence[MappedTable], ranked: Sequence[frozenset[str]]) -> list[MappedTable]:
    """By the thickest arc of each, so that the thick arcs are short and on the first screen."""
    first = {name: at for at, names in reversed([*enumerate(ranked)]) for name in names}
    shown = [table for table in tables if table.name in first or table.now != table.then]
    return sorted(shown, key=lambda table: first.get(table.name, len(ranked)))


def _rows_per_pixel(pairs: Sequence[Pair]) -> float:
    """The one scale of both sides. Where many arcs are thick, it narrows them so that they can be told apart."""
    rows = [max(pair.rows_now, pair.rows_then) for pair in pairs]
    return max(max(rows) / _MAX_THICKNESS, sum(rows) / _MAX_TOTAL_THICKNESS) or 1


def _ports(tables: Sequence[MappedTable], pairs: Sequence[Pair]) -> tuple[list[int], list[list[float]]]:
    """The height of each table's row, and the two heights at which each arc meets its tables.

    At a table, the arcs that go up come first and those that go down last, in the order in which they do not cross.
    """
    scale = _rows_per_pixel(pairs)
    room = [max(_MIN_THICKNESS, pair.rows_now / scale, pair.rows_then / scale) + _GAP for pair in pairs]
    meeting: list[list[tuple[int, int, int]]] = [[] for _ in tables]
    for at, (upper, lower, *_) in enumerate(pairs):
        if upper == lower:
            meeting[upper] += [(1, 0, at)] * 2
            room[at] += _LOOP_OPENING
        else:
            meeting[lower].append((0, -upper, at))
            meeting[upper].append((2, -lower, at))
    heights, top = list[int](), 0
    ports: list[list[float]] = [[] for _ in pairs]
    for table, own in zip(tables, meeting, strict=True):
        needed = sum(room[at] for *_, at in own)
        least = _MIN_ROW_HEIGHT if table.now.key == table.then.key else _MIN_ROW_HEIGHT + _LINE_HEIGHT
        heights.append(max(least, round(needed) + 2 * _ROW_MARGIN))
        spare = (heights[-1] - 2 * _ROW_MARGIN - needed) / max(1, len(own))
        y = float(top + _ROW_MARGIN)
        for *_, at in sorted(own):
            ports[at].append(y + (room[at] + spare) / 2)
            y += room[at] + spare
        top += heights[-1]
    return heights, ports


def _arcs(pairs: Sequence[Pair], ports: Sequence[list[float]], is_advised: bool) -> list[Arc]:
    """The thickest last, so that it lies on top."""
    rows = [pair.rows_then if is_advised else pair.rows_now for pair in pairs]
    scale, most = _rows_per_pixel(pairs), max(pairs[0].rows_now, pairs[0].rows_then)
    longest, edge = max(3 * _MIN_ROW_HEIGHT, *(bottom - top for top, bottom in ports)), 0 if is_advised else 100
    arcs, figures_at = list[Arc](), list[float]()
    for at in sorted(range(len(pairs)), key=lambda at: -rows[at]):
        pair, (top, bottom) = pairs[at], ports[at]
        # A longer arc goes round a shorter one.
        reach = _MIN_REACH + (_MAX_REACH - _MIN_REACH) * ((bottom - top) / longest) ** 0.7
        reach = _LOOP_REACH if pair.upper == pair.lower else reach
        path = f"M{edge} {top:.1f}A{reach:.1f} {(bottom - top) / 2:.2f} 0 0 {int(is_advised)} {edge} {bottom:.1f}"
        if not rows[at] or rows[at] < most * _MINOR_FRACTION:
            kind, thickness = "minor" if rows[at] else "local", 1.0
        else:
            kind, thickness = "worse" if rows[at] > pair.rows_now else "ships", max(_MIN_THICKNESS, rows[at] / scale)
        y = (top + bottom) / 2
        has_room = len(figures_at) < _MAX_FIGURES and all(abs(y - other) >= _FIGURE_HEIGHT for other in figures_at)
        figure = shipped(rows[at]) if has_room and kind in ("ships", "worse") else ""
        figures_at += [y] if figure else []
        arcs.append(Arc(at, path, round(thickness, 1), kind, round(abs(edge - reach), 1), round(y, 1), figure))
    return arcs[::-1]
