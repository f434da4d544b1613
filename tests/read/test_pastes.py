"""A text as people really bring it gives the clean file's plans, or a refusal."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explainer
from explainer.ir import Form
from explainer.output import FORMATS
from explainer.read import read
from tests.support import db2, neoview
from tests.support.helpers import FORMS, ROOT, failures, plan_of, sample, structure
from tests.support.mangle import HARMLESS, MOVING, WITHOUT_COLUMNS

TEXTS = [
    *FORMS,
    "faulty/missing-merge.explain",
    "faulty/unordered-merge.explain",
    "faulty/merge-key-mismatch.exfmt",
]


def shown(text, line_of=lambda line: line):
    def moved(item):
        return {**item, "line": line_of(item["line"])} if "line" in item else item

    return json.loads(explainer.render(explainer.parse(text), "json"), object_hook=moved)


@pytest.mark.parametrize("how", HARMLESS)
def test_everything_shown_is_the_same(how):
    for name in TEXTS:
        assert shown(HARMLESS[how](sample(name))) == shown(sample(name)), name


@pytest.mark.parametrize("how", MOVING)
def test_lines_point_into_the_users_text(how):
    mangle, line_of = MOVING[how]
    for name in TEXTS:
        assert shown(mangle(sample(name))) == shown(sample(name), line_of), name


@pytest.mark.parametrize("how", WITHOUT_COLUMNS)
def test_lost_columns_are_read_where_the_rest_settles_the_structure(how):
    for name in [*TEXTS, "db2-parallel-fetch.graph.exfmt"]:
        text = WITHOUT_COLUMNS[how](sample(name))
        plan, clean = plan_of(text), plan_of(sample(name))
        assert structure(plan) == structure(clean)
        assert [(op.line, op.sort, op.group, op.exchange) for op in plan.operators.values()] == [
            (op.line, op.sort, op.group, op.exchange) for op in clean.operators.values()
        ]
        assert failures(text) == failures(sample(name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "name",
    [
        "M\xdcLLER",
        "A\xd1O_\xc9T\xc9",
        "ORDER LINES",
        "\u6ce8\u6587\u660e\u7d30",
        "\u0417\u0410\u041a\u0410\u0417",
    ],
)
def test_names_in_any_script_and_with_blanks(name, encoding):
    if encoding == "cp1252" and max(name) > "\xff":
        name = "CAF\xc9 \u20ac"
    both = db2.join(db2.scan(f"{name}.{name}"), db2.join(db2.scan("APP.B", "Q2"), db2.scan(f"APP.{name}", "Q3")))
    for text in (db2.graph(both), db2.report(both), db2.details(both)):
        plan = plan_of(text.encode(encoding))
        assert [str(item) for op in plan.operators.values() for item in op.objects] == [
            f"{name}.{name}",
            "APP.B",
            f"APP.{name}",
        ]
        assert not plan.caveats
    for write in (neoview.table, neoview.listing, neoview.rows):
        plan = plan_of(write(neoview.root(neoview.scan(f'"{name}"'))).encode(encoding))
        assert plan.operators[1].objects[0].name == f'"{name}"'


def test_every_made_up_file_decodes_rightly_with_one_accent_in_it():
    for path in [*ROOT.glob("tests/cases/*.ex*"), *ROOT.glob("samples/**/*.ex*")]:
        text = (
            path.read_text()
            .replace("ORDERS", "ORD\xc9RS")
            .replace("CUSTOMER", "CUST\xd6MER")
            .replace("SCH.T", "SCH.\xc5")
        )
        for encoding in ("utf-8", "utf-16", "cp1252"):
            assert structure(plan_of(text.encode(encoding))) == structure(plan_of(text)), (
                path.name,
                encoding,
            )


@pytest.mark.parametrize("name", [*FORMS, "db2-parallel-fetch.exfmt", "neoview-self-reference.listing.explain"])
def test_a_plan_cut_at_any_line_is_refused_or_read_whole(name):
    lines = sample(name).splitlines(keepends=True)
    whole = plan_of(sample(name))
    outcomes = set()
    for cut in range(len(lines)):
        for text in ("".join(lines[:cut]), "".join(lines[cut:])):
            plans, errors, _ = read(text)
            outcomes.add(bool(plans))
            assert bool(plans) != bool(errors), cut
            for plan in plans:
                assert structure(plan) == structure(whole), cut
                assert all(finding.level == "note" for finding in explainer.check(plan)), cut
                if whole.form is Form.REPORT and "Plan Details" in text:
                    assert bool(plan.caveats) == any(not op.described for op in plan.operators.values()), cut
    assert outcomes == {True, False}


LINES = sorted({line for name in FORMS for line in sample(name).splitlines()})


@st.composite
def damaged(draw):
    lines = sample(draw(st.sampled_from(FORMS))).splitlines()
    for _ in range(draw(st.integers(1, 4))):
        index = draw(st.integers(0, len(lines) - 1))
        line, column = lines[index], draw(st.integers(0, len(lines[index])))
        junk = draw(st.text("()|/\\+-:.,'\"#?*0123456789 \tQx\xb2\u0663", max_size=4))
        lines[index : index + 1] = draw(
            st.sampled_from(
                [
                    [],
                    [line, line],
                    [line[:column]],
                    [line[:column] + junk + line[column + 1 :]],
                    [draw(st.sampled_from(LINES))],
                ]
            )
        )
    return "\n".join(lines)


@settings(max_examples=500)
@given(damaged() | st.lists(st.sampled_from(LINES), max_size=30).map("\n".join) | st.text() | st.binary())
def test_any_input_gives_plans_or_a_read_error(source):
    plans, errors, _ = read(source)
    assert plans or errors
    assert all(error.line for error in errors)
    for format in FORMATS if plans else ():
        assert format == "html" or explainer.render(plans, format, details=True, redact=format == "json")
    assert not plans or not explainer.diff(plans, plans)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("db2-recursive.graph.exfmt", "TBSCAN"),
        ("neoview-join.table.explain", "4    .    5"),
        ("neoview-join.listing.explain", "SORT =="),
    ],
)
def test_a_plan_whose_top_is_missing_is_refused_beside_a_whole_one(name, start):
    text = sample(name)
    headless = text[text.index(start) :]
    for both in (f"{text}\nAnd:\n{headless}", f"{headless}\nAnd:\n{text}"):
        plans, errors, _ = read(both)
        assert (list(map(structure, plans)), len(errors)) == ([structure(plan_of(text))], 1)


def test_a_cut_report_does_not_adopt_the_next_graph():
    report = sample("db2-join.exfmt")
    (plan,), errors, _ = read(report[: report.index("Access Plan")] + sample("db2-parallel-fetch.graph.exfmt"))
    assert (plan.statement, len(errors)) == (None, 1)
