"""GET STATISTICS beside an explain."""

from dataclasses import replace

import pytest

import explainer
from explainer.read import read
from explainer.read.neoview.measured import tables_fit
from explainer.read.neoview.statistics import TableRows
from tests.support.helpers import plan_of, sample
from tests.support.reports import MASKINGS, differences

TEXT = sample("neoview-statistics.explain")
EXPLAIN, _, RUN = TEXT.partition(">>execute s1;")
RUN = f">>execute s1;{RUN}"
PREPARE = EXPLAIN.partition(">>explain")[0]
HEAD = RUN.partition("   LC   RC   Id")[0]
END = "\n--- SQL operation complete.\n"
PERTABLE = """   Id       DOP Table Name
  EstRowsAccess       ActRowsAccess    EstRowsUsed         ActRowsUsed SE_IOs SE_IO_KBytes SE_IO_SumTime SE_IO_MaxTime
    1         4 CAT.SCH.ORDERS
              0           2,000,000            100             800,000      4            0        17,013         9,595
    2         4 CAT.SCH.ITEMS
              0           4,000,000              5           4,000,000      4            0        17,013         9,595
"""
SCRATCH = """
   Id             TDBName                Mode       DOP      TopN            BMOPhase     InterimRowCount      CPUTime
              BMOHeapUsed    BMOHeapAllocated           BMOHeapWM           EstMemory    BMOSpaceBufSz  BMOSpaceBufCnt
               ScrFileCnt           ScrIOSize           ScrIORead        ScrIOWritten        ScrIOTime    ScrIOMaxTime
    8        EX_HASH_GRBY                DISK         1        -1           READ_ROWS                0           3,392
                        4               1,024               7,6870.07                              256               0
                        {files}                  -1                   0                   0          0               0
"""


def actuals(text, number=0):
    reading = read(text)
    assert not reading.errors
    operators = reading.plans[number].operators
    return {id: operator.actual_rows.value for id, operator in operators.items() if operator.actual_rows.text}


def test_rows_are_for_one_request_and_an_exchanges_times_add_up():
    assert actuals(TEXT) == {6: 20, 5: 20, 4: 4e6, 3: 4e6, 2: 5, 1: 800_000}
    assert plan_of(TEXT).operators[4].cpu_seconds == 0.46


def test_the_rules_and_the_first_screen_use_them():
    assert [(note.rule, note.operator) for note in explainer.check(TEXT)] == [("estimate-off", 1)]
    assert "66.1s of CPU time, 88% of it in the table scan of ITEMS" in explainer.render(TEXT)


def test_the_older_sequence_of_columns():
    rows = [line.split() for line in RUN.splitlines() if " EX_" in line]
    lines = [" ".join([id, lc, rc, pa, ex, frag, name, *rest]) for lc, rc, id, pa, ex, frag, name, _, *rest in rows]
    heading = "Id LCId RCId PaId ExId Frag TDB Name Dispatches Oper CPU Records Records\n Time Est. Used Act. Used\n"
    assert actuals(EXPLAIN + HEAD + heading + "\n".join(lines) + END) == actuals(TEXT)


def test_tables_alone():
    assert actuals(EXPLAIN + HEAD + PERTABLE + END) == {1: 800_000, 2: 5}


@pytest.mark.parametrize("earlier", ["", RUN])
@pytest.mark.parametrize("files", [0, 3])
def test_spills(earlier, files):
    text = EXPLAIN + earlier + HEAD + PERTABLE + SCRATCH.format(files=files) + END
    assert plan_of(text).operators[5].spilled is bool(files)
    assert ("spill" in [note.rule for note in explainer.check(text)]) is bool(files)


@pytest.mark.parametrize(
    "run",
    [
        RUN.replace("'open'", "'shut'"),
        RUN.replace("EX_ONLJ ", "EX_HASHJ"),
        RUN.replace("CAT.SCH.ITEMS", "CAT.SCH.ITEMS_IX"),
        RUN.replace("EX_SPLIT_BOTTOM              4", "EX_SPLIT_BOTTOM              8"),
        RUN.replace("2026/03/01 10:01:12.000000", "-1"),
        RUN.replace("Code           100", "Code           -8007"),
        f">>update statistics for table orders on every column;\n{PREPARE}{HEAD}{PERTABLE}{END}",
    ],
)
def test_what_may_be_of_another_plan_or_is_unfinished_is_not_attached(run):
    assert actuals(EXPLAIN + run) == {}


