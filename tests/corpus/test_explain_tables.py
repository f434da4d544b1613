import csv

import explainer
from explainer.dialects.db2 import split_name
from tests.support.explain_tables import database, files_of, plans_in, tables_of


def facts(plan):
    return [
        (split_name(op.name).base, op.input_ids, op.objects, op.rows, op.actual_rows, op.cost, op.predicates)
        for op in plan.operators.values()
    ]


def reports(corpus):
    return [explainer.parse(next(corpus.glob(f"db2/labs-blu-actuals-q{n}*")).read_bytes())[0] for n in (1, 2)]


def tables(corpus):
    return {
        path.stem.removeprefix("EXPLAIN_"): list(csv.DictReader(path.read_text().splitlines()))
        for path in corpus.glob("db2-tables/*.csv")
    }


def test_the_export_gives_the_plans_of_its_reports(corpus):
    plans = plans_in({path.name: path.read_bytes() for path in corpus.glob("db2-tables/*")})
    assert list(map(facts, plans)) == list(map(facts, reports(corpus)))
    assert not explainer.diff(reports(corpus), plans)
    explainer.assert_plan_ok(plans)


def test_as_a_spreadsheet_saves_it(corpus):
    def spell(value):
        if value.startswith("2025-"):
            return f"24.02.2025 {value[11:19]}"
        return value.replace(".", ",") if value.count(".") == 1 and value[0] in "-0123456789" else value.strip()

    plans = plans_in(files_of(tables(corpus), spell, delimiter=";", encoding="utf-8-sig"))
    assert list(map(facts, plans)) == list(map(facts, reports(corpus)))


def test_a_connection_gives_the_newest(corpus):
    assert facts(*explainer.from_explain_tables(database(tables(corpus)))) == facts(reports(corpus)[1])


def test_a_table_of_unknown_organization_gets_no_index_advice(corpus, cli, tmp_path):
    for path in (corpus / "db2-tables").glob("*.csv"):
        if path.name != "EXPLAIN_OBJECT.csv":
            (tmp_path / path.name).write_bytes(path.read_bytes())
    result = cli("check", tmp_path)
    assert "2 plans checked" in result.out
    assert "CREATE INDEX" not in result.out


def test_no_real_report_looks_cut_as_an_export(corpus):
    paths = [*corpus.glob("db2/*.exfmt"), *corpus.glob("db2-more/*.exfmt")]
    plans = [plan for path in paths for plan in explainer.parse(path.read_bytes())]
    doubts = [caveat.message for plan in plans for caveat in plans_in(files_of(tables_of(plan)))[0].caveats]
    assert (len(plans) >= 13, doubts) == (True, [])
