"""Whose a row of metrics is, and the forms that the table comes in."""

import json
import os
import subprocess
import sys

import pytest

from explainer.cli import workers
from explainer.errors import ReadError
from explainer.read.metrics import read_metrics
from tests.support import db2

START = f"SELECT {', '.join(f'O.COLUMN_{number}' for number in range(20))} FROM S.T O WHERE "
BY_A, BY_B, BY_BOTH = START + "A = ?", START + "B = ?", START + "A = ? AND B = ?"


def report(statement, table="S.T"):
    return db2.report(db2.scan(table), statement)


def table_of(*texts):
    rows = (f'"{text.replace(chr(34), 2 * chr(34))}",{number}\n' for number, text in enumerate(texts, 1))
    return "STMT_TEXT,NUM_EXECUTIONS\n" + "".join(rows)


def executions(out):
    return [plan["metrics"] and plan["metrics"]["executions"] for plan in json.loads(out)["plans"]]


def write(folder, reports, csv):
    for number, text in enumerate(reports):
        (folder / f"{number}.exfmt").write_text(text)
    (folder / "workload.csv").write_text(csv)


@pytest.mark.parametrize(
    ("statements", "texts", "expected"),
    [
        ([BY_A, BY_B], [BY_B, BY_A], [2, 1]),
        ([BY_A, BY_BOTH], [BY_A], [1, None]),
        ([BY_BOTH], [BY_A], [None]),
        ([BY_BOTH], [BY_A, BY_B], [None]),
        ([START + "A = STORE_OLD"], [START + "A = STORE"], [None]),
        ([START + "A = STORE"], [START + "A = STO"], [1]),
        ([BY_A], [BY_B], [None]),
        ([START + "A = 12"], [START + "A = 1"], [None]),
        ([BY_A], [BY_A[:200]], [1]),
        ([BY_A], [BY_A[:171] + "..."], [1]),
        ([BY_A, BY_B], [BY_A[:200]], [None, None]),
        ([BY_A], [BY_A[:200], BY_B[:200]], [None]),
        ([BY_A], [BY_B[:200], BY_A], [2]),
        ([BY_A, BY_A], [BY_A], [1, 1]),
        ([START + '"Long Name" = 1'], [START + '"Long N'], [1]),
        ([START + "A = 'Long text'"], [START + "A = 'Long t"], [1]),
    ],
)
def test_whose_a_text_is(cli, tmp_path, statements, texts, expected):
    write(tmp_path, map(report, statements), table_of(*texts))
    assert executions(cli("--format", "json", tmp_path).out) == expected


def test_two_plans_of_one_statement(cli, tmp_path):
    write(tmp_path, [report(BY_A), report(BY_A, "TEST.T")], table_of(BY_A))
    result = cli("--format", "json", tmp_path)
    assert (executions(result.out), "1 row of 1 fits several plans" in result.err) == ([None, None], True)


def test_a_file_with_two_plans(cli, tmp_path):
    write(tmp_path, [report(BY_A) + report(BY_B)], f'FILE,STMT_TEXT,NUM_EXEC\n0.exfmt,,5\n0.exfmt,"{BY_B}",7\n')
    assert executions(cli("--format", "json", tmp_path).out) == [None, 7]


def test_a_plan_fares_the_same_without_its_folder(cli, tmp_path):
    write(tmp_path, [report(BY_A), report(BY_B)], table_of(BY_A[:200]))
    assert executions(cli("--format", "json", tmp_path / "0.exfmt").out) == [None]


def test_plans_from_a_pipe(tmp_path):
    write(tmp_path, [], table_of(BY_A[:200], BY_B))
    call = [sys.executable, "-m", "explainer", "show", "--format", "json", "--metrics", tmp_path / "workload.csv"]
    result = subprocess.run(call, input=report(BY_A) + report(BY_B), capture_output=True, text=True, check=True)
    assert executions(result.stdout) == [None, 2]


@pytest.mark.parametrize("command", ["check", "tune"])
def test_workers_give_the_same(cli, tmp_path, monkeypatch, command):
    csv = f'STMT_TEXT,NUM_EXEC,ROWS_READ\n"{BY_A[:200]}",1,90000000000\n"{BY_BOTH}",1,80000000000\n'
    write(tmp_path, map(report, [BY_A, BY_B, BY_BOTH]), csv)
    alone = cli(command, tmp_path)
    monkeypatch.setattr(workers, "_WORTH_SPREADING", 0)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    together = cli(command, tmp_path)
    assert (together.out, together.err) == (alone.out, alone.err)
    assert "1 row of 2 fits several statements" in together.err


