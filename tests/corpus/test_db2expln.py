"""Real db2expln output, read where it lies."""

import re

import pytest

from explainer.read import read
from tests.support.helpers import failures, plan_of, structure
from tests.support.mangle import HARMLESS, WITHOUT_COLUMNS


@pytest.fixture(scope="module")
def texts(corpus):
    found = [path.read_text() for path in sorted((corpus / "db2expln").iterdir())]
    assert len(found) >= 10
    return found


def outline(plan):
    return [(visit.depth, visit.operator.name, visit.operator.objects) for visit in plan.walk()]


def test_each_reads_without_doubt_or_alarm(texts):
    assert [(plan_of(text).caveats, failures(text)) for text in texts] == [((), [])] * len(texts)


def test_the_tree_from_the_steps_agrees_with_the_drawing(texts):
    drawn = [text for text in texts if "Optimizer Plan:" in text]
    assert drawn
    for text in drawn:
        steps, drawing = text.split("Optimizer Plan:")
        plan = plan_of(text)
        assert outline(plan_of(steps)) == outline(plan)
        ids = {int(id) for id in re.findall(r"\( ?(\d+)\)", drawing)}
        assert all(plan.operators[id].name.strip("^") in drawing and plan.operators[id].cost.value for id in ids)


def test_every_cut_is_refused_or_whole(texts):
    for text in texts:
        lines, whole = text.splitlines(keepends=True), outline(plan_of(text))
        for cut in range(1, len(lines)):
            for piece in (lines[:cut], lines[cut:]):
                plans, errors, _ = read("".join(piece))
                assert [outline(plan) for plan in plans] == [whole] or (errors and not plans)


def test_pastes_read_like_the_clean_text(texts):
    for text in texts:
        for name, change in (HARMLESS | WITHOUT_COLUMNS).items():
            assert structure(plan_of(change(text))) == structure(plan_of(text)), name
