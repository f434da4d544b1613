import re

import pytest

import explainer
from explainer.ir import Location, Shows
from explainer.properties import Analysis
from explainer.read import read
from tests.support.helpers import FORMS, ROOT, failures, plan_of, sample, structure, verdicts
from tests.support.mangle import HARMLESS, HOSTILE, MOVING, WITHOUT_COLUMNS

SERIAL, PARTITIONED, FEDERATED = SAMPLES = [
    sample(f"db2expln-{name}.expln") for name in ("serial", "partitioned", "federated")
]
STEPS_ALONE = SERIAL[: SERIAL.index("Optimizer Plan")]
UNMERGED = re.sub(r".*Output Sorted\n.*\n.*\n", "", PARTITIONED)
VIEWS = ["tree", "graph", "summary", "report", "table", "shape", "json", "dot", "mermaid", "html"]
RESULT = "Return Data to Application"


def section(*steps, statement="select 1"):
    lines = ["Statement:", statement, "Estimated Cost = 1.0", "Estimated Cardinality = 9.0", *steps, "End of section"]
    return "\n".join(lines) + "\n"


def scan(table, depth=0, *more):
    lines = [f"Access Table Name = S.{table}  ID = 2,4", "|  Relation Scan", *more]
    return "\n".join("|  " * depth + line for line in lines)


def index(name, depth=0):
    lines = ["Access Table Name = S.T  ID = 2,4", f"|  Index Scan:  Name = S.{name}  ID = 1", "|  Index-Only Access"]
    return "\n".join("|  " * depth + line for line in lines)


def outline(text):
    visits = plan_of(text).walk()
    return " ".join(f"{v.depth}{v.operator.name}" + "".join(f":{o.name}" for o in v.operator.objects) for v in visits)


def test_the_drawing_gives_ids_rows_and_costs():
    plan = plan_of(SERIAL)
    assert structure(plan) == {
        1: ("RETURN", [2], [], 240),
        2: ("HSJOIN", [3, 5], [], 240),
        3: ("FETCH", [4], ["SHOP.SALES"], 1200),
        4: ("IXSCAN", [], ["SHOP.SALES_IX1"], 1200),
        5: ("TBSCAN", [], ["SHOP.ITEMS"], 400),
    }
    assert (plan.operators[3].cost.value, plan.shows) == (810.2, Shows.FULL_NAMES | Shows.COSTS)


def test_an_older_drawing_has_only_names_and_ids():
    drawing = "RETURN\n(  1)\n|\nNLJOIN\n(  2)\n/  \\\nTBSCAN TBSCAN\n(  3) (  7)\n| |\nTable: Table:\nS S\nA B\n"
    text = section(scan("A"), "Nested Loop Join", scan("B", 1), RESULT) + f"Optimizer Plan:\n{drawing}"
    assert plan_of(text).operators[2].input_ids == [3, 7]