@pytest.mark.parametrize("option", ["--metrics", "--catalog"])
def test_a_huge_file_is_refused_unread(cli, tmp_path, monkeypatch, option):
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", 2**28)
    monkeypatch.setattr("explainer.cli.facts.bytes_of", pytest.fail)
    result = cli("check", option, tmp_path / "huge", "samples/db2-join.exfmt")
    assert (result.status, "over the limit of 128 MiB" in result.err) == (2, True)


def printed(names, *rows, footer="record(s) selected."):
    """As the CLP prints it: text is padded to a number of bytes."""
    widths = [{"STMT_TEXT": 60, "EXECUTABLE_ID": 67}.get(name, 24) for name in names.split()]

    def cell(value, width):
        return value + " " * (width - len(value.encode())) if isinstance(value, str) else str(value).rjust(width)

    lines = [" ".join(map(cell, row, widths)) for row in (names.split(), ["-" * width for width in widths], *rows)]
    return "\n".join(["", *lines, "", f"  {len(rows)} {footer}" if footer else "$ exit", "", ""])


def read(text):
    return [(" ".join(row.statement.split()), *row.metrics[1:6]) for row in read_metrics(text.encode(), None)]


TEXTS = ["SELECT A\n  FROM T\nWHERE B = 1", "VALUES 'Größe'", "VALUES 2"]


@pytest.mark.parametrize("footer", ["record(s) selected.", "Satz/Sätze ausgewählt.", None])
@pytest.mark.parametrize("saved", [str, lambda text: text.replace("\n", "\r\n"), lambda text: text.rstrip() + "\n"])
@pytest.mark.parametrize("at", [0, 1, 2])
def test_the_table_of_the_clp(at, saved, footer):
    def placed(text, *figures):
        return [*figures[:at], text, *figures[at:]]

    names = " ".join(placed("STMT_TEXT", "NUM_EXECUTIONS", "ROWS_READ"))
    text = printed(names, *(placed(text, 5, 70) for text in TEXTS), footer=footer)
    assert read(saved(f"$ db2 -tf top.sql\n{text}")) == [(" ".join(t.split()), 5, None, None, 70, None) for t in TEXTS]


def test_a_table_that_lost_a_row_is_refused():
    lines = printed("NUM_EXEC STMT_TEXT", [1, "VALUES 1"], [2, "VALUES 2"]).split("\n")
    with pytest.raises(ReadError, match="but its last line counts 2"):
        read("\n".join(lines[:3] + lines[4:]))


def test_db2mon_counts_a_statement_once():
    text = "SQL#TOPEXECT: Top SQL statements by execution time\n".join(
        [
            printed("TOTAL_CPU_TIME ROWS_READ STMT_TEXT", [9, 9, "VALUES 1"]),
            printed("MEMBER NUM_EXEC COORD_STMT_EXEC_TIME STMT_TEXT", [0, 4, 2000, "VALUES 1"]),
            printed("MEMBER NUM_EXEC COORD_STMT_EXEC_TIME STMT_TEXT", [0, 9, 7000, "VALUES 1"]),
            printed("MEMBER NUM_EXEC AVG_ROWS_READ STMT_TEXT", [0, 2, 5, "VALUES 2"], [0, 4, 1.125, "VALUES 1"]),
            printed("MEMBER EXECUTABLE_ID STMT_TEXT", [0, "x'01AB'", "VALUES 1"]),
        ]
    )
    assert read(text) == [("VALUES 1", 4, 2, None, 4.5, None), ("VALUES 2", 2, None, None, 10, None)]
    assert read_metrics(text.encode(), None)[0].executable_id == "01AB"


@pytest.mark.parametrize(
    ("names", "figures"),
    [
        ("NUM_COORD_EXEC;TOTAL_STMT_EXEC_TIME", "2900;5800000"),
        ("NUM_EXECUTIONS;AVERAGE_EXECUTION_TIME_S", "2900;2"),
        ("NUM_EXEC;AVG_STMT_EXEC_TIME", "2900;2000.00"),
        ("NUM_EXEC;STMT_EXEC_TIME", "2 900,00;5 800 000,00"),
        ("NUM_EXEC;STMT_EXEC_TIME", "2\u202f900,000;5\u00a0800\u00a0000"),
        ("NUM_EXEC;STMT_EXEC_TIME", "2'900.00;5'800'000"),
    ],
)
def test_other_names_and_numbers(names, figures):
    assert read(f"STMT_TEXT;{names}\nVALUES 1;{figures}\n") == [("VALUES 1", 2900, 5800, None, None, None)]


