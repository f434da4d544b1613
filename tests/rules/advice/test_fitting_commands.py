"""A command fits the predicate and the table that it is offered for."""

import subprocess
import sys
from pathlib import Path

import pytest

FAULTS = Path(__file__).parents[2] / "faults" / "advice"
FILTER = "(Q1.CUSTOMER_REF = 'X17')"


@pytest.fixture
def advice(tmp_path):
    def check(name, *edits):
        text = (FAULTS / f"{name}.exfmt").read_text()
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (path := tmp_path / "plan.exfmt").write_text(text)
        run = subprocess.run(
            [sys.executable, "-m", "explainer", "check", path], capture_output=True, text=True, check=True
        )
        return " ".join(run.stdout.split())

    return check


@pytest.mark.parametrize(
    ("predicate", "is_text"),
    [
        ("(Q1.ID = 17)", False),
        ("(APP.MYF(Q1.ID) = 17)", False),
        ("(Q1.D > '2026-01-01')", False),
        ("(Q1.N > 'M')", True),
    ],
)
def test_a_collating_sequence_is_offered_only_for_text(advice, predicate, is_text):
    said = advice("filter-not-pushed-down", (FILTER, predicate))
    assert "not-pushed-down" in said
    assert ("COLLATING_SEQUENCE" in said) == is_text
    assert ("equivalent of APP.MYF, map it" in said) == ("MYF" in predicate)


@pytest.mark.parametrize(
    ("name", "old"), [("selective-table-scan", FILTER), ("scan-per-outer-row", "(Q1.CUSTOMER_REF = Q2.ID)")]
)
def test_each_branch_of_an_or_gets_an_index(advice, name, old):
    said = advice(name, (old, f"({old} OR (Q1.REGION_NO = 7))"))
    assert "ON SHOP.ORDERS (CUSTOMER_REF)" in said
    assert "ON SHOP.ORDERS (REGION_NO)" in said
    assert "CREATE INDEX" not in advice(name, (old, f"({old} OR (Q1.REGION_NO <> 7))"))


@pytest.mark.parametrize("predicate", [FILTER, "(UPPER(Q1.CUSTOMER_REF) = 'X')"])
@pytest.mark.parametrize(("schema", "is_offered"), [("SYSIBM", False), ("SYSADM", True)])
def test_a_catalog_table_gets_no_index(advice, predicate, schema, is_offered):
    said = advice("selective-table-scan", (FILTER, predicate), ("SHOP", schema))
    assert ("CREATE INDEX" in said) == is_offered


def test_an_expression_index_keeps_the_key_in_front(advice):
    said = advice("fetch-discards", ("(Q1.REGION_NO = 7)", "(MOD(Q1.REGION_NO, 500) = 7)"))
    assert "ON SHOP.ORDERS (CUSTOMER_REF, MOD(REGION_NO, 500))" in said