def test_opids_number_the_operators():
    text = section("(    7) Access Table Name = S.A  ID = 2,4", "(    7) |  Relation Scan", f"(    1) {RESULT}")
    assert list(plan_of(text).operators) == [1, 7]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([scan("A"), "Left Outer Merge Join", scan("B", 1), RESULT], "1>MSJOIN 2TBSCAN:A 2TBSCAN:B"),
        (
            [scan("A"), "Nested Loop Join", scan("B", 1, "|  Sargable Predicate(s)", f"|  |  {RESULT}")],
            "1NLJOIN 2TBSCAN:A 2TBSCAN:B",
        ),
        (
            ["(", scan("A", 1), "UNION", scan("B", 1), "UNION", scan("C", 1), ")", RESULT],
            "1UNION 2TBSCAN:A 2TBSCAN:B 2TBSCAN:C",
        ),
        (["UNION", scan("A", 1), scan("B", 1), RESULT], "1UNION 2TBSCAN:A 2TBSCAN:B"),
        ([scan("A"), "Update:  Table Name = S.A  ID = 2,4"], "1UPDATE:A 2TBSCAN:A"),
        ([scan("A"), "Shuffle Rows 'SECRET'", "|  Gently", RESULT], "1SHUFFLE_ROWS 2TBSCAN:A"),
        ([scan("A"), "Distinct Filter  #Columns = 1", RESULT], "1UNIQUE 2TBSCAN:A"),
        (
            ["Data Stream 1:", "|  Piped", scan("A", 1), "End of Data Stream 1", "Access Data Stream 1", RESULT],
            "1TBSCAN:A",
        ),
        (
            [
                *(index("I"), "Insert Into Sorted Temp Table  ID = t1"),
                *(index("J"), "Insert Into Sorted Temp Table  ID = t2"),
                *("Index ORing Preparation", "|  Access Table Name = S.T  ID = 2,4", RESULT),
            ],
            "1FETCH:T 2RIDSCN 3SORT 4IXSCAN:I 3SORT 4IXSCAN:J",
        ),
        (
            [
                *("Index ANDing", "|  Index ANDing Bitmap Build Using Row IDs", index("I", 2)),
                *("|  Index ANDing Bitmap Probe Using Row IDs", index("J", 2), RESULT),
            ],
            "1IXAND 2IXSCAN:I 2IXSCAN:J",
        ),
        (
            [
                *("Process Using 4 Subagents", scan("A", 1), "|  Insert Into Asynchronous Local Table Queue  ID = q1"),
                *("Access Local Table Queue  ID = q1  #Columns = 1", RESULT),
            ],
            "1LTQ 2TBSCAN:A",
        ),
    ],
)
def test_steps_become_operators(steps, expected):
    assert outline(section(*steps)) == f"0RETURN {expected}"


@pytest.mark.parametrize(
    "text",
    [
        section(scan("A"), scan("B"), RESULT),
        section(scan("A")),
        section("Hash Join", scan("B", 1), RESULT),
        section("Access Temp Table  ID = t1", RESULT),
        section("Access Table Queue  ID = q1", RESULT),
        section(scan("A", 0, "|  1: 'two"), "Lines'", RESULT),
        SERIAL.replace("SALES        ITEMS", "SALES        OTHER"),
        SERIAL.replace("HSJOIN", "MSJOIN"),
        PARTITIONED.replace("\nSubsection #1:", ""),
    ],
)
def test_what_cannot_be_settled_is_refused(text):
    plans, errors, _ = read(text)
    assert (plans, len(errors)) == ([], 1)
    assert "cannot be read" not in errors[0].message


