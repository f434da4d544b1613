"""The optimizer cut its search short, refused a guideline, or could not use a vector index."""

import re

from explainer.dialects import DB2
from explainer.ir.actions import Knob, Set
from explainer.properties import Analysis
from explainer.properties.row_limits import tests_row_numbers
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.reads import large_reads, read_figures
from explainer.sql import code_only
from explainer.wording.operators import named
from explainer.wording.text import listed

_SUBOPTIMAL, _HEAP_RAN_OUT = 437, 1
_CUT_SHORT = {_HEAP_RAN_OUT: "the statement heap ran out", 2: "the statement is too complex"}
_FULL_SEARCH_LEVEL = 3
_MANY_JOINS = 6
_DEFAULT_HEAP_PAGES = 8192
_DOES_NOT_FIT = {"EXP0009W", "EXP0012W", "EXP0035W"}  # Valid syntax, but the wrong table, index or method.
_APPROXIMATE_BY_PARAMETER = r"(?i)\bFETCH\s+APPROX\s+(?:FIRST|NEXT)\s*(?:CAST\s*\(\s*)?[?:]"


def _heap_pages(analysis: Analysis) -> int:
    shown = dict(analysis.root.fields).get("STMTHEAP", "").strip()
    return max(int(shown) if shown.isdecimal() and len(shown) < 10 else 0, _DEFAULT_HEAP_PAGES)


@rule("optimizer-cut-short", floor=10_000, unit="total cost", dialects={DB2}, remedy="raise the statement heap")
def optimizer_cut_short(analysis: Analysis, options: Options) -> Claims:
    """The optimizer cut short its search for the best join order.

    Either Db2 reported SQL0437W with reason 1 or 2, or the optimization level is below 3 and
    the plan has six joins or more.

    Example: samples/advice/optimizer-cut-short.exfmt
    """
    if not reaches(analysis.root.cost.value, options.floor):
        return
    warning, level = analysis.plan.compile_warning, analysis.plan.optimization_level
    joins = sum(operator.join is not None for operator in analysis.operators)
    if warning and warning.code == _SUBOPTIMAL and warning.reason in _CUT_SHORT:
        message = (
            f"the optimizer cut short its search for a join order, because {_CUT_SHORT[warning.reason]} "
            f"(SQL0437W, reason {warning.reason})"
        )
        if warning.reason == _HEAP_RAN_OUT:
            yield Claim(
                analysis.root, message, fixes=(Set(Knob.STATEMENT_HEAP, 2 * _heap_pages(analysis)),), rank_fraction=1
            )
        else:
            remedy = "simplify the statement, or compile it at a lower optimization level; more memory would not help"
            yield Claim(analysis.root, message, remedy=remedy, rank_fraction=1)
    elif level is not None and level < _FULL_SEARCH_LEVEL and joins >= _MANY_JOINS:
        message = (
            f"at optimization level {level}, the optimizer tried only a few of the possible orders for "
            f"these {joins} joins"
        )
        fixes = (Set(Knob.OPTIMIZATION_LEVEL, 5),)
        yield Claim(analysis.root, message, remedy="raise the optimization level", fixes=fixes, rank_fraction=1)


@rule(
    "guideline-refused",
    dialects={DB2},
    remedy="check the guideline's tables and indexes against the optimized statement, and that the optimization "
    "level and the tables' organization allow its methods",
)
def guideline_refused(analysis: Analysis, options: Options) -> Claims:
    """Db2 did not follow an optimization guideline.

    The statement still runs, with a plan of the optimizer's own choice. The signs are EXP0035W and the
    other diagnostics about profiles, SQL0437W with reason 13, the argument `OPROFERR`, and an
    optimization profile that is in effect (`OPT_PROF`) with no matching statement profile (`STMTPROF`).

    Example: samples/advice/guideline-refused.exfmt
    """
    plan = analysis.plan
    refusals = [item for item in plan.diagnostics if item.refuses_guideline]
    signs = list(dict.fromkeys(f"{item.code} {item.text}".rstrip(". ") for item in refusals))
    if (warning := plan.compile_warning) and warning.refuses_guideline:
        signs.append(f"SQL{warning.code:04}W with reason {warning.reason}")
    if plan.profile.has_error:
        signs.append("the argument OPROFERR reports an error")
    if signs:
        line = refusals[0].line if refusals else None
        codes = sorted({item.code for item in refusals if "character number" in item.text} - _DOES_NOT_FIT)
        correction = f"correct the guideline at the position given in {listed(codes)}" if codes else None
        message = f"Db2 did not follow the guideline: {listed(signs)}"
        yield Claim(analysis.root, message, remedy=correction, line=line, rank_fraction=1)
    elif plan.profile.in_effect and not plan.profile.matched:
        message = "an optimization profile is in effect, but none of its statement keys matched this statement"
        remedy = (
            "if one of them should match, copy its STMTKEY from EXPLAIN_STATEMENT.STATEMENT_TEXT, and check its SCHEMA"
        )
        yield Claim(analysis.root, message, remedy=remedy, rank_fraction=1)


@rule(
    "vector-limit-parameter",
    floor=10_000,
    dialects={DB2},
    remedy="write the row limit as a literal, so that Db2 can use a vector index; create one if the column has none",
)
def vector_limit_parameter(analysis: Analysis, options: Options) -> Claims:
    """A search for the nearest vectors reads every row, because its row limit is a parameter.

    Db2 uses a vector index for `FETCH APPROX FIRST 10 ROWS`, but not for `FETCH APPROX FIRST ? ROWS`.

    Example: samples/advice/vector-limit-parameter.exfmt
    """
    statement = analysis.plan.statement or ""
    if "APPROX" not in statement.upper() or not re.search(_APPROXIMATE_BY_PARAMETER, code_only(statement)):
        return
    # A masked literal looks like a parameter marker, but only a real marker needs a FILTER to count the rows.
    counts_rows = any(tests_row_numbers(analysis, operator) for operator in analysis.operators)
    if not counts_rows or any(access.finds_nearest for access in analysis.accesses.values()):
        return
    reads = large_reads(analysis, options.floor)
    if access := max(reads, key=lambda item: analysis.cost_fractions.get(item.operator.id, 0), default=None):
        message = (
            f"{named(access.operator)} reads {read_figures(analysis, access, with_kept=False)} to find the nearest "
            "vectors, since FETCH APPROX cannot use a vector index when its row limit is a parameter"
        )
        yield Claim(access.operator, message, cost_fraction=analysis.cost_fractions.get(access.operator.id))
