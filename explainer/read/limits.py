"""What every input and every plan must meet. The bounds are far above real use, and bound time and memory."""

from explainer.errors import ReadError
from explainer.ir import Kind, Plan

MAX_INPUT_BYTES = 128 * 2**20
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 1_000_000
MAX_OPERATORS = 50_000


def require_input_size(size: int) -> None:
    if size > MAX_INPUT_BYTES:
        raise ReadError(f"the input is over the limit of {MAX_INPUT_BYTES // 2**20} MiB; split it")


def require_line_count(count: int) -> None:
    if count > MAX_LINES:
        raise ReadError(f"the input is over the limit of {MAX_LINES:,} lines; split it")


def without_long_lines(text: str, lines_before: int) -> tuple[str, list[ReadError]]:
    """Each line that is too long is refused and left empty, so that the plans around it are still read."""
    lines = text.split("\n") if len(text) > MAX_LINE_LENGTH else []
    long = [index for index, line in enumerate(lines) if len(line) > MAX_LINE_LENGTH]
    for index in long:
        lines[index] = ""
    message = f"this line is over the limit of {MAX_LINE_LENGTH:,} characters, and is not read"
    return "\n".join(lines) if long else text, [ReadError(message, lines_before + index + 1) for index in long]


def require_operator_count(count: int, line: int) -> None:
    if count > MAX_OPERATORS:
        raise ReadError(f"this plan has {count:,} operators, over the limit of {MAX_OPERATORS:,}", line)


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
