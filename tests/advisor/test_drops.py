"""Which indexes could be dropped. tests/workload/test_drops.py has the way from the files to the commands."""

from datetime import datetime, timedelta

import pytest

from explainer.advisor.drops import Needless, needless_indexes
from explainer.ir import Catalog, CatalogEntry
from explainer.ir.objects import IndexActivity, IndexOptions, Period, TableDistribution
from tests.support.indexes import T, existing

NOW = datetime(2026, 6, 1, 12)


def ago(days):
    return NOW - timedelta(days)


def last(days):
    return Period(ago(days), NOW)


IDLE, BUSY = IndexActivity(0, period=last(90)), IndexActivity(5, period=last(90))


def index(name, columns, *clauses, **facts):
    return existing(columns, name, **{"options": IndexOptions(clauses), **facts})


def key(columns, unique=True):
    """A primary key, or else an MDC dimension."""
    return existing(columns, "KEY", is_key=True, unique=unique)


def needless(*indexes, used="", activity=(), **facts):
    table, counters = CatalogEntry(T, lists_indexes=True)._replace(**facts), dict(activity)

    def activity_of(owner, item):
        return counters.get(item.name) if owner == table.object else None

    return [*needless_indexes(table, Catalog(indexes), lambda item: item.name in used, activity_of)]


def dropped(*indexes, **more):
    """Each with the index that takes its place, if there is one."""
    return {item.entry.object.name: item.wider and item.wider.object.name for item in needless(*indexes, **more)}


@pytest.mark.parametrize(
    ("narrow", "wide", "is_prefix"),
    [
        (index("I", "A"), index("J", "A B"), True),
        (index("I", "B"), index("J", "A B"), False),
        (index("I", "A B"), index("J", "A C B"), False),
        (index("I", "A B-"), index("J", "A B C"), False),
        (index("I", "A B-"), index("J", "A- B C"), True),
        (index("I", "A"), index("J", "A B", forward_only=True), False),
        (index("I", "A", forward_only=True), index("J", "A B-", forward_only=True), True),
        (index("I", "A-", forward_only=True), index("J", "A B", forward_only=True), False),
        (index("I", "A +C"), index("J", "A B"), False),
        (index("I", "A +C"), index("J", "A B C"), True),
        (index("I", "A B"), index("J", "A +B +C", unique=True), False),
        (index("I", "UPPER(A)"), index("J", "UPPER(A) B"), True),
        (index("I", "UPPER(A)"), index("J", "LOWER(A) UPPER(A)"), False),
        (index("I", "A"), index("J", "A B", "EXCLUDE NULL KEYS"), False),
        (index("I", "A", "EXCLUDE NULL KEYS"), index("J", "A B", "EXCLUDE NULL KEYS"), True),
        (index("I", "A"), index("J", "A B", is_random=True), False),
        (index("I", "A", options=None), index("J", "A B"), False),
        (index("I", "A"), index("J", "A B", "NOT PARTITIONED"), True),
    ],
)
def test_a_prefix_goes_if_the_wider_index_can_do_all_that_it_does(narrow, wide, is_prefix):
    assert dropped(narrow, wide) == ({"I": "J"} if is_prefix else {})


@pytest.mark.parametrize(
    ("narrow", "wide", "is_prefix"),
    [
        (index("I", "A"), index("J", "A B", "PARTITIONED"), True),
        (index("I", "A"), index("J", "A B", "NOT PARTITIONED"), False),
        (index("I", "A", "NOT PARTITIONED"), index("J", "A B", "NOT PARTITIONED", unique=True), True),
        (index("I", "A"), index("J", "A B", "PARTITIONED", unique=True), True),
        (index("I", "A"), index("J", "A B", unique=True), False),
        (index("I", "A", "NOT PARTITIONED"), index("J", "A B", unique=True), False),
    ],
)
def test_on_a_table_partitioned_by_range_both_must_be_partitioned_or_neither(narrow, wide, is_prefix):
    assert bool(dropped(narrow, wide, object=T._replace(range_partitioned=True))) is is_prefix


@pytest.mark.parametrize(
    ("facts", "more"),
    [
        ({"unique": True}, {}),
        ({"is_clustering": True}, {}),
        ({}, {"used": "I"}),
        ({}, {"lists_indexes": False}),
        ({}, {"distribution": TableDistribution(is_replicated=True)}),
    ],
)
def test_an_index_with_another_job_stays_though_it_is_an_idle_prefix(facts, more):
    assert not dropped(index("I", "A", **facts), index("J", "A B"), activity={"I": IDLE}, **more)


def test_a_hashed_table_can_lose_an_index():
    assert dropped(index("I", "A"), index("J", "A B"), distribution=TableDistribution(("A",))) == {"I": "J"}


@pytest.mark.parametrize(
    ("indexes", "expected"),
    [
        ([index("I", "A"), key("A B")], {"I": "KEY"}),
        ([index("I", "A"), key("A B", unique=False)], {}),
        # The key uses I, and has no index of its own that starts with A.
        ([index("I", "B A"), index("J", "B A C"), index("K", "A"), key("A B")], {}),
        ([index("I", "A B"), index("J", "B A +C", unique=True), index("K", "A B C"), key("A B")], {"I": "K"}),
        ([index("I", "A"), index("J", "A B"), key("A", unique=False)], {"I": "J"}),
        ([index("I", "UPPER(A)"), index("J", "UPPER(A) B"), key("A")], {"I": "J"}),
    ],
)
def test_the_index_that_enforces_a_key_stays(indexes, expected):
    assert dropped(*indexes) == expected


