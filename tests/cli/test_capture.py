"""The capture script, run by sh against stand-ins for Db2's tools."""

import json
import shutil
import subprocess

import pytest

from tests.support import db2_tools
from tests.support.helpers import require, sample

REPORTS = [sample(f"advice/{name}.exfmt") for name in ("unindexed-join", "unindexed-order", "many-fetches")]
FIGURES = [[10, 9000, 1, 5, 1], [20, 1000, 9, 5, 1], [30, 10, 5, 99, 1]]
IDS = [f"{number:064X}" for number in (1, 2, 3)]
OTHERS = {"time": "2026-03-02-11.00.00.000000", "report": "another session's", "tag": ""}


@pytest.fixture
def capture(cli, tmp_path, monkeypatch):
    require(shutil.which("sh"), "sh")
    (tools := tmp_path / "tools").mkdir()
    monkeypatch.chdir(tmp_path)

    def run(*options, reports=REPORTS, ids=IDS, figures=FIGURES, **state):
        cache = [
            {"id": id, "text": "SELECT $(touch ran) \x1b[2J", "report": report, "figures": counts}
            for id, report, counts in zip(ids, reports, figures, strict=True)
        ]
        state = {"cache": cache, "ddl": sample("workload/catalog.ddl"), "instances": [OTHERS], **state}
        (tmp_path / "capture.sh").write_text(cli("capture", "MYDB", *options).out)
        done = subprocess.run(["sh", "capture.sh"], env=db2_tools.install(tools, state), capture_output=True, text=True)
        done.state = json.loads((tools / "state.json").read_text())
        assert done.state["instances"] == [OTHERS] or "DELETE" in state["errors"]
        assert ("\x1b" in done.stderr, list(tmp_path.rglob("ran")), list(tmp_path.rglob(".capture*"))) == (
            False,
            [],
            [],
        )
        return done

    return run


def files(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_from_the_cache_to_a_ranked_list(capture, cli, tmp_path):
    folder = "-my 'plans' $(touch ran)"
    assert capture("--top", "2", f"--to={folder}").returncode == 0
    assert sorted(files(tmp_path / folder).values(), key=len)[-2:] == sorted(REPORTS[:2], key=len)
    result = cli("tune", "--format", "json", tmp_path / folder)
    assert (result.status, result.err, json.loads(result.out)["summary"]["weighed_by"]) == (0, "", "seconds")
    assert json.loads(result.out)["actions"][0]["share"] == pytest.approx(0.9, abs=0.01)


def test_real_reports_are_found_by_their_names_again(capture, cli, tmp_path, corpus):
    reports = [(corpus / f"db2/labs-blu-actuals-q{number}.exfmt").read_text() for number in (1, 2, 4)]
    assert capture(reports=reports).returncode == 0
    plans = json.loads(cli("--format", "json", "plans").out)["plans"]
    assert sorted(plan["metrics"]["executions"] for plan in plans) == [10, 20, 30]


@pytest.mark.parametrize(("by", "first"), [("time", 0), ("cpu", 1), ("rows", 2)])
def test_the_ranking(capture, tmp_path, by, first):
    capture("--top", "1", "--by", by)
    assert REPORTS[first] in files(tmp_path / "plans").values()


def test_a_name_outlives_a_compilation_and_two_sections_keep_apart(capture, tmp_path):
    capture()
    names = files(tmp_path / "plans").keys()
    capture(
        ids=[id.replace("0", "A") for id in IDS],
        reports=[text.replace("Cost: \t\t", "Cost: \t\t1") for text in REPORTS],
    )
    assert files(tmp_path / "plans").keys() == names
    capture("--to", "twice", reports=[REPORTS[0]] * 3)
    assert len(files(tmp_path / "twice")) == 5


@pytest.mark.parametrize(
    ("errors", "said"),
    [
        ({IDS[0]: "SQL20501N"}, "left the package cache"),
        ({IDS[0]: "SQL20503N"}, "SQL20503N"),
        ({"db2exfmt": "-"}, "no whole plan"),
    ],
)
def test_a_statement_that_fails_is_named_and_its_old_file_stays(capture, tmp_path, errors, said):
    capture()
    before = files(tmp_path / "plans")
    done = capture(errors=errors)
    assert (done.returncode, IDS[0] in done.stderr, said in done.stderr) == (1, True, True)
    assert before.items() <= files(tmp_path / "plans").items()


@pytest.mark.parametrize(
    ("errors", "remedy"),
    [
        ({"CALL": "SQL0219N"}, "SYSINSTALLOBJECTS"),
        ({"CALL": "SQL0220N"}, "db2exmig"),
        ({"CALL": "SQL0551N"}, "GRANT"),
        ({"CONNECT TO": "SQL1013N"}, "cannot connect"),
    ],
)
def test_what_stops_it_has_a_remedy(capture, errors, remedy):
    done = capture(errors=errors)
    assert (done.returncode, remedy in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("\ufeff-- why; not\r\nSELECT 1\r\nFROM T; -- done\r\n", "SELECT 1 FROM T"),
        (
            "DELETE FROM T WHERE A = ';'' -- $(touch ran)\n;DROP'@\n",
            "DELETE FROM T WHERE A = ';'' -- $(touch ran) ;DROP'",
        ),
        ("SELECT 1 FROM T /* <A B='x;'/> */;", "SELECT 1 FROM T /* <A B='x;'/> */"),
        ("SELECT 1 FROM T -- all?\rWHERE A = 1@ -- done\r\x1a", "SELECT 1 FROM T  WHERE A = 1"),
        ("SELECT 1 FROM T; DROP TABLE T;", None),
        ("SELECT 1 FROM T@\nDROP TABLE T@", None),
        ("SELECT 'open; DROP TABLE T;", None),
        ("-- nothing\n", None),
    ],
)
def test_a_file_is_only_ever_explained(capture, tmp_path, text, sent):
    (tmp_path / "sql/a b").mkdir(parents=True)
    (tmp_path / "sql/a b/q=1.sql").write_bytes(text.encode())
    done = capture("--sql", "sql")
    explained = [
        command.partition(" FOR ")[2].strip() for command in done.state["commands"] if "EXPLAIN PLAN" in command
    ]
    assert (done.returncode, explained) == ((0, [sent]) if sent else (1, []))
    assert (tmp_path / "sql/a b/q=1.exfmt").exists() == bool(sent)
    assert not any(command.startswith(("DROP", "DELETE FROM T")) for command in done.state["commands"])


