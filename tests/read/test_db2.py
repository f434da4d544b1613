import pytest

import explainer
from explainer.errors import ReadError
from explainer.ir import Form, JoinType, Kind, Location, Route
from explainer.read import read
from tests.support import db2
from tests.support.helpers import failures, plan_of, sample, structure, verdicts

JOIN = sample("db2-join.exfmt")


def test_a_report_gives_typed_facts():
    plan = plan_of(JOIN)
    queue, ship = plan.operators[2], plan.operators[8]
    assert (plan.form, plan.order_by, plan.sort_heap_bytes) == (Form.REPORT, None, 4096 * 4096)
    assert dict(plan.context)["optimization level"] == "5"
    assert (queue.name, queue.route, queue.merges) == ("MDTQ", Route.PROCESSES, True)
    assert [(key.column.name, key.descending) for key in queue.exchange.merge_keys] == [("TOTAL", True)]
    assert queue.inputs[0].location is Location.MANY
    assert ship.ship == ("ORASRV", 'SELECT A0."ID", A0."NAME" FROM "CRM"."CUSTOMER" A0', False)
    assert JOIN.splitlines()[ship.line - 1].split()[-1] == "SHIP"


def test_the_three_forms_give_the_same_operators():
    plans = [plan_of(sample(f"db2-parallel-fetch{form}.exfmt")) for form in ("", ".graph", ".details")]
    assert [plan.form for plan in plans] == [Form.REPORT, Form.GRAPH, Form.DETAILS]
    assert structure(plans[0]) == structure(plans[1]) == structure(plans[2])


def test_shared_temps_cycles_and_unions():
    operators = plan_of(sample("db2-recursive.graph.exfmt")).operators
    assert [operators[id].input_ids for id in (3, 11, 7, 5)] == [[4], [4], [4], [6, 9, 10]]
    assert operators[2].join.type is JoinType.LEFT


def test_a_parent_right_over_a_middle_leg():
    text = sample("db2-recursive.graph.exfmt").replace(
        "+----------------++----------------+", "+-----------------+----------------+"
    )
    assert plan_of(text).operators[5].input_ids == [6, 9, 10]


def test_a_repeat_may_be_drawn_above_its_subtree():
    temp = db2.Op("TEMP", db2.scan())
    text = db2.graph(db2.join(db2.Op("FILTER", db2.Op("TBSCAN", temp)), db2.Op("TBSCAN", temp)))
    assert plan_of(text).operators[5].input_ids == [6]


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ({"TQSEND": "SCATTER"}, "STQ"),
        ({"TQSEND": "BROADCAST", "TQMERGE": "TRUE", "LISTENER": "TRUE"}, "MBTQ*"),
        ({"TQSEND": "DIRECTED", "TQ_TYPE": "LOCAL", "TQMERGE": "TRUE"}, "LMTQ"),
        ({"TQSEND": "DIRECTED", "TQORIGIN": "ASYNCHRONY"}, "ATQ"),
        ({"TQORIGIN": "ROW-ORGANIZED DATA"}, "RCTQ"),
    ],
)
def test_details_give_a_queues_letters_back(arguments, name):
    assert plan_of(db2.details(db2.Op("TQ", db2.scan(), **arguments))).operators[2].name == name


def test_a_graph_can_lack_lines_of_figures():
    text = "RETURN\n(   1)\n I/O\n  |\nTBSCAN\n(   2)\n  7\n  |\nTABLE: APP\n  T\n  Q1\n"
    scan = plan_of(text).operators[2]
    assert (scan.rows.value, scan.cost.value, scan.io_cost.value, str(scan.objects[0])) == (
        None,
        None,
        7,
        "APP.T",
    )


def test_a_decimal_comma():
    assert (
        plan_of(sample("db2-parallel-fetch.graph.exfmt").replace("1224.55", "1224,55")).operators[2].cost.value
        == 1224.55
    )


def test_keys_under_repeated_names_and_wrapped_values_are_collected():
    text = JOIN.replace("1: Q1.TOTAL(D)\n", "1: Q1.TOTAL(D)\n\t\tSORTKEY : (Sort Key column)\n\t\t\t2: Q1.A+B C(A)\n")
    plan = plan_of(text.replace(' FROM "CRM"', '\n\t\t\tFROM "CRM"'))
    assert [key.column.name for key in plan.operators[4].sort.keys] == ["TOTAL", "A+B C"]
    assert plan.operators[8].ship == plan_of(JOIN).operators[8].ship