SORT, READ = "Insert Into Sorted Temp Table  ID = t{}", "Access Temp Table  ID = t{}"
FETCH = "|  Access Table Name = S.T  ID = 2,4"
OLD_INDEX = index("I").replace("|  Index-Only", "|  |  Index-Only")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([scan("A", 0, "|  Predicate Aggregation"), "Aggregation Completion", RESULT], "1GRPBY 2TBSCAN:A"),
        (
            ["Access Global Temp Table  ID = 3,2", "|  Sargable Predicate(s)", "|  |  Predicate Aggregation", RESULT],
            "1GRPBY 2ACCESS_GLOBAL_TEMP_TABLE",
        ),
        ([scan("A"), "Insert Into Global Temp Table  ID = 3,2"], "1INSERT_INTO_GLOBAL_TEMP_TABLE 2TBSCAN:A"),
        ([OLD_INDEX, "|  |  Sargable Index Predicate(s)", f"|  |  |  {RESULT}"], "1IXSCAN:I"),
        (
            [OLD_INDEX, f"|  |  |  {SORT.format(1)}", "List Prefetch RID Preparation", FETCH, RESULT],
            "1FETCH:T 2RIDSCN 3SORT 4IXSCAN:I",
        ),
        ([scan("A"), f"Create/{SORT.format(1)}", READ.format(1), RESULT], "1TBSCAN 2SORT 3TBSCAN:A"),
        ([scan("A"), "Hash Join", scan("B", 1), "|  Hash Code Size: 24 bits", RESULT], "1HSJOIN 2TBSCAN:B 2TBSCAN:A"),
        ([scan("A", 0, "|  Sargable Predicate(s)", "|  |  User Defined Function Name = S.F"), RESULT], "1TBSCAN:A"),
        ([index("I"), "|  #Key Columns = 1", "|  |  1: 'O'BRIEN'", RESULT], "1IXSCAN:I"),
        (
            [
                *("Index ORing Preparation", index("I", 1), f"|  {SORT.format(1)}", index("J", 1)),
                *(f"|  {SORT.format(2)}", "List Prefetch Preparation", FETCH, RESULT),
            ],
            "1FETCH:T 2RIDSCN 3SORT 4IXSCAN:I 3SORT 4IXSCAN:J",
        ),
        (
            [
                *(index("K"), SORT.format(1), index("I"), SORT.format(2), index("J"), SORT.format(3)),
                *("Index ORing Preparation", FETCH, "Merge Join", f"|  {READ.format(1)}", RESULT),
            ],
            "1MSJOIN 2FETCH:T 3RIDSCN 4SORT 5IXSCAN:I 4SORT 5IXSCAN:J 2TBSCAN 3SORT 4IXSCAN:K",
        ),
    ],
)
def test_other_layouts_give_the_same_operators(steps, expected):
    assert outline(section(*steps)) == f"0RETURN {expected}"


@pytest.mark.parametrize("change", [("of section", "of Section"), ("1, 2, 3", "1,\n         2, 3")])
def test_other_spellings_read_alike(change):
    assert failures(UNMERGED.replace(*change)) == [("error", "missing-merge", "btq")]


def test_a_join_whose_line_is_lost_is_no_subquery():
    plans, errors, _ = read(section(scan("A"), scan("B", 1), RESULT))
    assert (plans, len(errors)) == ([], 1)


@pytest.mark.parametrize("words", ["Access", "Asynchronous"])
def test_an_unknown_word_in_a_queues_line_could_be_the_merge(words):
    assert failures(UNMERGED.replace(f"{words} Table Queue", f"{words} Merging Table Queue")) == []


def test_a_change_on_many_partitions_needs_no_queue_to_the_coordinator():
    steps = ("Coordinator Subsection:", "Distribute Subsection #1", "|  Broadcast to Node List", "|  |  Nodes = 0, 1")
    assert failures(section(*steps, "Subsection #1:", scan("A"), "Delete:  Table Name = S.A  ID = 2,4")) == []


def test_deep_nesting_does_not_recurse():
    joins = (f"{scan('A', depth)}\n{'|  ' * depth}Hash Join" for depth in range(1100))
    assert len(plan_of(section(*joins, scan("A", 1100), RESULT)).operators) == 2202


def test_a_package_has_many_sections_and_some_have_no_plan():
    bodies = [
        section(scan("A"), RESULT),
        "Statement:\nset x\nSET Statement\nEnd of section\n",
        section(scan("B"), RESULT),
    ]
    sections = (f"-------- SECTION --------\nSection = {n}\n{body}" for n, body in enumerate(bodies, 1))
    plans, errors, notices = read("**** PACKAGE ****\nQuery Optimization Class = 3\n" + "".join(sections))
    assert ([plan.optimization_level for plan in plans], errors) == ([3, 3], [])
    assert [notice.message for notice in notices] == ["this section is a SET statement, which has no plan"]


@pytest.mark.parametrize(("statement", "has_no_plan"), [("commit work", True), ("select 1", False)])
def test_a_section_that_ends_with_its_statement(statement, has_no_plan):
    bodies = (f"Statement:\n{statement}\n", section(scan("B"), RESULT))
    plans, errors, notices = read("".join(f"-------- SECTION --------\nSection = 1\n{body}" for body in bodies))
    assert (len(plans), bool(notices), bool(errors)) == (1, has_no_plan, not has_no_plan)


