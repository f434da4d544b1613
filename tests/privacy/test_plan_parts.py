"""What redaction and anonymizing leave of each part of a plan."""

import pytest

from explainer.ir import (
    Caveat,
    DataObject,
    Diagnostic,
    Exchange,
    Field,
    Key,
    NodeMap,
    Predicate,
    Role,
    Route,
    Side,
    Sort,
    Stream,
)
from explainer.privacy import redact, safe_template
from explainer.privacy.names import known_names
from explainer.privacy.redaction import Redaction
from tests.privacy.plans import key, operator, plan

DAMAGED = Field("SORTKEY", "'open")


def renamed(whole):
    return Redaction(whole, known_names(whole), "<{}>".format).result()


def root(mask=redact, dialect="db2", **facts):
    return mask(plan(operator(**facts), dialect=dialect)).operators[1]


def test_the_statements_and_the_database():
    masked = renamed(plan(statement="A = SMITH", rewritten_statement="A = 1", database="PROD"))
    assert (masked.statement, masked.rewritten_statement, masked.database) == ('<A> = "?1"', "<A> = ?", "<PROD>")
    assert redact(plan()) == plan()


def test_a_comment_in_a_rewrapped_statement_takes_the_rest_with_it():
    rewrapped = plan(statement="A = 1 -- for\nSMITH", statement_rewrapped=True)
    assert redact(rewrapped).statement == safe_template(rewrapped, rewrapped.statement) == "A = ?"


def test_a_template_doubts_bare_words_only_in_the_statement():
    whole = plan(statement="A = B AND C IN (1, 2)")
    assert safe_template(whole, whole.statement) == 'A = "?1" AND C IN (?)'
    assert safe_template(whole, "A = B") == "A = B"


def test_the_environment_keeps_keywords_and_the_settings_keep_flags():
    environment = (Field("level", "5"), Field("path", "'x'"))
    settings = (Field("DB2_A", "ON"), Field("DB2_B", "SMITH"), Field("smith", "OFF"))
    masked = redact(plan(environment=environment, settings=settings))
    assert masked.environment == (("level", "5"), ("path", "?"))
    assert masked.settings == (("DB2_A", "ON"), ("DB2_B", "?"), ("?", "OFF"))


@pytest.mark.parametrize(
    ("name", "value", "masked"),
    [
        ("PREFETCH", "NONE", ("PREFETCH", "NONE")),
        ("PREFETCH", "'x'", ("PREFETCH", "?")),
        ("RMTQTXT", "A = 'x'", ("RMTQTXT", "A = ?")),
        ("SORTKEY", "K(A) SMITH(D) 5", ("SORTKEY", 'K(A) "?1"(D) ?')),
        ("NEWARG", "TRUE", ("NEWARG", "TRUE")),
        ("NEWARG", "SMITH", ("NEWARG", "?")),
        ("it's", "TRUE", ("?", "TRUE")),
    ],
)
def test_an_argument_is_masked_by_what_it_is_known_to_hold(name, value, masked):
    assert root(fields=(Field(name, value),), sort=Sort((key("K"),))).fields == (masked,)


@pytest.mark.parametrize(("statement", "fields"), [("A = 'open", ()), ("A = 1", (DAMAGED,))])
def test_a_damaged_plan_loses_its_settings_and_unknown_arguments(statement, fields):
    unknown = (Field("SMITH", "ON"),)
    masked = redact(plan(operator(fields=unknown), operator(2, fields=fields), statement=statement, settings=unknown))
    assert masked.settings == masked.operators[1].fields == ()


def test_the_keys_of_a_damaged_operator_keep_only_known_names():
    keys = (key("K"), key("SMITH", "JONES"), Key("BROWN + K"))
    operators = operator(sort=Sort(keys), fields=(DAMAGED,)), operator(2, sort=Sort((Key("V + 1"),)))
    masked = redact(plan(*operators, statement="K = 1", order_by=(key("SMITH"),)))
    assert masked.order_by == (key("?1"),)
    assert masked.operators[1].sort.keys == (key("K"), key("?1", "?2"), Key('"?3" + K'))
    assert masked.operators[2].sort.keys == (Key("V + ?"),)


