"""When reading all data partitions is a regression."""

import re
from pathlib import Path

import pytest

import explainer
from explainer.rules.regression import partitions, regressions
from explainer.wording.regressions import LostElimination
from tests.rules.regression.pairs import STATEMENT, kinds, other, report, scanned, union, versions

GUARD = Path(__file__).parents[2] / "faults" / "guard"


@pytest.mark.parametrize(("cost", "is_regression"), [(3300, True), (300, False)])
def test_a_cheaper_plan_may_read_all_data_partitions(cost, is_regression):
    """The old plan costs 3,261."""
    old, new = ((GUARD / f"partition-elimination-lost.{age}.exfmt").read_text() for age in ("old", "new"))
    new = new.replace("2.37065e+06", str(cost)).replace("2.37064e+06", str(cost - 10))
    sentences = [sentence for change in explainer.diff(old, new) for sentence in change.regressions]
    assert any("from 1 of 731 to all 731" in sentence for sentence in sentences) == is_regression


def reading(*counts, of=100, size=1_000_000, statement=STATEMENT, guessed=False):
    """A report with a scan of APP.T for each count of data partitions."""
    flag = "TRUE" if guessed else "FALSE"
    scans = (scanned(size, alias=f"Q{n}", DPNUMPRT=count, DPESTFLG=flag) for n, count in enumerate(counts, 3))
    text = report(union(*scans, other(10)), statement)
    return (
        text.replace("Name:     T\n\tType:     Table", f"Name:     T\n\tType:     Table\n{TOTAL}{of}") if of else text
    )


TOTAL = "\t\t\tNumber of data partitions: \t"


def found(old, new, **more):
    return list(partitions.find(versions(old, new, **more)))


@pytest.mark.parametrize(
    ("old", "new", "is_lost"),
    [
        (1, 100, True),
        (33, 100, True),
        (34, 100, False),
        (1, 51, True),
        (1, 50, False),
        (19, 60, True),
        (20, 60, False),
        (100, 100, False),
        (100, 1, False),
    ],
)
def test_elimination_is_lost_when_most_partitions_are_read_and_over_three_times_as_many(old, new, is_lost):
    expected = [LostElimination("APP.T", old, new, 100, reads_all=new == 100)] if is_lost else []
    assert found(reading(old), reading(new)) == expected


@pytest.mark.parametrize(("old", "is_lost"), [(33, False), (32, True)])
def test_all_partitions_may_be_exactly_three_times_as_many(old, is_lost):
    assert bool(found(reading(old, of=99), reading(99, of=99))) == is_lost


@pytest.mark.parametrize(("new", "is_lost"), [(99, False), (100, True)])
def test_other_literals_may_ask_for_most_partitions_but_not_for_all(new, is_lost):
    assert bool(found(reading(1), reading(new, statement=STATEMENT.replace("1", "2")))) == is_lost


@pytest.mark.parametrize(("old_total", "is_lost"), [(50, False), (51, True)])
def test_a_table_with_twice_the_partitions_may_read_most_of_them(old_total, is_lost):
    expected = [LostElimination("APP.T", 1, 60, old_total, reads_all=False)] if is_lost else []
    assert found(reading(1, of=old_total), reading(60)) == expected


@pytest.mark.parametrize(("size", "is_lost"), [(849, False), (850, True)])
def test_each_partition_counts_as_fifteen_rows_towards_the_thousand(size, is_lost):
    assert bool(found(reading(1, of=10, size=size), reading(10, of=10, size=size))) == is_lost


@pytest.mark.parametrize(
    ("old", "new", "is_lost"), [((1, 100), (1, 100), False), ((1, 100), (100, 100), True), ((1, 30), (1, 60), False)]
)
def test_of_several_scans_one_more_must_read_too_many(old, new, is_lost):
    assert bool(found(reading(*old), reading(*new))) == is_lost


def test_a_count_that_the_optimizer_only_guessed_is_not_given():
    assert found(reading(1, guessed=True), reading(100)) == [LostElimination("APP.T")]


def test_a_scan_that_shows_no_count_has_lost_nothing():
    assert not found(reading(1), reading(None))


def test_the_rows_of_the_further_partitions_are_no_second_regression():
    old, new = ((GUARD / f"partition-elimination-lost.{age}.exfmt").read_text() for age in ("old", "new"))
    assert kinds(regressions(versions(old, new, statements=(STATEMENT, "edited")))) == ["LostElimination"]


def eliminating(text):
    """With Db2's own section for a scan that has predicates on the partitioning key."""
    section = "\t\tDP Elim Predicates:\n\t\t------------------\n\t\tRange 1)\n\n"
    return re.sub(r"(?s)(DPNUMPRT.*?)(?=\t\tInput Streams:)", lambda match: match[1] + section, text)


@pytest.mark.parametrize(("guessed", "is_lost"), [(False, True), (True, False)])
def test_elimination_that_leaves_every_partition_is_lost_unless_that_is_a_guess(guessed, is_lost):
    new = eliminating(reading(100, guessed=guessed))
    assert found(reading(1), new) == ([LostElimination("APP.T", 1, 100, 100)] if is_lost else [])


def test_a_report_without_the_number_of_partitions_takes_it_from_the_new_scan():
    assert found(eliminating(reading(1, of=None)), reading(80, of=None)) == [LostElimination("APP.T", 1, 80, 80)]


def test_a_table_that_only_the_new_plan_reads_has_lost_nothing():
    assert not found(reading(), reading(100))


def test_of_two_scans_that_read_too_many_the_larger_is_named():
    (lost,) = found(reading(1, 1, 1), eliminating(reading(60, 100, 70)))
    assert lost.new_partitions == 100
