"""The test of wholeness that every form shares."""

from explainer.errors import ReadError
from explainer.ir import Kind, Plan


def require_one_plan(plan: Plan) -> None:
    """Every input must have its operator, and every operator must be reached from a root."""
    for operator in plan.operators.values():
        for id in operator.input_ids:
            if id not in plan.operators:
                raise ReadError(
                    f"incomplete plan: {operator.name} {operator.id} reads operator {id}, which is missing; "
                    "the text is cut or wrapped, or rows were left out",
                    operator.line,
                )
    top = plan.operators[plan.root]
    if top.kind is not Kind.ROOT:
        raise ReadError(f"incomplete plan: it has no root above {top.name} {top.id}", top.line)
    reached = {visit.operator.id for visit in plan.walk()}
    for operator in plan.operators.values():
        if operator.id not in reached:
            raise ReadError(f"incomplete plan: {operator.name} {operator.id} has no parent", operator.line)
