"""Which group-bys add the subtotals of a ROLLUP, CUBE or GROUPING SETS, where only the statement shows it."""

from collections.abc import Mapping

from explainer.dialects.vocabulary import Dialect, Fault, OutputOrder, RequiredDistribution, Semantics
from explainer.ir import Kind
from explainer.properties.structure import Structure
from explainer.sql.statement import read_statement


def with_subtotals(structure: Structure, dialect: Dialect, semantics: Mapping[int, Semantics]) -> dict[int, Semantics]:
    """The new semantics of those that may. `may_add_subtotals` stays set where the text leaves it open."""
    candidates = [operator for operator in structure.operators if semantics[operator.id].may_add_subtotals]
    if not candidates:
        return {}
    statement = read_statement(structure.plan.statement)
    asked = max(statement.subtotal_clauses, read_statement(structure.plan.rewritten_statement).subtotal_clauses)
    if asked <= sum(item.adds_subtotals for item in semantics.values()):
        return {}
    is_certain = False
    if Fault.GRAND_TOTAL_SPLIT in dialect.levels:  # One operator finishes the rollup, above a partial step.
        groups = [operator.id for operator in structure.operators if operator.kind is Kind.GROUP]
        candidates = [
            top for top in candidates if any(id != top.id and structure.is_under(id, top.id) for id in groups)
        ]
        is_certain = bool(candidates) and candidates[0].id == groups[0] and statement.ends_in_subtotals
        candidates = candidates[:1] if is_certain else candidates
    return {operator.id: _adding(semantics[operator.id], is_certain) for operator in candidates}


def _adding(semantics: Semantics, is_certain: bool) -> Semantics:
    semantics = semantics._replace(adds_subtotals=True, output_order=OutputOrder.UNKNOWN)
    if not is_certain:
        return semantics
    return semantics._replace(
        what="rollup", required_distribution=RequiredDistribution.ALL_ROWS, may_add_subtotals=False
    )
