"""Work that a remote source did for one plan, and does not for the other."""

from collections import Counter
from collections.abc import Iterator

from explainer.compare.reads import parallel_fetches
from explainer.compare.shape import steady_name
from explainer.ir import Kind, Operator
from explainer.properties import Analysis
from explainer.rules.regression.versions import Versions
from explainer.sql.statement import Statement, StatementKind, read_statement
from explainer.wording.regressions import LostPushdown

# What a remote statement does, and the kind of local operator that would take it over.
_TAKEN_OVER_BY = {
    "filters": Kind.ROW_BY_ROW,
    "filters its groups": Kind.ROW_BY_ROW,
    "limits the rows": Kind.ROW_BY_ROW,
    "joins": Kind.JOIN,
    "groups": Kind.GROUP,
    "removes duplicates": Kind.SORT,
    "sorts": Kind.SORT,
    "changes the rows": Kind.WRITE,
}


def find(versions: Versions) -> Iterator[LostPushdown]:
    """Each nickname is judged alone, so that one's gain hides no other's loss."""
    old, new, same_statement = versions.old, versions.new, versions.same_statement
    before, after = ({}, {}) if versions.same_shape else (_ships(old), _ships(new))
    was_parallel, is_parallel = parallel_fetches(old), parallel_fetches(new)
    more = Counter(operator.kind for operator in new.operators) - Counter(operator.kind for operator in old.operators)
    losses: dict[tuple[str, ...], list[str]] = {}
    for name in filter(after.__contains__, before):
        # Work may also vanish because the query changed, or because only a parallel fetch's template needed it.
        still_needed = same_statement and was_parallel.get(name) == is_parallel.get(name)
        lost = [
            work
            for work, columns in _lost_work(before[name], after[name])
            # A remote ORDER BY often served only a merge join that the new plan lacks.
            if more[_TAKEN_OVER_BY[work]]
            or (still_needed and work != "sorts")
            or (columns and columns & new.statement.filtered_columns)
        ]
        if lost:
            losses.setdefault(tuple(lost), []).append(name)
    yield from (LostPushdown(names, work) for work, names in losses.items())


def _ships(analysis: Analysis) -> dict[str, list[Operator]]:
    found: dict[str, list[Operator]] = {}
    for operator in analysis.operators:
        if operator.kind is Kind.SHIP:
            for name in dict.fromkeys(map(steady_name, operator.objects)) or ["a nickname"]:
                found.setdefault(name, []).append(operator)
    return found


def _lost_work(before: list[Operator], after: list[Operator]) -> Iterator[tuple[str, set[str]]]:
    """What the remote statements no longer do. A lost filter comes with its columns."""
    nickname_counts = [max(len(ship.objects) for ship in ships) for ships in (before, after)]
    if nickname_counts[1] < nickname_counts[0]:
        yield "joins", set()
    texts = [[ship.ship.statement if ship.ship else None for ship in ships] for ships in (before, after)]
    if not all(map(all, texts)):
        return
    old, new = ([read_statement(text) for text in some] for some in texts)
    if nickname_counts[1] >= nickname_counts[0] and (columns := _lost_filters(old, new)):
        yield "filters", columns
    had, has = (Counter(work for remote in remotes for work in _other_work(remote)) for remotes in (old, new))
    lost = [work for work in had if has[work] < min(had[work], len(new))]
    # DISTINCT and a GROUP BY without aggregates are two spellings of one thing.
    gained = has - had
    respelt = {
        "removes duplicates": gained["groups"],
        "groups": gained["removes duplicates"] and not any(remote.aggregates for remote in old),
    }
    yield from ((work, set()) for work in lost if not respelt.get(work))


def _lost_filters(old: list[Statement], new: list[Statement]) -> set[str]:
    def tally(remotes: list[Statement], by_table: bool) -> Counter[tuple[str, str]]:
        return Counter(
            key
            for remote in remotes
            for key in {(table if by_table else "", name) for table, name in remote.filtered_by_table}
        )

    by_table = all(table for remote in (*old, *new) for table, _ in remote.filtered_by_table)
    # A nickname that now stands for a table of another name has lost nothing.
    by_table &= _tables(old) <= _tables(new)
    had, has = tally(old, by_table), tally(new, by_table)
    return {key[1] for key in had if has[key] < min(had[key], len(new))}


def _tables(remotes: list[Statement]) -> set[str]:
    return {table.name[-1] for remote in remotes for table in remote.tables}


def _other_work(remote: Statement) -> list[str]:
    does = {
        "groups": remote.groups,
        "removes duplicates": remote.distinct,
        "filters its groups": remote.filters_groups,
        "limits the rows": remote.first_n,
        "sorts": remote.sorts,
        "changes the rows": remote.kind is StatementKind.CHANGE,
    }
    return [work for work, done in does.items() if done]