def test_files_without_explain_tables_or_a_table(capture, tmp_path):
    (tmp_path / "a.sql").write_text("SELECT 1 FROM APP.GONE")
    (tmp_path / "b.sql").write_text("SELECT 1 FROM APP.T")
    assert "SYSINSTALLOBJECTS" in capture("--sql", ".", has_tables=False).stderr
    done = capture("--sql", ".", "--to", "out", errors={"APP.GONE": "SQL0204N"})
    assert (done.returncode, "a.sql: SQL0204N" in done.stderr, list(files(tmp_path / "out"))) == (1, True, ["b.exfmt"])


@pytest.mark.parametrize("options", [[], ["--sql", "sql"]])
def test_shellcheck(cli, options):
    command = [require(shutil.which("shellcheck"), "shellcheck"), "-"]
    assert (
        subprocess.run(command, input=cli("capture", "MYDB", *options).out, text=True, capture_output=True).stdout == ""
    )


@pytest.mark.parametrize(
    "arguments", [["A;B"], ["DB", "--top", "0"], ["DB", "--to", "a\nb"], ["DB", "--sql", "s", "--by", "cpu"]]
)
def test_a_wrong_call(cli, arguments):
    assert cli("capture", *arguments)[:2] == (2, "")


def test_two_sections_of_a_statement_keep_their_files(capture, tmp_path):
    sections = [REPORTS[0].replace("QUERYNO:", f"SECTION {number}\n\tQUERYNO:") for number in range(3)]

    def plans_after(**state):
        capture(reports=sections, **state)
        return {name: text for name, text in files(tmp_path / "plans").items() if name.endswith(".exfmt")}

    first = plans_after()
    assert len(set(first.values())) == 3
    assert plans_after(figures=FIGURES[::-1]) == plans_after(errors={IDS[0]: "SQL20501N"}) == first


def test_a_file_that_is_cut_short_replaces_nothing(capture, tmp_path):
    capture()
    before = files(tmp_path / "plans")
    cut = [text[: text.index("Plan Details") + 200] for text in REPORTS]
    assert capture(reports=cut, ddl=sample("workload/catalog.ddl")[:900]).returncode == 1
    assert files(tmp_path / "plans") == before


def test_rows_that_cannot_be_deleted_are_named(capture):
    done = capture(errors={"DELETE": "SQL0551N"})
    assert (done.returncode, done.stderr.count("run: DELETE FROM")) == (1, 3)


def test_a_file_that_is_skipped_names_the_cause(capture, tmp_path):
    for name, encoding in (("a.sql", "utf-16"), ("b.SQL", "ascii"), ("b.sql", "ascii")):
        (tmp_path / name).write_text("SELECT 1 FROM T", encoding)
    said = capture("--sql", ".").stderr
    assert ("a.sql: it seems to be UTF-16" in said, "already been explained into" in said) == (True, True)