def test_a_section_of_ddl_alone_is_no_error(cli, tmp_path):
    (path := tmp_path / "ddl.expln").write_text(section("DDL Statement"))
    result = cli("check", path)
    assert (result.status, "is a DDL statement" in result.err) == (0, True)
    (old := tmp_path / "old.expln").write_text(SERIAL)
    assert cli("diff", old, path).status == 1
    with pytest.raises(explainer.ReadError, match="no plan found: this section is a DDL"):
        explainer.parse(path.read_text())


def test_a_queue_that_does_not_merge_loses_the_order():
    assert outline(PARTITIONED) == "0RETURN 1MBTQ 2TBSCAN 3SORT 4TBSCAN:SALES"
    assert failures(PARTITIONED) == []
    assert failures(UNMERGED) == [("error", "missing-merge", "btq")]
    assert failures(UNMERGED.replace("0, 1, 2, 3", "2")) == []
    assert failures(PARTITIONED.replace("Output Sorted", "Output In Sequence")) == []


def test_a_group_by_needs_the_merge_too():
    def grouped(text):
        return text.replace("  order by ticket\n", "").replace(RESULT, f"Final Aggregation\n|  Group By\n{RESULT}")

    assert failures(grouped(PARTITIONED)) == []
    assert failures(grouped(UNMERGED)) == [("error", "missing-merge", "btq")]


def test_substatements_can_follow_the_section():
    steps, rest = FEDERATED.removesuffix("End of section\n").split("Distributed Substatement")
    moved = plan_of(f"{steps}End of section\nDistributed Substatement{rest}")
    assert [op.ship for op in moved.operators.values()] == [op.ship for op in plan_of(FEDERATED).operators.values()]


def test_a_predicate_that_is_only_counted_can_make_an_order_needless():
    filtered = scan("A", 0, "|  Sargable Predicate(s)", "|  |  #Predicates = 1")
    assert failures(section(filtered, RESULT, statement="select c from s.a where c = 1 order by c")) == []


def test_a_ship_needs_a_queue_above_it():
    ship = next(operator for operator in plan_of(FEDERATED).operators.values() if operator.ship)
    assert (ship.ship.server, [str(item) for item in ship.objects]) == ("CRMDB", ["CRM.CUSTOMERS"])
    assert Analysis(plan_of(FEDERATED)).fetches[0].location is Location.MANY
    assert failures(FEDERATED, "parallel") == []
    steps = (
        *("Coordinator Subsection:", "Distribute Subsection #1", "|  Broadcast to Node List", "|  |  Nodes = 0, 1"),
        *("Ship Distributed Subquery #1", "Hash Join", "|  Access Table Queue  ID = q1", RESULT),
        *("Subsection #1:", scan("A"), "Insert Into Synchronous Table Queue  ID = q1", "|  Broadcast to Coordinator"),
    )
    assert failures(section(*steps)) == [("warning", "ship-without-tq", "ship")]


@pytest.mark.parametrize("text", SAMPLES)
def test_pastes_read_like_the_clean_text(text):
    changes = HARMLESS | WITHOUT_COLUMNS | {name: change for name, (change, _) in MOVING.items()}
    changes["no empty lines"] = lambda text: re.sub(r"\n+", "\n", text)
    for name, change in changes.items():
        plans, errors, _ = read(change(text))
        assert ([structure(plan) for plan in plans], errors) == ([structure(plan_of(text))], []), name


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_paste_is_never_passed_over(name):
    other = sample(FORMS[0])
    plans, errors, _ = read(f"{other}\n{HOSTILE[name](STEPS_ALONE)}")
    assert errors or [structure(plan) for plan in plans[1:]] == [structure(plan_of(STEPS_ALONE))]


@pytest.mark.parametrize("text", SAMPLES)
def test_a_cut_is_refused_or_whole(text):
    lines = text.splitlines(keepends=True)
    for cut in range(1, len(lines)):
        for piece in ("".join(lines[:cut]), "".join(lines[cut:])):
            assert not read(piece).plans or outline(piece) == outline(text), cut


