import re
from xml.etree import ElementTree

import pytest

import explainer
from explainer.errors import UsageError
from tests.support import db2, large, neoview
from tests.support.db2 import Object, Op


def flat(pin):
    return re.sub(r"\n *", "", pin)


def requests(top, **more):
    pin = flat(explainer.render(db2.report(top, **more), "pin"))
    return re.fullmatch(r"/\* <OPTGUIDELINES>(.*)</OPTGUIDELINES> \*/", pin)[1]


def table(number):
    return db2.scan(f"APP.T{number}", f"Q{number}")


def index(name="IX", alias="Q1"):
    return db2.scan(f"APP.{name}", alias, "INDEX")


def fetch(below, kind="TABLE"):
    return Op("FETCH", below, Object("APP.T1", kind))


def row_ids(*legs):
    return fetch(Op("RIDSCN", *(Op("SORT", leg) for leg in legs)))


T1, T2, T3 = (f"<TBSCAN TABID='Q{number}'/>" for number in (1, 2, 3))
ANDED = "<IXAND TABID='Q1'><INDEX IXNAME='A'/><INDEX IXNAME='B'/></IXAND>"
SEMIJOINS = [db2.join(table(n), index(f"F{n}"), "NLJOIN") for n in (2, 3)]


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (db2.tq(db2.sort(table(1), "Q1.K(A)")), T1),
        (fetch(index()), "<IXSCAN TABID='Q1' INDEX='IX'/>"),
        (row_ids(index()), "<LPREFETCH TABID='Q1' INDEX='IX'/>"),
        (row_ids(index("A"), index("B")), "<IXOR TABID='Q1'/>"),
        (row_ids(Op("IXAND", index("A"), index("B"))), ANDED),
        (row_ids(Op("IXAND", *SEMIJOINS)), "<IXAND TABID='Q1' STARJOIN='TRUE'/>"),
        (db2.join(table(2), db2.join(table(3), table(1), "MSJOIN")), f"<HSJOIN>{T2}<MSJOIN>{T3}{T1}</MSJOIN></HSJOIN>"),
        (db2.join(table(1), db2.ship()), f"<HSJOIN>{T1}<ACCESS TABID='Q2'/></HSJOIN>"),
        (db2.join(fetch(index(), "CO-TABLE"), table(2)), f"<HSJOIN><ACCESS TABID='Q1'/>{T2}</HSJOIN>"),
        (Op("UNION", table(1), db2.join(table(2), table(3))), f"{T1}<HSJOIN>{T2}{T3}</HSJOIN>"),
        (db2.join(Op("FILTER", table(1), table(3)), table(2)), f"<HSJOIN>{T1}{T2}</HSJOIN>{T3}"),
        (Op("ZZJOIN", table(1), table(2)), T1 + T2),
        (db2.join(table(1), db2.group(table(2))), T1 + T2),
        (db2.join(table(1), db2.group(table(2), columns="+Q3.K")), f"<HSJOIN>{T1}<ACCESS TABID='Q3'/></HSJOIN>{T2}"),
        (Op("UNION", table(1), index(), table(2)), T2),
    ],
)
def test_requests(top, expected):
    assert requests(top) == expected


def test_a_join_request_stays_inside_one_from_clause():
    top = db2.join(db2.join(table(1), table(2), OUTERJN="LEFT"), table(4))
    optimized = "SELECT Q4.K FROM (SELECT Q1.K FROM APP.T1 AS Q1 LEFT OUTER JOIN APP.T2 AS Q2 ON Q1.K = Q2.K) AS Q3, "
    assert requests(top, optimized=optimized + "APP.T4 AS Q4") == (
        f"<HSJOIN><ACCESS TABID='Q3'/><TBSCAN TABID='Q4'/></HSJOIN><HSJOIN>{T1}{T2}</HSJOIN>"
    )


def test_a_union_is_joined_by_its_own_number():
    optimized = "SELECT 1 FROM (SELECT 1 FROM APP.T1 AS Q1 UNION ALL SELECT 1 FROM APP.T2 AS Q2) AS Q4, APP.T3 AS Q3"
    top = db2.join(table(3), Op("UNION", table(1), table(2)))
    assert requests(top, optimized=optimized) == f"<HSJOIN>{T3}<ACCESS TABID='Q4'/></HSJOIN>{T1}{T2}"


def test_a_shared_temporary_table_is_asked_for_once():
    temp = Op("TEMP", db2.join(table(1), table(2)))
    assert requests(db2.join(Op("TBSCAN", temp), Op("TBSCAN", temp))) == f"<HSJOIN>{T1}{T2}</HSJOIN>"


def test_without_q_numbers_the_statement_names_the_tables():
    text = db2.report(db2.join(table(1), table(2)), "SELECT 1 FROM APP.T1 A, APP.T2")
    pin = flat(explainer.render(re.sub(r"Q\d\.?", lambda match: " " * len(match[0]), text), "pin"))
    assert "<HSJOIN><TBSCAN TABLE='A'/><TBSCAN TABLE='APP.T2'/></HSJOIN>" in pin


@pytest.mark.parametrize("name", ["a*/b/*c", "A'<&>B", "lower"])
def test_an_odd_name_stays_text(name):
    pin = explainer.render(db2.report(index(name)), "pin")
    assert (pin.count("/*"), pin.count("*/")) == (1, 1)
    assert ElementTree.fromstring(pin.strip("/* \n"))[0].get("INDEX") == f'"{name}"'