def test_the_executors_tree_vouches_for_a_later_compilation():
    assert actuals(f"{EXPLAIN}>>cqd detailed_statistics 'all';\n{PREPARE}{RUN}") == actuals(TEXT)


def test_of_two_compilations_only_the_one_that_ran():
    assert (actuals(EXPLAIN + TEXT, 0), actuals(EXPLAIN + TEXT, 1)) == ({}, actuals(TEXT))


def test_a_plan_without_its_statement_gets_a_notice():
    reading = read(TEXT[TEXT.index("LC   RC   OP") :])
    assert "not certain" in reading.notices[0].message
    assert not any(operator.actual_rows.text for operator in reading.plans[0].operators.values())


def test_a_cut_report_is_whole_or_refused():
    start = TEXT.index("ExId") + 4
    for end in range(start, len(TEXT), 7):
        reading = read(TEXT[:end])
        figures = [operator.actual_rows for operator in reading.plans[0].operators.values()]
        said = reading.errors or reading.notices
        assert not any(figure.text for figure in figures) if said else actuals(TEXT[:end]) == actuals(TEXT)


@pytest.mark.parametrize("masking", MASKINGS.values())
def test_a_report_keeps_the_run(masking):
    assert differences([masking(plan_of(TEXT + HEAD + PERTABLE + SCRATCH.format(files=1) + END))]) == []


def test_a_run_on_another_schemas_tables_is_not_attached():
    text = f"{EXPLAIN}>>set schema other;\n{PREPARE}{RUN.replace('CAT.SCH', 'CAT.OTHER')}"
    assert actuals(text) == {}
    assert "not certain" in read(text).notices[0].message
    assert actuals(f">>set schema sch;\n{EXPLAIN}>>SET SCHEMA SCH;\n{PREPARE}{RUN}") == actuals(TEXT)


@pytest.mark.parametrize(("schema", "fits"), [("CAT.SCH", True), ("SCH", True), ("CAT.OTHER", False), ("X.SCH", False)])
def test_a_schema_that_the_plan_names_must_be_the_runs(schema, fits):
    plan = plan_of(EXPLAIN)
    operators = {
        id: replace(operator, inputs=tuple(in_schema(stream, schema) for stream in operator.inputs))
        for id, operator in plan.operators.items()
    }
    tables = [TableRows("CAT.SCH.ORDERS", 1), TableRows("CAT.SCH.ITEMS", 1)]
    assert tables_fit(replace(plan, operators=operators), tables) is fits


def in_schema(stream, schema):
    if isinstance(stream.source, int):
        return stream
    source = stream.source._replace(schema=schema)
    return stream._replace(source=source)


def test_a_run_that_reads_one_table_twice_is_not_of_a_plan_that_reads_two():
    assert actuals(EXPLAIN + HEAD + PERTABLE.replace("ITEMS", "ORDERS") + END) == {}


@pytest.mark.parametrize("run", [RUN, HEAD + PERTABLE + END])
def test_a_summary_with_correlation_names(run):
    def named(orders, items):
        return EXPLAIN.replace("ORDERS", f"{orders:6}").replace("ITEMS", f"{items:5}")

    assert actuals(named("O", "I") + run) == actuals(EXPLAIN + run) != {}
    assert actuals(named("O", "X") + run) == {}


@pytest.mark.parametrize("quote", "'\"")
def test_a_source_that_is_cut_inside_quotes(quote):
    short = PREPARE.partition(" from ")[2].partition("\n")[0]
    long = short.replace("'open'", f"'open' and o.x = {quote}{'Q' * 300}{quote}")
    run = RUN.replace(short, long[:254]).replace("Length        109", f"Length        {len(long)}")
    assert actuals(EXPLAIN.replace(short, long) + run) == actuals(TEXT)
    assert actuals(EXPLAIN.replace(short, long.replace("Q", "R")) + run) == {}