def test_a_key_keeps_its_spelling_unless_a_name_changes():
    keys = (key("k", "\\N", "Q1")._replace(text='\\N.Q1."k"', descending=True),)
    assert root(sort=Sort(keys)).sort.keys == keys
    assert root(renamed, sort=Sort(keys)).sort.keys == (key("<k>", "<N>", "Q1")._replace(descending=True),)


@pytest.mark.parametrize(
    ("mask", "item", "expected"),
    [
        (redact, DataObject('C."s"', '"t"', alias='"x"'), DataObject('C."s"', '"t"', alias='"x"')),
        (redact, DataObject("S", "a=b", label="'x'"), DataObject("S", "?1", label="?")),
        (renamed, DataObject("C.S", "T", alias='"x"'), DataObject("<C>.<S>", "<T>", alias="<x>")),
        (renamed, DataObject("", "T", alias="Q1"), DataObject("", "<T>", alias="Q1")),
    ],
)
def test_an_object_is_masked_part_by_part(mask, item, expected):
    assert root(mask, inputs=(Stream(item),)).objects == [expected]


def test_only_the_literals_of_a_range_are_numbered():
    roles = {"A = 1": Role.RANGE_START, "B = 1": Role.RANGE_END, "C = 2": Role.ALTERNATIVE, "D = 1": Role.FILTER}
    predicates = tuple(Predicate(text, role, "'x'") for text, role in roles.items())
    masked = root(dialect="neoview", predicates=predicates).predicates
    assert [item.text for item in masked] == ["A = ?v1", "B = ?v1", "C = ?v2", "D = ?"]
    assert {(item.label, item.masks_literals) for item in masked} == {("?", False)}


@pytest.mark.parametrize(
    ("text", "masks_literals"),
    [
        ("A = 1", True),
        ("A = 'why?'", True),
        ("X = 1", True),
        ("A = A", False),
        ("A = ?", False),
        ("A = :H1 + 1", False),
    ],
)
def test_a_db2_predicate_says_whether_its_markers_were_literals(text, masks_literals):
    (masked,) = root(predicates=(Predicate(text, Role.FILTER, ""),)).predicates
    assert masked.masks_literals is masks_literals


@pytest.mark.parametrize(
    ("code", "masked"), [("EXP0020W", "EXP0020W"), ("WARNING[6008]", "WARNING[6008]"), ("SMITH", "?")]
)
def test_a_diagnostic_keeps_only_its_code(code, masked):
    assert redact(plan(diagnostics=(Diagnostic(code, "for SMITH", 7),))).diagnostics == (Diagnostic(masked, "?", 7),)


def test_a_warning_about_statistics_still_names_its_table():
    (masked,) = renamed(plan(diagnostics=(Diagnostic("EXP0020W", 'The table "S"."T" had 5', 7, True),))).diagnostics
    assert masked.text == 'The table "<S>"."<T>" had ?'
    assert [str(item.object) for item in masked.unmeasured] == ["<S>.<T>"]


def test_the_parsers_own_caveat_stays():
    caveats = (Caveat("it's cut off", 3),)
    assert redact(plan(caveats=caveats)).caveats == caveats


CPUS = NodeMap("(\\NSK:0, node2:1)", 2, (("\\NSK:0", 1),))


@pytest.mark.parametrize(
    ("mask", "cpus", "expected"),
    [
        (redact, CPUS, CPUS),
        (renamed, CPUS, NodeMap("(\\<NSK>:0, \\<node2>:1)", 2, (("\\<NSK>:0", 1),))),
        (redact, NodeMap("SMITH"), NodeMap("?")),
        (redact, NodeMap("('x')", 1), NodeMap("?", 1)),
    ],
)
def test_a_node_map_stays_if_it_could_be_read(mask, cpus, expected):
    exchange = Exchange(Route.PROCESSES, Side(), Side(), False, True, node_map=cpus)
    assert root(mask, "neoview", exchange=exchange).exchange.node_map == expected
