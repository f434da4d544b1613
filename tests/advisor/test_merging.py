"""The fixes of many plans agree with one another, and with what exists."""

from dataclasses import replace
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainer.advisor.catalog import Obstacle
from explainer.advisor.merging import merge
from explainer.ir import Catalog, CatalogEntry, DataObject, Index, Key, ObjectKind
from explainer.ir.actions import CollectStatistics, CreateIndex, FindWrapper, IndexKey, Knob, Reorganize, Set, Wear
from explainer.ir.objects import ColumnDefinition
from explainer.sql.expressions import Column
from tests.support.indexes import named, wanted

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


@pytest.mark.sweep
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


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (wanted("A", covered="B C"), wanted("A", covered="D E"), ["A B C D E"]),
        (wanted("A", covered="B C"), wanted("A", covered="D E F"), ["A B C", "A D E F"]),
        (wanted("A, B C D E F"), wanted("A"), ["A B C D E F"]),
        (wanted("A"), wanted("A", covered="B C D E F"), ["A B C D E F"]),
    ],
)
def test_merging_makes_no_index_wider_than_five_columns(one, other, expected):
    assert [*map(named, merged(one, other))] == expected


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        ((500, 500), [("A B C", None)]),
        ((600, 600), [("A B", None), ("A C", None)]),
        ((1100, 600), [("A B C", 8192)]),
        ((600, 1100), [("A B C", 8192)]),
    ],
)
def test_merging_makes_no_index_that_needs_a_larger_page(lengths, expected):
    """A page of 4 KB takes a key of 1,024 bytes."""
    table = CatalogEntry(T, definitions=tuple(map(ColumnDefinition, "BC", ["CHAR"] * 2, lengths)))
    found = merged(wanted("A", covered="B"), wanted("A", covered="C"), entries=[table])
    assert [(named(fix), fix.page_size_needed) for fix in found] == expected


@pytest.mark.parametrize("orders", [("A B", ""), ("", "A B"), ("B", "A B")])
def test_a_merged_index_gives_the_longer_order(orders):
    (fix,) = merged(wanted("A, B, C", order=orders[0]), wanted("A, B", order=orders[1]))
    assert fix.order == (IndexKey("A"), IndexKey("B"))


@pytest.mark.parametrize("widening", [0, 1])
def test_a_merged_index_replaces_what_either_would_have(widening):
    old = DataObject("S", "OLD")
    fixes = (wanted(text, widens=old if at == widening else None) for at, text in enumerate(["A, B, C", "A, B"]))
    assert [fix.widens for fix in merged(*fixes)] == [old]


def test_a_fix_that_is_refused_does_not_hold_up_the_next():
    refused, kept = merged(index("A", "B"), index("C"), entries=[existing("AB")])
    assert (refused.exists, kept) == (True, index("C"))


def test_names_are_numbered_afresh():
    assert merged(wanted("A", serial=3)) == [wanted("A")]


@pytest.mark.parametrize(
    ("key", "other", "waits"),
    [
        ("UPPER(A)", Reorganize(T, Wear.OVERFLOWS), True),
        ("A", Reorganize(T, Wear.OVERFLOWS), False),
        ("UPPER(A)", Reorganize(U, Wear.OVERFLOWS), False),
        ("UPPER(A)", Reorganize(T, Wear.DELETED_ENTRIES), False),
    ],
)
def test_an_index_on_an_expression_waits_for_its_tables_reorg_in_place(key, other, waits):
    assert merged(wanted(key), other) == [wanted(key, after_reorganizing=waits), other]


@pytest.mark.parametrize("option", ["every_column", "has_groups", "after_reorganizing"])
def test_one_runstats_has_the_options_of_both(option):
    plain = CollectStatistics(T, every_column=False)
    special = replace(plain, **{option: True})
    assert merged(plain, special) == merged(special, plain) == [special]


def test_the_more_thorough_reorg_serves_both_but_not_for_the_indexes():
    indexes, light, thorough = (
        Reorganize(T, wear) for wear in (Wear.DELETED_ENTRIES, Wear.OVERFLOWS, Wear.EMPTY_PAGES)
    )
    assert merged(indexes, light, thorough) == merged(indexes, thorough, light) == [indexes, thorough]


def test_of_two_sizes_for_a_heap_the_larger_serves_both():
    small, large = (Set(Knob.SORT_HEAP, pages) for pages in (1000, 9000))
    assert merged(small, large) == merged(large, small) == [large]


@pytest.mark.parametrize(
    "fixes",
    [
        [Set(Knob.SORT_HEAP, 1), Set(Knob.STATEMENT_HEAP, 2)],
        [Set(Knob.SAME_COLLATION, server="A"), Set(Knob.SAME_COLLATION, server="B")],
        [FindWrapper("A"), FindWrapper("B")],
        [CollectStatistics(T), CollectStatistics(U)],
        [CollectStatistics(T), Reorganize(T, Wear.OVERFLOWS)],
        [Reorganize(T, Wear.OVERFLOWS), CollectStatistics(T)],
    ],
)
def test_fixes_for_different_things_stay_apart(fixes):
    assert merged(*fixes) == fixes
