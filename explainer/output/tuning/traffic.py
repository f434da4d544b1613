"""Where rows travel between partitions: as a short table, and in the words that the page's map shares."""

from collections.abc import Iterator, Sequence

from explainer.advisor.traffic import Link, TablePlace, Traffic
from explainer.ascii import wrap
from explainer.wording.text import counted, short_number
from explainer.workload.tuned import Tuning

_MAX_JOINS_LISTED = 6


def shipped(rows: float) -> str:
    return short_number(max(1, round(rows))) if rows else "none"


def totals(links: Sequence[Link]) -> tuple[float, float]:
    """The rows shipped now, and with the advice."""
    return sum(link.rows_now for link in links), sum(link.rows_then for link in links)


def is_changed(traffic: Traffic) -> bool:
    """Whether the advice moves or replicates anything."""
    return any(table.now != table.then for table in traffic.tables) or any(
        link.rows_now != link.rows_then for link in traffic.links
    )


def by_rows_shipped(links: Sequence[Link]) -> list[Link]:
    """By the larger of the rows shipped now and with the advice, so that a join that gets worse is listed too."""
    return sorted(links, key=lambda link: -max(link.rows_now, link.rows_then))


def link_name(link: Link, schema: str = "") -> str:
    """`SALES (CUST_ID) with CUSTOMER (ID)`, or `SALES (ID), for a GROUP BY or a self-join`, without `schema`."""
    tables = [table.removeprefix(schema) for table in link.tables]
    one, other = (
        f"{table} ({columns})" if columns else table for table, columns in zip(tables, link.columns, strict=True)
    )
    return f"{one}, for a GROUP BY or a self-join" if one == other else f"{one} with {other}"


def place_name(place: TablePlace) -> str:
    """Empty where nothing is known."""
    key = "one partition" if place.is_single else f"hash ({', '.join(place.key)})" if place.key else ""
    return ", ".join(filter(None, [key, "replicated" if place.has_replica else ""]))


def traffic_lines(tuning: Tuning, width: int) -> list[str]:
    """For each database, the joins that ship most. Empty where nothing is shipped."""
    lines: list[str] = []
    for database, traffic in tuning.traffic.items():
        if any(totals(traffic.links)):
            where = f" in {tuning.databases[database]}" if len(tuning.databases) > 1 else ""
            lines += [""] if lines else []
            lines += wrap(f"Rows shipped between partitions{where}, over all executions:", width=width)
            lines += _table(traffic, width)
    return lines


def _table(traffic: Traffic, width: int) -> Iterator[str]:
    links = [link for link in by_rows_shipped(traffic.links) if link.rows_now or link.rows_then]
    rows = [(link_name(link), [link]) for link in links]
    if len(links) > _MAX_JOINS_LISTED + 1:
        rows[_MAX_JOINS_LISTED:] = [(counted(len(links) - _MAX_JOINS_LISTED, "other join"), links[_MAX_JOINS_LISTED:])]
    if len(links) > 1:
        rows.append(("in all", links))
    has_advice = is_changed(traffic)

    def figures(now: str, then: str) -> str:
        return f"  {now:>6}  {then:>11}  " if has_advice else f"  {now:>6}  "

    yield f"{figures('NOW', 'WITH ADVICE')}TABLES (JOIN COLUMNS)"
    for name, own in rows:
        lead = figures(*map(shipped, totals(own)))
        yield from wrap(name, lead, " " * (len(lead) + 2), width)
