"""A whole catalog's needless indexes. They are found under their real names, and masked afterwards."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from explainer.advisor.catalog import is_met_by
from explainer.advisor.drops import MIN_ROWS_WRITTEN, Needless, needless_indexes
from explainer.dialects import DB2
from explainer.dialects.db2.guidelines import embeds_guideline
from explainer.ir import Catalog, DataObject
from explainer.ir.actions import CreateIndex, DropIndex, Fix, Reorganize
from explainer.ir.objects import IndexActivity, TableActivity
from explainer.workload import CheckedPlan, Workload
from explainer.workload.activity import Counters
from explainer.workload.digest import Digest
from explainer.workload.facts import KnownTables
from explainer.workload.outcome import Outcome

_DOTTED = re.compile(r"[\w$#@]+\.[\w$#@]+")
_GUIDELINE_INDEX = re.compile(r"""INDEX(?:\s*=\s*(?:'([^']*)'|"([^"]*)")|[^<>]*\bIXNAME\s*=\s*['"]+([^'"]*))""", re.I)


class Drop(NamedTuple):
    needless: Needless
    table_activity: TableActivity | None
    rows_written: float = 0  # To its table.

    @property
    def fix(self) -> DropIndex:
        entry = self.needless.entry
        assert entry.index_facts
        assert entry.index_facts.table
        return DropIndex(entry.index_facts.table, entry.object, entry.index_facts)

    @property
    def is_advised(self) -> bool:
        return bool(self.needless.wider or self.needless.idle)


def indexes_used(checked: CheckedPlan) -> set[tuple[str, str, str]]:
    """Each by its catalog, schema and name. Those that a guideline names count too, in any schema."""
    plan = checked.plan
    used = {(item.schema, item.name) for op in plan.operators.values() for item in op.objects if item.is_index}
    if plan.statement and embeds_guideline(plan.statement):
        names = ("".join(found).replace("&quot;", "").strip('"') for found in _GUIDELINE_INDEX.findall(plan.statement))
        used |= {("", spelling) for name in names for spelling in (name, name.upper())}
    return {(checked.catalog_file, *index) for index in used}


def survey(workload: Workload, outcome: Outcome) -> dict[str, list[Drop]]:
    """By the database's catalog. `outcome` must have the indexes that all the plans use."""
    used, fitting = outcome.used_indexes, {file for file, fits in outcome.catalog_fits if fits}
    files: dict[str, list[str | None]] = {}
    catalogs: dict[str, dict[KnownTables, None]] = {}
    for file, (tables, _) in workload.facts.items():
        if tables and tables.file in fitting:
            files.setdefault(tables.same_as, []).append(file)
            catalogs.setdefault(tables.same_as, {})[tables] = None
    found = {}
    for name, own in catalogs.items():
        # db2look writes the foreign keys last.
        if not any(tables.may_be_cut for tables in own):
            catalog = Catalog(entry for tables in own for entry in tables.entries)
            needed = {(schema, index) for file, schema, index in used if file in (name, "")}
            if drops := [*_drops(catalog, needed, workload, files[name])]:
                found[workload.privacy.file(name)] = _masked(drops, workload)
    return found


def _drops(
    catalog: Catalog, used: Collection[tuple[str, str]], workload: Workload, files: Sequence[str | None]
) -> Iterator[Drop]:
    tables: Iterable[Counters[TableActivity]] = dict.fromkeys(filter(None, map(workload.table_activity.get, files)))
    indexes: Iterable[Counters[IndexActivity]] = dict.fromkeys(filter(None, map(workload.index_activity.get, files)))
    bare_names = {name for _, name in used}

    def is_used(index: DataObject) -> bool:
        if not index.schema:
            return index.name in bare_names
        return (index.schema, index.name) in used or ("", index.name) in used

    def activity_of(table: DataObject, index: DataObject) -> IndexActivity | None:
        """Of several captures, the one that shows most use."""
        known = filter(None, (counters.of(table, index) for counters in indexes))
        return max(known, key=lambda item: (item.scans or 0, str(item.last_used or "")), default=None)

    for table in catalog.tables.values():
        for needless in needless_indexes(table, catalog, is_used, activity_of):
            yield Drop(needless, next(filter(None, (counters.of(table.object) for counters in tables)), None))


def _masked(drops: list[Drop], workload: Workload) -> list[Drop]:
    entries = [*dict.fromkeys(item for drop in drops for item in (drop.needless.entry, drop.needless.wider) if item)]
    masked = dict(zip(entries, workload.privacy.catalog(DB2.name, entries), strict=True))
    return [
        drop._replace(needless=own._replace(entry=masked[own.entry], wider=own.wider and masked[own.wider]))
        for drop in drops
        for own in [drop.needless]
    ]


def worth_dropping(drops: Iterable[Drop], plans: Iterable[Digest], advised: Collection[Fix]) -> list[Drop]:
    """Leave out indexes that other advice needs, and unused ones on tables with few writes. Most writes first."""
    written: dict[str, float] = {}
    wanted: dict[str, set[CreateIndex]] = {}
    named = {str(fix.by_index) for fix in advised if isinstance(fix, Reorganize)}
    named |= {str(fix.widens) for fix in advised if isinstance(fix, CreateIndex)}
    for plan in plans:
        # A note may name an index that the plan should use, and does not.
        named.update(name for note in plan.findings for name in _DOTTED.findall(f"{note.message} {note.advice}"))
        for write in plan.writes:
            written[write.table] = written.get(write.table, 0) + write.rows * plan.executions
        noted = (fix for finding in plan.findings for fix in finding.fixes if isinstance(fix, CreateIndex))
        for index in (*noted, *(index for advice in plan.advice for index in advice.existing)):
            wanted.setdefault(str(index.table), set()).add(index)
    kept = []
    for drop in drops:
        fix, counted = drop.fix, sum(drop.table_activity.writes.values()) if drop.table_activity else 0
        rows = counted or written.get(str(fix.table), 0)
        is_wanted = any(is_met_by(index, fix.definition) for index in wanted.get(str(fix.table), ()))
        if not is_wanted and str(fix.index) not in named and (drop.needless.wider or rows >= MIN_ROWS_WRITTEN):
            kept.append(drop._replace(rows_written=rows))
    return sorted(kept, key=lambda drop: -drop.rows_written)
