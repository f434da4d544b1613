from collections.abc import Iterator

from explainer.dialects import DB2, NEOVIEW
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Options, rule

_MOST_QUOTED = 3


@rule(
    "missing-statistics",
    floor=1000,
    unit="total cost",
    remedy={
        DB2: "run RUNSTATS on the objects named; until then every estimate is doubtful",
        NEOVIEW: "run UPDATE STATISTICS on the columns named; until then every estimate is doubtful",
    },
)
def missing_statistics(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """The database warns that statistics are missing.

    Every estimate in the plan, and so the plan itself, is then a guess. This passes on Db2's
    EXP0020W, EXP0021W and EXP0022W, and Trafodion's warnings 6007, 6008, 6010 and 6011, as one note
    for each plan. The floor applies to Db2 alone: without statistics, Trafodion's figures are
    defaults that say nothing of a table's size.

    Example: samples/advice/missing-statistics.explain
    """
    warnings = [diagnostic for diagnostic in analysis.plan.diagnostics if diagnostic.missing_statistics]
    cost = analysis.root.cost.value
    if warnings and (cost is None or cost >= options.floor or not analysis.dialect.costs_without_statistics):
        texts = list(dict.fromkeys(f"{warning.code} {_first_sentence(warning.text)}" for warning in warnings))
        yield Claim(analysis.root, _joined(texts), line=warnings[0].line)


@rule(
    "database-warning",
    remedy={DB2: "look the code up in Db2's message reference", NEOVIEW: "look the number up in the messages guide"},
)
def database_warning(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """The database's compiler has something else to say about the statement.

    This passes on Db2's other EXP diagnostics and the warnings that Trafodion prints when it
    prepares the statement, as one note for each plan.

    Example: samples/advice/database-warning.exfmt
    """
    warnings = [diagnostic for diagnostic in analysis.plan.diagnostics if not diagnostic.missing_statistics]
    if warnings:
        texts = list(dict.fromkeys(f"{warning.code} {warning.text}" for warning in warnings))
        yield Claim(analysis.root, _joined(texts), line=warnings[0].line)


def _joined(texts: list[str]) -> str:
    return "; ".join(texts[:_MOST_QUOTED]) + (f"; and {len(texts) - _MOST_QUOTED} more" if texts[_MOST_QUOTED:] else "")


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].rstrip(".")