@pytest.mark.parametrize(
    "text",
    [
        "Top statements by ROWS_READ\nSTMT_TEXT,NUM_EXEC\nVALUES 1,1234567\n",
        "select MEMBER, STMT_TEXT, NUM_EXEC, X from T\r\nSTMT_TEXT,NUM_EXEC\r\nVALUES 1,1234567\r\n",
        "STMT_TEXT|NUM_EXEC|\n---------+--------+\nVALUES 1 | 1234567|\n\n1 row(s) fetched.\n",
        "|STMT_TEXT|NUM_EXEC|\n|---------|-------:|\n|VALUES 1 | 1234567|\n",
        "\ufeffSTMT_TEXT,NUM_EXEC\n\ufeffSTMT_TEXT,NUM_EXEC\nVALUES 1,1234567\n",
        'STMT_TEXT,NUM_EXEC\nVALUES 1,"12,34,567"\n',
        printed("NUM_EXEC STMT_TEXT", [1234567, "VALUES 1"]).replace("\n", "\r\r\n"),
        printed("NUM_EXEC STMT_TEXT", [1234567, "VALUES 1"]).replace("T", "\x1b[01;31m\x1b[KT\x1b[m\x1b[K"),
    ],
)
def test_as_clients_and_terminals_save_it(text):
    assert read(text) == [("VALUES 1", 1234567, None, None, None, None)]


@pytest.mark.parametrize(
    ("figures", "seconds"), [("2,000;1,500", 3000), ("2.000;1.500", 3000), ("2,000;1.500", 3), ("2000;1,500", 3)]
)
def test_a_mean_is_grouped_as_the_counts_are(figures, seconds):
    assert read(f"STMT_TEXT;NUM_EXEC;AVG_STMT_EXEC_TIME\nVALUES 1;{figures}\n")[0][1:3] == (2000, seconds)


@pytest.mark.parametrize("comment", ["\n-- -----", "-- Daily\n-- -----"])
def test_a_ruled_comment_starts_no_table(comment):
    text = printed("NUM_EXEC STMT_TEXT", [1, f"SELECT A\n{comment}\nFROM T"], [2, "VALUES 2"])
    assert [(row[0].split()[-1], row[1]) for row in read(text)] == [("T", 1), ("2", 2)]


@pytest.mark.parametrize("saved", [str, lambda text: text.replace("\n", "\r\n")])
@pytest.mark.parametrize("after", [[], ["X"]])
def test_the_clp_pads_a_text_with_its_crs(saved, after):
    texts = ["VALUES" + "\r\n1" * 15, "VALUES 2"]
    text = printed(" ".join(["STMT_TEXT", "N", *after]), *([text, 5, *after] for text in texts))
    narrow = text.replace("N" + " " * 23, "NUM_EXEC").replace(" " * 23 + "5", " " * 7 + "5")
    narrow = narrow.replace(" " + "-" * 24, " " + "-" * 8, 1)
    assert [row[:2] for row in read(saved(narrow))] == [("VALUES" + " 1" * 15, 5), ("VALUES 2", 5)]


@pytest.mark.parametrize("is_saved_with_crs", [False, True])
def test_a_cut_text_with_crs(cli, tmp_path, is_saved_with_crs):
    lines = "SELECT A\nFROM S.T\nWHERE A = 1\n" + "AND B = 22\n" * 9 + "AND C = "
    whole = lines + "1234567890" * 3 + " AND D = 1"
    cut = whole[:150].replace("\n", "\r\n") if is_saved_with_crs else whole.replace("\n", "\r\n")[:160]
    write(tmp_path, [report(whole)], table_of(cut))
    assert executions(cli("--format", "json", tmp_path).out) == [1]


def test_appended_exports_count_a_statement_once():
    text = table_of("VALUES 1", "VALUES 2") + table_of("VALUES 3", "VALUES 1", "VALUES 1")
    assert [row[:2] for row in read(text)] == [("VALUES 2", 2), ("VALUES 3", 1), ("VALUES 1", 2), ("VALUES 1", 3)]
