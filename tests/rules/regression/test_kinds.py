"""Which kind of regression each pair of plans in tests/faults is, and that a consequence is not listed as another."""

import pytest

from explainer.rules.regression import Limits, regressions
from tests.rules.regression.pairs import keyed, kinds, listing, loop, other, scanned, versions
from tests.support import db2, neoview
from tests.support.helpers import ROOT


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("guard/partition-elimination-lost", ["LostElimination"]),
        ("guard/another-partition-is-read", []),
        ("guard/statistics-of-an-emptied-table", ["FullScan"]),
        ("guard/table-was-always-tiny", []),
        ("guard/wrong-index-chosen", ["MoreRowsRead"]),
        ("guard/index-replaced-by-a-wider-one", []),
        ("guard/hot-small-table-scanned", ["FullScan"]),
        ("guard/hash-join-became-loop-over-a-scan", ["ScanPerOuterRow"]),
        ("guard/hash-join-became-index-probes", []),
        ("guard/vector-index-lost", ["FullScan"]),
        ("regressions/index-to-table-scan", ["FullScan"]),
        ("regressions/table-scan-to-index", []),
        ("regressions/index-lost-its-keys", ["FullScan"]),
        ("regressions/table-grew", []),
        ("regressions/small-table-to-table-scan", []),
        ("regressions/other-plan-same-cost", []),
        ("regressions/join-lost-its-predicate", ["NewCrossProduct"]),
        ("regressions/one-of-two-nicknames-lost-its-filter", ["LostPushdown"]),
        ("regressions/large-branch-became-serial", ["SerialBranches"]),
        ("regressions/insert-became-collocated", []),
        ("regressions/remote-filter-spelt-another-way", []),
    ],
)
def test_each_pair_has_its_kind_of_regression(name, expected):
    old, new = (next((ROOT / "tests/faults").glob(f"{name}.{age}.*")).read_text() for age in ("old", "new"))
    assert kinds(regressions(versions(old, new))) == expected


def test_a_higher_cost_is_named_only_where_nothing_explains_it():
    costs = (1000, 50_000)
    assert kinds(regressions(versions(keyed(1e6, 10), scanned(1e6), costs))) == ["FullScan"]
    assert kinds(regressions(versions(keyed(100, 10), scanned(100), costs))) == ["CostRise"]


def test_the_reads_under_a_new_cross_product_are_not_named():
    old = db2.join(scanned(1000, 1000), other(1000, 1000))
    product = db2.Op("NLJOIN", scanned(1000, 1000), other(1000, 1000), rows=1e6)
    assert kinds(regressions(versions(old, product))) == ["NewCrossProduct"]
    assert kinds(regressions(versions(old, loop(scanned(1000, 1000), other(1000, 1))))) == ["MoreRowsRead"]


def test_independent_regressions_are_all_named():
    found = regressions(versions(db2.tq(keyed(1e6, 10, column="V")), scanned(1e6)))
    assert kinds(found) == ["LostParallelism", "FullScan"]


@pytest.mark.parametrize(("floor", "rows"), [(10, 10), (1000, 1000), (100_000, 1000), (100_001, 100_001)])
def test_more_work_counts_from_a_thousand_rows_or_from_a_raised_floor(floor, rows):
    assert Limits(floor).min_rows_read == rows


def insert(protection=None, name="trafodion_insert"):
    return neoview.Op(name, neoview.scan(), table="CAT.SCH.T", self_referencing_update=protection)


@pytest.mark.parametrize(
    ("old", "new", "is_lost"),
    [
        (insert("forced_sort"), insert(), True),
        (insert("forced_sort"), insert("forced_sort"), False),
        (insert(), insert(), False),
        (insert("forced_sort"), neoview.scan(), False),  # It no longer writes.
        (neoview.scan(self_referencing_update="forced_sort"), neoview.scan(), True),  # Neither shows its write.
    ],
)
def test_self_reference_protection_is_lost_unless_the_write_went_with_it(old, new, is_lost):
    assert kinds(regressions(versions(old, new, form=listing))) == (["LostProtection"] if is_lost else [])