@pytest.mark.parametrize(
    ("foreign_key", "columns", "staying"),
    [
        ("A", ["A", "A B", "B A"], "IJ"),
        ("AB", ["B A", "A", "A B C"], "IK"),
        ("AB", ["A C", "C A B", "B"], "IK"),
        ("AB", ["A +B", "B C", "C"], "IJ"),
    ],
)
def test_an_idle_index_stays_for_a_foreign_key(foreign_key, columns, staying):
    indexes, activity = map(index, "IJK", columns), dict.fromkeys("IJK", IDLE)
    assert set("IJK") - {*dropped(*indexes, activity=activity, foreign_keys=(tuple(foreign_key),))} == set(staying)


def test_a_chain_of_prefixes_names_the_index_that_stays():
    assert dropped(index("I", "A"), index("J", "A B"), index("K", "A B C")) == {"I": "K", "J": "K"}


@pytest.mark.parametrize(
    ("first", "second", "more", "staying"),
    [
        (index("J", "A"), index("I", "A"), {}, "I"),
        (index("I", "A"), index("J", "A"), {"used": "J"}, "J"),
        (index("I", "A"), index("J", "A +B"), {}, "J"),
        (index("I", "A", forward_only=True), index("J", "A"), {}, "J"),
        (index("I", "A"), index("J", "A"), {"activity": {"J": IndexActivity(1)}}, "J"),
    ],
)
def test_of_two_duplicates_the_more_useful_stays(first, second, more, staying):
    assert [*dropped(first, second, **more).values()] == [staying]


@pytest.mark.parametrize(("idle", "wider"), [("J", "K"), ("K", "J")])
def test_a_wider_index_that_is_in_use_takes_over(idle, wider):
    indexes = index("I", "A"), index("J", "A B"), index("K", "A C")
    assert dropped(*indexes, activity={idle: IDLE, wider: BUSY}) == {"I": wider, idle: None}


@pytest.mark.parametrize(("others", "is_found"), [(7, True), (8, False)])
def test_only_the_eight_narrowest_of_the_wider_indexes_are_tried(others, is_found):
    unfit = (index(f"X{number}", f"A C{number}", forward_only=True) for number in range(others))
    assert bool(dropped(index("I", "A"), index("J", "A B C"), *unfit)) is is_found


@pytest.mark.parametrize(
    ("narrow", "idle", "goes_too"), [(IDLE, last(90), True), (BUSY, None, False), (None, None, False)]
)
def test_an_idle_index_stays_to_take_over_the_scans_of_its_prefix(narrow, idle, goes_too):
    prefix, wide = index("I", "A"), index("J", "A B")
    first, *rest = needless(prefix, wide, activity={"I": narrow, "J": IDLE})
    assert first == Needless(prefix, wide, idle, narrow)
    assert rest == ([Needless(wide, None, last(90), IDLE)] if goes_too else [])


def test_each_idle_prefix_is_named_once():
    found = needless(index("I", "A"), index("J", "A B"), index("K", "A B C"), activity=dict.fromkeys("IJ", IDLE))
    assert sorted(item.entry.object.name for item in found) == ["I", "J"]


NEVER = {"is_never_used": True, "as_of": NOW}


@pytest.mark.parametrize(
    ("activity", "days"),
    [
        (IndexActivity(0, period=last(35)), 35),
        (IndexActivity(None, ago(35), as_of=NOW), 35),
        (IndexActivity(0, ago(200), last(90), NOW), 200),
        (IndexActivity(9, ago(60), last(90), NOW), 60),
        (IndexActivity(9, ago(90.25), last(90), NOW), 90.25),
        (IndexActivity(0, ago(200), last(90)), 90),
        (IndexActivity(None, created=ago(35), **NEVER), 35),
        (IndexActivity(0, created=ago(300), **NEVER), 300),
        (IndexActivity(None, period=last(90), created=ago(300), **NEVER), 300),
        (IndexActivity(0, period=last(90), created=ago(300), **NEVER), 90),
    ],
)
def test_an_index_is_idle_after_35_days_without_use(activity, days):
    assert needless(index("I", "A"), activity={"I": activity}) == [
        Needless(index("I", "A"), None, last(days), activity)
    ]


@pytest.mark.parametrize(
    "activity",
    [
        IndexActivity(0, period=last(34)),
        IndexActivity(0, ago(200), last(34), NOW),
        IndexActivity(0),
        IndexActivity(0, created=ago(300), as_of=NOW),
        IndexActivity(None, created=ago(34), **NEVER),
        IndexActivity(None, **NEVER),
        IndexActivity(None, created=ago(300), is_never_used=True),
    ],
)
def test_an_index_that_was_not_watched_for_long_is_only_a_suspect(activity):
    assert [(item.wider, item.idle) for item in needless(index("I", "A"), activity={"I": activity})] == [(None, None)]


@pytest.mark.parametrize(
    "activity",
    [
        IndexActivity(1, period=last(90)),
        IndexActivity(1, period=last(10)),
        IndexActivity(None, period=last(90)),
        IndexActivity(None, period=last(10), **NEVER),
        IndexActivity(None),
        IndexActivity(0, ago(34), as_of=NOW),
        IndexActivity(0, ago(34), last(90), NOW),
        # The scans were counted after LASTUSED, which is therefore out of date.
        IndexActivity(9, ago(91), last(90), NOW),
        IndexActivity(9, ago(200), as_of=NOW),
        IndexActivity(4, created=ago(300), **NEVER),
    ],
)
def test_an_index_that_may_be_in_use_stays(activity):
    assert not needless(index("I", "A"), activity={"I": activity})
