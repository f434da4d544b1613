"""show --focus."""

import re

import pytest

import explainer
from tests.support import db2, neoview
from tests.support.helpers import ROOT, plan_of, sample
from tests.support.large import nested_temps


def tree(text):
    return re.search(r"^ *ID  OPERATOR.*?\n\n", explainer.render(text, focus=True), re.S | re.M)[0]


def accounted_for(text):
    lines = tree(text).splitlines()[1:]
    drawn = {match[1] for line in lines if (match := re.match(r" {0,3}(\d+)  ", line))}
    return len(drawn) + sum(int(count) for count in re.findall(r"\.\.\. (\d+) operators", "\n".join(lines)))


def deep_join(costly):
    plan = db2.scan("APP.T0")
    for number in range(1, 150):
        scan = db2.scan(f"APP.T{number}", f"Q{number + 1}", cost=1e7 if number == costly else 1)
        plan = db2.join(plan, scan, equal=f"(Q1.K = Q{number + 1}.K)")
    return db2.details(plan)


@pytest.mark.parametrize("costly", [1, 70, 149])
def test_hundreds_of_operators_fit_a_screen(costly):
    text = deep_join(costly)
    assert len(tree(text).splitlines()) < 20
    assert re.search(rf"TBSCAN  APP.T{costly} .* 100%", tree(text))
    assert accounted_for(text) == 300


@pytest.mark.parametrize("path", sorted((ROOT / "samples").glob("*/*.ex*")), ids=lambda path: path.name)
def test_every_finding_is_drawn_and_every_operator_is_accounted_for(path):
    for plan in explainer.parse(path.read_text()):
        assert accounted_for(plan) == len(plan.operators)
        assert all(re.search(rf"^ *{finding.operator}  ", tree(plan), re.M) for finding in explainer.check(plan))


@pytest.mark.parametrize("text", [nested_temps(6), sample("db2-recursive.graph.exfmt")], ids=["shared", "recursive"])
def test_a_shared_operator_counts_once(text):
    assert accounted_for(text) == len(plan_of(text).operators)


def test_it_is_for_the_tree_alone(cli):
    assert cli("--focus", "show", "samples/db2-join.exfmt").status == 0
    assert "--focus is for the tree" in cli("--focus", "--format", "json", "samples/db2-join.exfmt").err


def test_without_costs_or_findings_nothing_is_left_out():
    text = neoview.table(neoview.root(neoview.join(neoview.scan("T", cost=0), neoview.scan("U", cost=0), cost=0)))
    assert explainer.render(text, focus=True) == explainer.render(text)


def test_the_leg_that_the_first_sentence_names_is_drawn():
    legs = (db2.scan(f"APP.T{number}", cost=10) for number in range(200))
    assert "TBSCAN  APP.T0" in tree(db2.details(db2.Op("UNION", *legs, cost=50)))