def test_unknown_operators_arguments_and_parts_are_kept_or_passed_over():
    text = db2.report(db2.tq(db2.Op("WARP", db2.join(db2.scan(), db2.scan()), FACTOR=9), merge=["Q1.K(A)"]))
    odd = "\t\tNews:\n\t\t-----\n\t\tSchema: X\n\t\tColumn Names:\n\t\t-----\n\t\t+A\n\t\tInput Streams:"
    text = text.replace("\t\tInput Streams:", odd) + "\nNotes:\n------\nTODO: (soon)\n"
    warp = plan_of(text).operators[3]
    assert (warp.kind, dict(warp.fields)["FACTOR"], warp.input_ids) == (Kind.OTHER, "9", [4])
    assert verdicts(text) == []


@pytest.mark.parametrize(
    "inside",
    [
        "Access Plan:\n-----------",
        "Plan Details:\n-------------",
        "Optimized Statement:\n------",
        "Estimated Cost = 1",
    ],
)
@pytest.mark.parametrize("around", ["'\n{}\n'", "1 /*\n{}\n*/"])
def test_a_statement_can_hold_headings(inside, around):
    statement = f"SELECT {around.format(inside)} FROM APP.ORDERS"
    plan = plan_of(db2.report(db2.scan(), statement, optimized=statement))
    assert plan.statement == plan.rewritten_statement == statement


def test_a_statement_cut_inside_a_literal_hides_nothing():
    plan = plan_of(db2.report(db2.scan(predicates=["(Q1.V = 'x')"]), "SELECT K FROM T WHERE V = 'ab"))
    assert (plan.form, len(plan.operators[2].predicates)) == (Form.REPORT, 1)


def test_statements_of_one_instance_share_its_context():
    first, second = explainer.parse(JOIN + JOIN[JOIN.index("---------------- STATEMENT") :])
    assert second.context == first.context
    assert second.line > first.line


def test_plans_of_both_databases_among_other_text():
    names = [
        "db2-join.exfmt",
        "neoview-join.table.explain",
        "db2-recursive.graph.exfmt",
        "db2-parallel-fetch.graph.exfmt",
        "neoview-join.rows.explain",
    ]
    plans = explainer.parse("\nAnd this one:\n\n".join(map(sample, names)))
    assert list(map(structure, plans)) == [structure(plan_of(sample(name))) for name in names]


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("MDTQ", "DTQ ", "name of operator 2"),
        (" BTQ", " STQ", "name of operator 7"),
        ("From Operator #8", "From Operator #6", "inputs of operator 7"),
    ],
)
def test_a_disagreement_that_a_verdict_depends_on_refuses_the_plan(old, new, what):
    with pytest.raises(ReadError, match=f"graph and details disagree on the {what}"):
        explainer.parse(JOIN.replace(old, new))


def test_a_disagreement_on_figures_is_said(cli):
    text = JOIN.replace("20000", "30000", 1)
    assert verdicts(text) == [("note", "doubtful-text", "return")]
    assert "disagree on the rows of operator 7: 30000 on line" in cli("--format", "graph", stdin=text).err


def test_cut_details_are_said_and_prove_less():
    text = sample("faulty/merge-key-mismatch.exfmt")
    cut = text[: text.index("\t5) HSJOIN")]
    assert failures(text) != failures(cut) == []
    assert "cut off" in plan_of(cut).caveats[0].message


def test_a_whole_plan_is_kept_beside_a_cut_one():
    graph = sample("db2-parallel-fetch.graph.exfmt")
    plans, errors, _ = read(graph[: graph.index("SHIP")] + "\n" + JOIN + JOIN[: JOIN.index("Access Plan")])
    assert (len(plans), len(errors)) == (1, 2)


def test_a_stray_numbered_line_does_not_stop_the_details():
    assert structure(plan_of(JOIN.replace("\t3) TBSCAN", "\t1) See below\n\t3) TBSCAN"))) == structure(plan_of(JOIN))


def test_a_report_that_ends_with_its_graph_says_so():
    assert verdicts(JOIN[: JOIN.index("Plan Details")]) == [("note", "doubtful-text", "return")]


def test_a_queue_of_another_kind_in_the_details_is_said():
    (caveat,) = plan_of(JOIN.replace(" BTQ", " ATQ")).caveats
    assert "kind of table queue of operator 7: ATQ" in caveat.message


def test_an_xml_scan_is_a_leaf():
    assert plan_of(db2.graph(db2.join(db2.Op("GENROW"), db2.Op("XSCAN"), "NLJOIN"))).operators[4].inputs == ()


def test_prose_after_a_cut_is_no_objects_name():
    graph = db2.graph(db2.join(db2.Op("GENROW"), db2.scan()))
    with pytest.raises(ReadError, match="incomplete plan"):
        explainer.parse(graph[: graph.index("ORDERS")].rstrip(" ") + "Thanks\n")
