"""The fixes of many plans agree with one another, and with what exists."""

from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainer.advisor.catalog import Obstacle
from explainer.advisor.merging import merge
from explainer.ir import Catalog, CatalogEntry, DataObject, Index, Key, ObjectKind
from explainer.ir.actions import CollectStatistics, CreateIndex, IndexKey, Reorganize, Wear
from explainer.sql.expressions import Column

T, U = DataObject("S", "T"), DataObject("S", "U")


def index(*parts, table=T, covered=""):
    """Each part is a string of one-letter columns."""
    return CreateIndex(table, tuple(tuple(map(IndexKey, part)) for part in parts), tuple(covered))


def existing(columns, table=T, name="OLD"):
    keys = tuple(Key(column, Column(column)) for column in columns)
    return CatalogEntry(DataObject("S", name, ObjectKind.INDEX), index_facts=Index(table, keys))


def merged(*fixes, entries=()):
    return list(dict.fromkeys(merge(fixes, Catalog(entries)).values()))


def columns(fix):
    return "".join(key.column for key in fix.keys)


@pytest.mark.parametrize(
    ("fixes", "expected"),
    [
        ([index("A"), index("A", "B")], ["AB"]),
        ([index("AB", "C"), index("B")], ["BAC"]),
        ([index("AB"), index("BA")], ["AB"]),
        ([index("A", "B"), index("B")], ["AB", "B"]),
        ([index("AB"), index("AC")], ["AB", "AC"]),
        ([index("A", covered="XB"), index("A", "B")], ["ABX"]),
        ([index("A"), index("A", table=U)], ["A", "A"]),
    ],
)
def test_an_index_serves_those_that_it_can_start_with(fixes, expected):
    assert sorted(map(columns, merged(*fixes))) == expected


@given(st.lists(st.tuples(st.permutations("ABCD"), st.integers(0, 3), st.booleans()), min_size=1, max_size=6))
def test_every_wish_is_served_and_no_index_starts_another(wishes):
    fixes = [
        index(*filter(None, (order[:equal], order[equal : equal + (ranged or not equal)])))
        for order, equal, ranged in wishes
    ]
    result = merge(fixes, Catalog(()))
    for fix in fixes:
        rest = columns(fix)[len(fix.parts[0]) :]
        starts = ("".join(key.column for key in first) + rest for first in permutations(fix.parts[0]))
        assert columns(result[fix]).startswith(tuple(starts))
    for one, other in combinations(map(columns, set(result.values())), 2):
        assert not (one.startswith(other) or other.startswith(one))


@pytest.mark.parametrize(
    ("entry", "is_met"),
    [(existing("BACD"), True), (existing("AB"), False), (existing("ACB"), False), (existing("ABC", U), False)],
)
def test_only_an_index_of_the_same_table_with_all_the_keys_meets_a_wish(entry, is_met):
    assert isinstance(*merged(index("AB", "C"), entries=[entry]), Obstacle) is is_met


def test_no_two_indexes_have_one_name():
    alike = CreateIndex(T, ((IndexKey("A_B"),),)), index("A", "B")
    found = merged(*alike, entries=[existing("Z", name="T_A_B_IX")])
    assert sorted(fix.name.name for fix in found) == ["T_A_B_IX2", "T_A_B_IX3"]


def test_one_runstats_has_every_group():
    (fix,) = merged(*(CollectStatistics(T, groups) for groups in [(("A", "B"),), (), (("B", "A"), ("C", "D"))]))
    assert sorted(map(sorted, fix.groups)) == [["A", "B"], ["C", "D"]]


def test_a_table_is_put_in_one_order():
    first, second = (Reorganize(T, Wear.DISORDER, DataObject("S", name)) for name in "XY")
    kept, reason = merged(Reorganize(T, Wear.OVERFLOWS), first, second)
    assert (kept, "only one index" in reason.reason) == (first, True)


def test_the_longest_indexes_are_merged_first():
    assert sorted(map(columns, merged(index("AB"), index("A"), index("B", "A", "C"), index("A", "D")))) == ["AD", "BAC"]
