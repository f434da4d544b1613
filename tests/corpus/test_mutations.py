"""Real plans with one line changed give the same tree, a note or a refusal."""

import random

import pytest

from explainer.read import read
from tests.support.helpers import FULL, structure
from tests.support.mangle import WITHOUT_COLUMNS

MUTATIONS = {
    "drop": lambda first, second, _: [second],
    "duplicate": lambda first, second, _: [first, first, second],
    "swap": lambda first, second, _: [second, first],
    "truncate": lambda first, second, chance: [first[: chance.randrange(len(first))], second],
    "join": lambda first, second, _: [f"{first} {second}"],
}
TRIALS = 40 if FULL else 8


def tree(plan):
    """Db2's objects are nodes of its tree. Neoview's are fields, whose loss the text does not show."""
    return {id: (op.input_ids, plan.dialect == "db2" and len(op.objects)) for id, op in plan.operators.items()}


@pytest.fixture(scope="module")
def texts(corpus):
    """The lines of single plans, each with the span in which its operators stand."""
    found = []
    for path in sorted([*corpus.glob("db2/*"), *corpus.glob("neoview/*")]):
        lines = path.read_text(errors="replace").split("\n")
        by_form = {plan.form: plan for plan in read("\n".join(lines)).plans if len(plan.operators) > 2}
        for plan in by_form.values():
            numbers = [operator.line for operator in plan.operators.values()]
            whole = plan.dialect == "db2"
            part = lines if whole else lines[max(min(numbers) - 5, 0) : max(numbers) + 12]
            part = [line for line in part if line.strip()]
            reading = read("\n".join(part))
            if reading.plans and not reading.errors:
                found.append((path.name, part, reading.plans))
                if whole and "Plan Details:" in part:
                    cut = part.index("Plan Details:")
                    graph = next(index for index, line in enumerate(part) if line.strip() == "RETURN")
                    found.extend(
                        (path.name, half, read("\n".join(half)).plans) for half in (part[graph:cut], part[cut:])
                    )
    assert len(found) > 30
    return found


@pytest.mark.parametrize("how", MUTATIONS)
def test_a_mutated_plan_is_never_misread_in_silence(texts, how):
    chance = random.Random(how)
    wrong = []
    for name, lines, clean in texts:
        for index in chance.sample(range(len(lines) - 1), min(TRIALS, len(lines) - 1)):
            changed = MUTATIONS[how](lines[index], lines[index + 1], chance)
            plans, errors, _ = read("\n".join([*lines[:index], *changed, *lines[index + 2 :]]))
            assert not any(error.message.endswith("Error)") for error in errors), (name, index)
            if not errors and [*map(tree, plans)] != [*map(tree, clean)] and not any(plan.caveats for plan in plans):
                wrong.append((name, index, changed))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("how", WITHOUT_COLUMNS)
def test_every_real_graph_is_read_without_its_columns(texts, how):
    for name, lines, clean in texts:
        plans, errors, _ = read(WITHOUT_COLUMNS[how]("\n".join(lines)))
        assert (errors, [*map(structure, plans)]) == ([], [*map(structure, clean)]), name
