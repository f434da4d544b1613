import json
import re

import pytest

import explainer
from explainer.output import FORMATS
from explainer.privacy.anonymizer import Anonymizer
from explainer.read import read
from tests.support import db2
from tests.support.helpers import NEED_LITERALS, ROOT, plan_of, sample

MADE_UP = sorted(
    path for folder in ("samples", "tests/cases", "tests/faults") for path in (ROOT / folder).rglob("*.ex*")
)


def verdicts(plan):
    found = explainer.check(plan, unverified=True, ignore=NEED_LITERALS)
    return [(item.rule, item.level, item.operator) for item in found]


def names_in(plan):
    """As a reader of the plan would list them, and not as the anonymizer does."""
    (shown,) = json.loads(explainer.render(plan, "json"))["plans"]
    operators = shown["operators"]
    texts = [name for operator in operators for name in operator["objects"]]
    texts += [column for operator in operators for stream in operator["streams"] for column in stream["columns"]]
    texts += [operator["remote"]["server"] or "" for operator in operators if operator["remote"]]
    words = {word for text in texts for word in re.findall(r"(?<![\w$])(?!Q\d+\b)[A-Z]\w{2,}", text)}
    return words - {"GENROW", "TRAFODION"}


def assert_anonymous(plan, formats):
    anonymous = Anonymizer().plan(plan)
    assert verdicts(anonymous) == verdicts(plan)
    names = names_in(plan)
    for format in formats:
        # A column may be called TOTAL, like a word of this heading.
        shown = explainer.render(anonymous, format, details=True).replace("TOTAL COST", "")
        assert names.isdisjoint(re.findall(r"\w+", shown)), format


@pytest.mark.sweep
def test_made_up_plans_lose_their_names_and_keep_their_findings():
    for path in MADE_UP:
        for plan in read(path.read_bytes()).plans:
            assert_anonymous(plan, FORMATS if path.parent.name == "samples" else ["json"])


@pytest.mark.sweep
def test_real_plans_lose_their_names_and_keep_their_findings(corpus):
    for path in sorted([*corpus.glob("db2/*"), *corpus.glob("neoview/*")]):
        for plan in read(path.read_bytes()).plans:
            assert_anonymous(plan, ["json", "report"])


def test_a_name_has_one_stand_in_in_every_spelling():
    statement = 'select o.k, Date, my_udf(v) from app."ORDERS" o where o."DATE" > date \'2020-01-01\' and k = :cust'
    plan = Anonymizer().plan(plan_of(db2.report(db2.scan(), statement)))
    assert str(plan.operators[2].objects[0]) == "SCHEMA_1.TABLE_1"
    assert plan.statement == (
        "select ALIAS_1.COLUMN_1, NAME_1, NAME_2(NAME_3) from SCHEMA_1.TABLE_1 ALIAS_1 "
        "where ALIAS_1.NAME_1 > date ? and COLUMN_1 = :NAME_4"
    )


def test_a_key_keeps_the_stand_ins_of_an_earlier_run():
    first = Anonymizer()
    first.plan(plan_of(sample("db2-join.exfmt")))
    parallel = first.plan(plan_of(sample("db2-parallel-fetch.exfmt")))
    again = Anonymizer(json.loads(json.dumps(first.key()))).plan(plan_of(sample("db2-parallel-fetch.exfmt")))
    assert again == parallel
    assert first.key()["names"][again.operators[4].ship.server] == "ORASRV"


@pytest.mark.parametrize("key", [{}, {"version": 1}, {"version": 1, "names": {"a b": "X"}, "files": {}}])
def test_a_malformed_key_is_refused(key):
    with pytest.raises(ValueError, match="key"):
        Anonymizer(key)


def test_a_message_keeps_its_own_words_only():
    anonymizer = Anonymizer()
    assert anonymizer.file("plans/payroll.exfmt") == "FILE_1.exfmt"
    message = anonymizer.message("plans/payroll.exfmt: TBSCAN 4 reads HR.SALARY, not Plan Details")
    assert message == "FILE_1.exfmt: TBSCAN 4 reads NAME_1.NAME_2, not Plan Details"
    assert (
        anonymizer.message("cut off under salaries 7 on line 3, in hr.pay")
        == "cut off under NAME_3 7 on line 3, in NAME_4.NAME_5"
    )


def test_columns_that_look_like_keywords_or_q_numbers_are_names():
    statement = "select year, o.q3, Q4, sum(v) as value, extract(day from d), cast(v as integer) from app.orders o"
    words = re.findall(r"\w+", Anonymizer().plan(plan_of(db2.report(db2.scan(), statement))).statement)
    assert [word for word in words if "_" not in word] == [
        "select",
        "sum",
        "as",
        "extract",
        "day",
        "from",
        "cast",
        "as",
        "integer",
        "from",
    ]


def test_an_operator_keeps_its_name_beside_a_table_of_that_name():
    masked = explainer.render(db2.report(db2.sort(db2.scan("APP.SORT"), "Q1.K(A)")), "shape", anonymize=True)
    assert (masked.split().count("SORT"), "APP" in masked, ".SORT" in masked) == (1, False, False)
