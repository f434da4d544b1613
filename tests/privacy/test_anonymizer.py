import json
import re

import pytest

import explainer
from explainer.ir import Caveat, DataObject, Stream
from explainer.output import FORMATS
from explainer.privacy.anonymizer import Anonymizer
from explainer.read import read
from tests.privacy import plans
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


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ({}, r"^this is not a key file .*version 1\)$"),
        ([], "not a key file"),
        ({"version": 2, "names": {}, "files": {}}, "not a key file"),
        ({"version": 1, "names": {}}, r"^a key file needs the JSON .* 'files'$"),
        ({"version": 1, "files": {}}, "'names'"),
        ({"version": 1, "names": {"a b": "X"}, "files": {}}, r"^each entry .* TABLE_1, to a name$"),
        ({"version": 1, "names": {}, "files": {"FILE_1": 5}}, "each entry"),
    ],
)
def test_a_malformed_key_is_refused(key, message):
    with pytest.raises(ValueError, match=message):
        Anonymizer(key)


def test_new_stand_ins_pass_over_those_in_the_key_and_the_real_names():
    key = {"version": 1, "names": {"NAME_1": "NAME_2"}, "files": {"FILE_1.old.txt": "a.txt"}}
    anonymizer = Anonymizer(key)
    assert (anonymizer.file("a.txt"), anonymizer.file("b")) == ("FILE_1.old.txt", "FILE_2")
    assert anonymizer.plan(plans.plan(statement="A + NAME_3")).statement == "NAME_4 + NAME_5"
    assert anonymizer.key() == {
        "version": 1,
        "names": {"NAME_1": "NAME_2", "NAME_4": "A", "NAME_5": "NAME_3"},
        "files": {"FILE_1.old.txt": "a.txt", "FILE_2": "b"},
    }
    assert len(anonymizer) == 5


@pytest.mark.parametrize(
    ("name", "stand_in"),
    [
        ("pay.EXFMT", "FILE_1.exfmt"),
        ("pay.smith", "FILE_1"),
        ("<stdin>", "<stdin>"),
        ("<a", "FILE_1"),
        ("a>", "FILE_1"),
    ],
)
def test_a_file_keeps_only_a_usual_ending(name, stand_in):
    assert Anonymizer().file(name) == stand_in


def test_a_name_that_db2_generated_still_looks_generated():
    reads = plans.operator(inputs=(Stream(DataObject("S", "SQL260301020000123")),))
    masked = Anonymizer().plan(plans.plan(reads, database="PROD"))
    assert (str(masked.operators[1].objects[0]), masked.database) == ("SCHEMA_1.SQL000000000000001", "NAME_1")


def test_a_table_that_was_misread_as_an_operator_is_renamed_there_and_in_the_caveat():
    operators = plans.operator(1, "PAY"), plans.operator(2, "NEWOP")
    masked = Anonymizer().plan(
        plans.plan(*operators, statement="SELECT 1 FROM PAY", caveats=(Caveat("PAY is cut", 3),))
    )
    assert [operator.name for operator in masked.operators.values()] == ["TABLE_1", "NEWOP"]
    assert masked.caveats == (Caveat("TABLE_1 is cut", 3),)


@pytest.mark.parametrize(
    ("message", "masked"),
    [
        ("PAY and HR and PAY", "NAME_1 and NAME_2 and NAME_1"),
        ("pay on line 3", "NAME_1 on line 3"),
        ("pay 7 is cut", "NAME_1 7 is cut"),
        ("reads 1,000 rows, or 2.5 times that", "reads 1,000 rows, or 2.5 times that"),
        ("operator 7 is cut. Db2 wrote it.", "operator 7 is cut. Db2 wrote it."),
        ("pay.x is cut", "NAME_1.NAME_2 is cut"),
    ],
)
def test_a_word_in_a_names_place_in_a_message_is_a_name(message, masked):
    assert Anonymizer().message(message) == masked


def test_a_known_name_is_replaced_in_a_message_though_it_is_an_ordinary_word():
    assert Anonymizer({"version": 1, "names": {"TABLE_1": "pay"}, "files": {}}).message("no pay") == "no TABLE_1"


def test_the_longest_file_name_in_a_message_is_replaced_whole():
    anonymizer = Anonymizer()
    for name in ("z", "z (2)", "b"):
        anonymizer.file(name)
    assert anonymizer.message("z (2), z and b but no size") == "FILE_2, FILE_1 and FILE_3 but no size"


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