@pytest.mark.parametrize("form", FORMS)
def test_other_plans_around_it_are_read(form):
    other = sample(form)
    for cut, refusals in ((SERIAL, 0), (SERIAL[: SERIAL.index("Hash Join")], 1), (SERIAL[SERIAL.index("Hash J") :], 1)):
        plans, errors, _ = read(f"{other}\n{cut}\n{other}")
        assert (len(plans), bool(errors)) == (3 - refusals, bool(refusals))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("privacy", ["--redact", "--anonymize"])
def test_every_view_works_and_keeps_no_value(cli, tmp_path, view, privacy):
    (path := tmp_path / "plans.expln").write_text("".join(SAMPLES))
    result = cli("show", "--format", view, privacy, path)
    assert result.status == 0
    assert not re.search("LEEDS|NORTH" + "|SALES|STORE|CRMDB" * (privacy == "--anonymize"), result.out + result.err)


def test_a_pin_names_the_tables_as_the_statement_does(cli, tmp_path):
    (path := tmp_path / "plan.expln").write_text(SERIAL)
    assert "<IXSCAN TABLE='S' INDEX='SALES_IX1'/>" in cli("show", "--format", "pin", path).out


@pytest.mark.parametrize("text", SAMPLES)
def test_its_report_has_the_same_shape_and_verdict(cli, tmp_path, text):
    (old := tmp_path / "plan.expln").write_text(text)
    (new := tmp_path / "plan.exfmt").write_text(report := cli("show", "--format", "report", old).out)
    assert "the same shape" in cli("diff", old, new).out
    assert verdicts(report) == verdicts(text)


def test_the_cost_of_a_fetch_that_is_not_drawn_is_not_the_joins():
    drawing = (
        "9|RETURN|( 1)|100|!|9|NLJOIN|( 2)|100|/ \\|1 *|TBSCAN / \\|( 3) 9 90|10 IXSCAN Table:|! ( 5) S|9 20 T|"
        "Table: !|S 9|A Index:|S|I"
    )
    inner = index("I", 1).replace("Index-Only Access", "#Columns = 1")
    text = section(scan("A"), "Nested Loop Join", inner, RESULT) + "Optimizer Plan:\n"
    shares = Analysis(plan_of(text + drawing.replace("|", "\n").replace("!", "|"))).cost_fractions
    assert shares == pytest.approx({1: 0, 2: 0, 3: 0.1, 4: 0.7, 5: 0.2})


def test_a_key_value_is_never_kept():
    assert "LEEDS" not in repr(explainer.parse(SERIAL.replace("s.store = 'LEEDS'", "s.store = ?")))


def test_keys_are_shown_and_their_loss_is_seen(cli, tmp_path):
    (old := tmp_path / "old.expln").write_text(SERIAL)
    (new := tmp_path / "new.expln").write_text(re.sub(r"#Key Columns = 1\n(.*\n){4}", "#Key Columns = 0\n", SERIAL))
    assert re.search(r"SALES_IX1 \(STORE, SOLD desc\).*\n.*key STORE", cli("show", old).out)
    assert "the whole index is read" in cli("show", new).out
    result = cli("diff", old, new)
    assert (result.status, "STORE" in result.out) == (1, True)


def test_the_total_cost_alone_is_not_shared_out(cli, tmp_path):
    (path := tmp_path / "plan.expln").write_text(STEPS_ALONE)
    assert "%" not in cli("show", path).out


def test_a_statement_that_did_not_compile_is_named_by_its_code(cli):
    script = (ROOT / "tests/faults/engine/expln-script-ends-quit.expln").read_text()
    result = cli("check", stdin=script.replace("SQL0104N", "SQL0204N").replace("  quit\n", "  select * from nowhere\n"))
    assert (result.status, "SQL0204N" in result.err, "1 explain failed" in result.out) == (0, True, True)
