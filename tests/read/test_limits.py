"""Size: what is large works, with output in proportion, and what is too large is refused."""

import gzip
import html

import pytest

from explainer.read import decoding, limits, read, read_parts
from tests.support import large, neoview
from tests.support.helpers import FORMS, sample

LARGE = {
    "neoview chain": (lambda: large.neoview_chain(5000), 5000),
    "db2 chain": (lambda: large.db2_chain(5000), 5000),
    "neoview join": (lambda: large.neoview_join(4500), 9001),
    "db2 join": (lambda: large.db2_join(4500), 9000),
    "nested temps": (lambda: large.nested_temps(50), 202),
}


@pytest.mark.parametrize("name", LARGE)
def test_large_plans_go_through_check_show_and_diff(cli, tmp_path, name):
    make, operators = LARGE[name]
    text = make()
    (tmp_path / "old").write_text(text)
    changed = (
        text.replace("ORDERS", "ORDERX")
        .replace("CUSTOMER", "CUSTOMEX")
        .replace("T7 ", "X7 ")
        .replace("T7\n", "X7\n")
        .replace(" T ", " X ")
    )
    assert cli("check", stdin=text).status == 0
    for arguments, status in [
        (["show"], 0),
        (["--format", "shape"], 0),
        (["diff", tmp_path / "old", "-"], 1),
    ]:
        result = cli(*arguments, stdin=changed)
        assert result.status == status
        assert operators <= result.out.count("\n")
        assert len(result.out) < 200 * operators


def test_a_graph_too_large_to_draw_is_refused(cli):
    result = cli("--format", "graph", stdin=large.neoview_join(4500))
    assert (result.status, "too large to draw" in result.err) == (2, True)


@pytest.mark.parametrize("name", FORMS)
def test_too_many_operators(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OPERATORS", 2)
    plans, (error,), _ = read(sample(name))
    assert (plans, "over the limit of 2" in error.message) == ([], True)


@pytest.mark.parametrize(("limit", "message"), [("MAX_INPUT_BYTES", "MiB"), ("MAX_LINES", "lines")])
def test_too_much_input(limit, message, monkeypatch):
    monkeypatch.setattr(limits, limit, 10)
    assert message in read(sample("db2-join.exfmt")).errors[0].message


@pytest.mark.parametrize("data", [bytes(5000), bytes(range(256)) * 9, gzip.compress(sample("db2-join.exfmt").encode())])
def test_binary_input(cli, data):
    result = cli("check", stdin=data)
    assert (result.status, "binary data" in result.err) == (2, True)


def test_deep_brackets_do_not_recurse(cli):
    deep = "(" * 5000 + "A = 1" + ")" * 5000
    text = neoview.rows(
        neoview.root(neoview.scan(executor_predicates=deep), deep),
        f"select {deep} order by {deep}",
        {**neoview.WIDTHS, "DESCRIPTION": 40_000},
    )
    assert cli("--details", stdin=text).status == 0


def test_a_large_input_is_read_in_parts_with_its_own_line_numbers(monkeypatch):
    whole = sample("db2-parallel-fetch.exfmt")
    text = "\n".join([whole, whole[: whole.index("MDTQ")], whole, whole])
    at_once = read(text)
    monkeypatch.setattr(decoding, "_PART_SIZE", 100)
    for source in (text, text.encode()):
        assert len(list(read_parts(source))) > 3
        assert read(source).plans == at_once.plans
        assert [error.line for error in read(source).errors] == [error.line for error in at_once.errors] != []


REPORT = sample("db2-slow-join.exfmt")
SETTING = ">>cqd ATTEMPT_ESP_PARALLELISM 'OFF';\n\n--- SQL operation complete.\n"
ACROSS_REPORTS = {
    **{
        f"a setting before {form}": SETTING + REPORT * 2 + sample(f"neoview-join.{form}.explain")
        for form in ("table", "listing", "rows")
    },
    "an entity that proves nothing alone": html.escape(
        REPORT.replace("4711", "4711 AND A < 3") + REPORT.replace("4711", "'a&b'"), quote=False
    ),
    "a change of encoding": REPORT.encode() + REPORT.encode("utf-16") + REPORT.encode(),
    "noise at the start of a report": REPORT + REPORT[: REPORT.index("Original")] + "\x01" * 900 + REPORT * 2,
}


@pytest.mark.parametrize("name", ACROSS_REPORTS)
def test_the_size_of_an_input_does_not_change_what_is_read(name, monkeypatch):
    at_once = read(ACROSS_REPORTS[name])
    monkeypatch.setattr(decoding, "_PART_SIZE", 100)
    in_parts = read(ACROSS_REPORTS[name])
    assert in_parts.plans == at_once.plans != []
    assert list(map(str, in_parts.errors)) == list(map(str, at_once.errors))
