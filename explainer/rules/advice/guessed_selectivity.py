from math import prod

from explainer.advisor.predicates import starts_with_wildcard
from explainer.dialects import DB2
from explainer.ir import Predicate
from explainer.properties import Analysis
from explainer.properties.accesses import Access
from explainer.rules.advice.missing_index import INDEX_RULES
from explainer.rules.rule import Claim, Claims, Options, reaches, rule
from explainer.rules.support.index_notes import diagnoses_by_read, with_advice
from explainer.rules.support.reads import SELECTIVE
from explainer.sql import code_only
from explainer.sql.expressions import Column, Comparison, Parameter, conjuncts, is_constant, subexpressions
from explainer.wording.conditions import predicate_text
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number

_RANGES = ("<", "<=", ">", ">=", "BETWEEN", "LIKE")
_FEW_ROWS = 1000
_REMEDY = "let Db2 see the values: end the statement with /* <OPTGUIDELINES><REOPT VALUE='ONCE'/></OPTGUIDELINES> */"


@rule(
    "guessed-selectivity",
    floor=1_000_000,
    dialects={DB2},
    remedy=_REMEDY,
    supersedes=INDEX_RULES,
)
def guessed_selectivity(analysis: Analysis, options: Options) -> Claims:
    """A large table is filtered by a range or a LIKE on a parameter, without REOPT.

    The optimizer does not know the value, so it takes a default for the share of the rows that
    match. There is no note where the other predicates leave few rows anyway, or call for an index
    whatever the value is, or where the statement gives a SELECTIVITY.

    Example: samples/advice/guessed-selectivity.exfmt
    """
    if analysis.plan.reoptimized is not False:
        return
    noted: set[str] = set()
    for access in analysis.accesses.values():
        operator, table = access.operator, access.table or access.object
        partitions = (analysis.is_per_partition(operator) and analysis.partition_count) or 1
        rows = (access.object_rows or 0) * partitions
        if rows < options.floor or str(table) in noted or analysis.work[operator.id].stops_early:
            continue
        guesses = [item for item in (*access.keys, *access.filters) if _is_guess(item)]
        kept = analysis.in_all(operator, operator.rows.value) or 0
        guessed = prod(item.filter_factor or 1 for item in guesses)
        if guesses and reaches(kept, _FEW_ROWS * guessed) and not _wants_index_anyway(analysis, access, guessed):
            noted.add(str(table))
            texts = listed([predicate_text(analysis, operator, item) for item in guesses])
            message = (
                f"{named(operator)} is estimated to return {long_number(kept)} rows from the {long_number(rows)} "
                f"of {table}, which is a guess: the optimizer did not see the value in {texts}"
            )
            claim = Claim(operator, message, rank_share=analysis.costs.subtree_fractions.get(operator.id))
            if (diagnosis := diagnoses_by_read(analysis).get(operator.id)) and diagnosis.advice.pays:
                claim = with_advice(analysis, claim, diagnosis, f"{_REMEDY}; and if the guess is near, index the range")
            yield claim


def _wants_index_anyway(analysis: Analysis, access: Access, guessed: float) -> bool:
    """Whether a table scan is selective even if the guessed predicates keep every row."""
    if not access.is_whole or access.object.is_index or access.fraction_kept is None:
        return False
    return access.fraction_kept < SELECTIVE * guessed and access.operator.id in diagnoses_by_read(analysis)


def _is_guess(predicate: Predicate) -> bool:
    if "SELECTIVITY" in code_only(predicate.text):
        return False
    if predicate.masks_literals or ("?" not in predicate.text and ":" not in predicate.text):
        return False
    for part in conjuncts(predicate.expression):
        if isinstance(part, Comparison) and part.operator in _RANGES and not starts_with_wildcard(part):
            sides = (part.left, *part.right)
            values = (item for side in sides if is_constant(side) for item in subexpressions(side))
            if any(isinstance(side, Column) for side in sides) and any(isinstance(item, Parameter) for item in values):
                return True
    return False
