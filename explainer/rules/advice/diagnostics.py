from collections.abc import Iterator

from explainer.dialects import DB2, NEOVIEW
from explainer.ir import DataObject
from explainer.ir.actions import CollectStatistics, Fix
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule
from explainer.rules.support.statistics import collect, is_volatile_and_indexed
from explainer.wording.text import listed

_MAX_QUOTED = 3
_TINY = 100


@rule(
    "missing-statistics",
    floor=1000,
    unit="total cost",
    remedy={
        DB2: "the estimates are unreliable until RUNSTATS has run",
        NEOVIEW: "the estimates are unreliable until UPDATE STATISTICS has run",
        ANY_OTHER: "the estimates are unreliable until statistics are collected",
    },
)
def missing_statistics(analysis: Analysis, options: Options) -> Claims:
    """The database warns that statistics are missing.

    Every estimate in the plan, and so the plan itself, is then a guess. This rule reports Db2's
    EXP0020W to EXP0022W and EXP0045W, and Trafodion's warnings 6007, 6008, 6010 and 6011, as one note
    for each plan that names every object. For an index, the command names its table. An index of a tiny
    table is left out, and so is a VOLATILE table that is read only through its indexes. The floor
    applies to Db2 alone: without statistics, Trafodion's figures are defaults that say nothing of a
    table's size.

    Example: samples/advice/missing-statistics.explain
    """
    warnings = [diagnostic for diagnostic in analysis.plan.diagnostics if diagnostic.missing_statistics]
    cost = analysis.root.cost.value
    if warnings and (cost is None or cost >= options.floor or not analysis.dialect.costs_without_statistics):
        lacking: dict[DataObject, list[tuple[str, ...]]] = {}
        for item in dict.fromkeys(item for warning in warnings for item in warning.unmeasured):
            if _matters(analysis, item.object):
                lacking.setdefault(item.object, []).append(item.columns)
        names = [_lacking_name(item, groups) for item, groups in lacking.items()]
        reported = (warning for warning in warnings if any(item.object in lacking for item in warning.unmeasured))
        codes = ", ".join(dict.fromkeys(warning.code for warning in reported))
        lack = "are missing or fabricated" if any("fabricated" in item.text for item in warnings) else "are missing"
        texts = [f"statistics {lack} for {listed(names, len(names))} ({codes})"] if names else []
        texts += dict.fromkeys(f"{item.code} {_first_sentence(item.text)}" for item in warnings if not item.unmeasured)
        fixes = tuple(_fixes(analysis, lacking))
        if texts:
            yield Claim(analysis.root, _joined(texts), line=warnings[0].line, fixes=fixes, rank_fraction=1)


def _matters(analysis: Analysis, item: DataObject) -> bool:
    return not _is_of_a_tiny_table(analysis, item) and not is_volatile_and_indexed(analysis, item)


def _is_of_a_tiny_table(analysis: Analysis, item: DataObject) -> bool:
    """Whether this is an index whose table is tiny, according to the table's own statistics."""
    uses = [use for use in analysis.table_uses if any(str(scan.object) == str(item) for scan in use.scans)]
    return item.is_index and bool(uses) and all(0 < use.size < _TINY for use in uses)


def _lacking_name(item: DataObject, groups: list[tuple[str, ...]]) -> str:
    columns = ", ".join(dict.fromkeys(column for group in groups for column in group))
    return f"the index {item}" if item.is_index else f"{item} ({columns})" if all(groups) else str(item)


def _fixes(analysis: Analysis, lacking: dict[DataObject, list[tuple[str, ...]]]) -> Iterator[Fix]:
    tables = {str(access.object): access.table for access in analysis.accesses.values() if access.object.is_index}
    tables |= {
        name: facts.table
        for name, entry in analysis.catalog.indexes.items()
        if (facts := entry.index_facts) and facts.table
    }
    for item, groups in lacking.items():
        table = tables.get(str(item)) if item.is_index else item
        if table and all(groups):
            yield CollectStatistics(analysis.catalog.table(table).object.bare, tuple(groups), every_column=False)
        elif table:
            yield from collect(analysis.catalog.table(table).object)


@rule(
    "database-warning",
    remedy={
        DB2: "look the code up in Db2's message reference",
        ANY_OTHER: "look the number up in the messages guide",
    },
)
def database_warning(analysis: Analysis, options: Options) -> Claims:
    """The SQL compiler gave a warning that no other rule covers.

    This rule reports Db2's other EXP diagnostics and the warnings that Trafodion prints when it
    prepares the statement, as one note for each plan. Those that only report success, such as EXP0148W,
    are left out.

    Example: samples/advice/database-warning.exfmt
    """
    has_guideline_rule = "guideline-refused" in options.running
    warnings = [
        item
        for item in analysis.plan.diagnostics
        if item.code not in analysis.dialect.harmless_diagnostics
        if not item.missing_statistics and not (has_guideline_rule and item.refuses_guideline)
    ]
    if warnings:
        texts = list(dict.fromkeys(f"{warning.code} {warning.text}" for warning in warnings))
        yield Claim(analysis.root, _joined(texts), line=warnings[0].line)


def _joined(texts: list[str]) -> str:
    return "; ".join(texts[:_MAX_QUOTED]) + (f"; and {len(texts) - _MAX_QUOTED} more" if texts[_MAX_QUOTED:] else "")


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].rstrip(".")