def test_a_profile_holds_each_statement_without_its_old_guideline(cli):
    statement = "SELECT ']]>' FROM APP.T1 WHERE K < 3"
    first = db2.report(table(1), statement + " /* <OPTGUIDELINES><IXSCAN TABID='Q1'/></OPTGUIDELINES> */")
    result = cli("--format", "profile", stdin=first + first + db2.report(table(2), "SELECT 1 FROM APP.T2"))
    profile = ElementTree.fromstring(result.out)
    assert [(key.text, hints[0].get("TABID")) for key, hints in profile] == [
        (statement, "Q1"),
        ("SELECT 1 FROM APP.T2", "Q2"),
    ]
    assert (result.status, "already has a guideline" in result.err) == (0, True)


@pytest.mark.parametrize(
    ("text", "arguments", "reason"),
    [
        (db2.report(db2.ship()), ["pin"], "no join or access"),
        (db2.report(table(1), "REFRESH TABLE APP.M"), ["pin"], "ignores an embedded guideline"),
        (db2.graph(table(1)), ["profile"], "needs the statement"),
        (db2.report(table(1), "SELECT K FROM APP.T1 WHERE (K ="), ["profile"], "cut short"),
        (db2.report(table(1)), ["profile", "--redact"], "masked statement"),
        (db2.report(table(1)), ["profile", "--anonymize"], "masked statement"),
        (db2.report(table(1)) + db2.report(index()), ["profile"], "choose one with --plan"),
        (neoview.table(neoview.root(neoview.scan())), ["profile"], "Neoview has none"),
        (neoview.table(neoview.root(neoview.Op("trafodion_delete", table="T"))), ["pin"], "no scan, join or exchange"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_no_pin_is_better_than_one_that_is_refused(cli, text, arguments, reason):
    result = cli("--format", *arguments, stdin=text)
    assert (result.status, result.out, reason in result.err) == (2, "", True)
    with pytest.raises(UsageError, match=reason):
        explainer.render(text, arguments[0], **{option[2:]: True for option in arguments[1:]})


def test_limits_go_to_standard_error_and_the_other_plans_are_still_pinned(cli):
    text = db2.report(db2.ship()) + db2.report(row_ids(index("A"), index("B")))
    result = cli("--format", "pin", stdin=text)
    assert (result.status, "cannot name the indexes" in result.err) == (2, True)
    assert cli("--format", "pin", "--plan", "2", stdin=text)[:2] == (0, result.out)


def test_stand_ins_are_never_pinned(cli):
    text = db2.report(index("PAYROLL")) + neoview.listing(neoview.root(neoview.scan("PAYROLL")))
    result = cli("--format", "pin", "--anonymize", stdin=text)
    assert ("<IXSCAN TABID='Q1'/>" in result.out, "scan(mdam off);" in result.out) == (True, True)
    assert "PAYROLL" not in result.out + result.err


def shape(top, write=neoview.listing, **more):
    return flat(explainer.render(write(neoview.root(top), **more), "pin")).removeprefix("control query shape")


@pytest.mark.parametrize("write", [neoview.table, neoview.listing, neoview.rows])
@pytest.mark.parametrize(("to", "argument"), [("broadcast 8 times", "type2"), (None, "type1")])
def test_a_shape_has_process_counts_and_broadcasts(write, to, argument):
    join = neoview.join(neoview.scan(), neoview.exchange(neoview.scan("U"), 4, 8, to))
    pin = re.sub(r"scan\([^)]*\)", "scan", shape(neoview.Op("firstn", neoview.exchange(join)), write))
    assert pin == f"esp_exchange(hybrid_hash_join(scan,esp_exchange(scan,4),{argument}),8);"


def test_split_top_and_its_partition_access_are_one_node():
    access = neoview.Op("partition_access", neoview.scan(name="file_scan", scan_direction="reverse"))
    assert shape(neoview.exchange(access, 16, name="split_top")) == (
        "split_top_pa(scan(path 'CAT.SCH.T', reverse, mdam off),group, 16);"
    )


def test_an_index_join_is_marked():
    by_index = neoview.scan(name="trafodion_index_scan", scan_type="subset scan of index CAT.SCH.IX(CAT.SCH.T)")
    assert shape(neoview.join(by_index, neoview.scan(), "nested_join")).endswith(",INDEXJOIN);")
    assert "INDEXJOIN" not in shape(neoview.join(by_index, neoview.scan("U"), "nested_join"))


def test_names_in_a_shape():
    assert shape(neoview.scan('"it\'s"')) == "scan(path 'CAT.SCH.\"it''s\"', mdam off);"
    assert shape(neoview.scan(), neoview.table, statement="select * from c.s.t") == "scan(path 'C.S.T');"
    assert shape(neoview.scan("A_NAME_OF_MORE_THAN_TWENTY"), neoview.table) == "scan;"


def test_a_path_is_whole_where_only_the_scan_type_has_the_schema():
    scan = neoview.Op("trafodion_scan", table="T", scan_type="subset scan of table CAT.SCH.T")
    assert shape(scan) == "scan(path 'CAT.SCH.T', mdam off);"


def test_deep_plans():
    assert explainer.render(large.neoview_join(1200), "pin").count("scan") == 1200
    assert explainer.render(large.db2_join(1200), "pin").count("<TBSCAN") == 1200
