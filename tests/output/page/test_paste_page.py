"""The paste page, from disk, with the command line as the judge of what it gives."""

from pathlib import Path

import pytest

from paste_page import jobs
from paste_page.__main__ import build
from tests.support.helpers import ROOT, require, sample

SLOW, PARALLEL, SERIAL = (f"db2-{name}.exfmt" for name in ("slow-join", "parallel-fetch", "serial-fetch"))
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector("#old textarea").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    require((ROOT / "paste_page/node_modules/pyodide").is_dir(), "Pyodide (make paste-page)")
    (path := tmp_path_factory.mktemp("paste") / "explainer.html").write_text(build())
    return path


@pytest.fixture(scope="module")
def started(browser, built):
    """Python takes seconds to start, so the tests share one page."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on(
        "request",
        lambda request: request.url.startswith(("blob:", "data:", built.as_uri())) or troubles.append(request.url),
    )
    page.goto(built.as_uri())
    assert page.is_visible("#progress")
    yield page
    page.close()
    assert troubles == []


@pytest.fixture
def paste(started):
    started.click("#clear")

    def paste(job, text="", files=()):
        started.click("fieldset label:has-text('Explain')")
        started.select_option("#masking", "")
        started.click(f"fieldset label:has-text('{job}')")
        started.fill("#new textarea", text)
        if files:
            started.set_input_files("#new input[multiple]", [*files])
        return started

    return paste


def outputs(page):
    page.wait_for_selector("#outputs pre")
    return page.locator("#outputs pre").all_text_contents()


def framed(page):
    frame = page.wait_for_selector("iframe").content_frame()
    frame.wait_for_selector(".box, .step")
    return frame


def test_a_pasted_plan_gives_the_page(paste):
    frame = framed(paste("Explain", sample(SLOW)))
    assert frame.inner_text(".lead").startswith("99% of the cost is the table scan of SHOP.ORDERS")
    frame.click(".lead a")
    assert frame.inner_text("#operator h2") == "TBSCAN 8"


def test_a_captured_workload_gives_the_list_and_the_script(paste, cli, monkeypatch):
    monkeypatch.chdir(ROOT / "samples/workload")
    expected = [cli("tune", *options, ".").out for options in ([], ["--format=sql"])]
    assert outputs(paste("Tune", files=sorted(Path.cwd().iterdir()))) == expected


def test_a_catalog_metrics_and_a_statement_under_any_names(paste, cli, tmp_path, monkeypatch):
    for path in (ROOT / "samples/workload").iterdir():
        name = {"catalog.ddl": "shop.sql", "workload.csv": "top.csv"}.get(path.name, path.name)
        (tmp_path / name).write_bytes(path.read_bytes())
    (tmp_path / "query.sql").write_text("SELECT 1 FROM T")
    monkeypatch.chdir(ROOT / "samples/workload")
    assert outputs(paste("Tune", files=sorted(tmp_path.iterdir())))[0] == cli("tune", ".").out


def test_two_files_are_compared_either_way_round(paste):
    page = paste("Compare", files=[ROOT / "samples" / name for name in (PARALLEL, SERIAL)])
    assert framed(page).inner_text(".change .verdict") == "worse"
    page.click("#swap")
    assert framed(page).inner_text(".change .verdict") == "better"


def test_a_dropped_file_is_compared_with_pasted_text(paste):
    page = paste("Compare", sample(SERIAL))
    page.evaluate(DROP, ["<b>old.txt", sample(PARALLEL)])
    assert framed(page).inner_text("h1") == "old/<b>old.txt:31 -> new/pasted:31"
    assert "<b>old.txt" in page.inner_text("#old li")


def test_two_files_go_by_their_names_and_the_choice_is_told(paste, tmp_path):
    for name, source in (("after.txt", SERIAL), ("before.txt", PARALLEL), ("shop.sql", "workload/catalog.ddl")):
        (tmp_path / name).write_text(sample(source))
    page = paste("Compare", files=sorted(tmp_path.iterdir()))
    assert framed(page).inner_text(".change .verdict") == "worse"
    assert page.inner_text("#assumed").startswith("Taking before.txt as the old")


def test_text_to_share_is_masked_by_default_and_masking_stays_on(paste, cli):
    (text,) = outputs(page := paste("Mask to share", sample(SLOW)))
    assert text == cli("--format=report", "--anonymize", stdin=sample(SLOW)).out
    assert ("SHOP" in text, "4711" in text) == (False, False)
    page.click("fieldset label:has-text('Explain')")
    assert "4711" not in framed(page).inner_text("body")


@pytest.mark.parametrize("text", [sample(SLOW).partition("HSJOIN")[0], "<img src=x>"], ids=["cut", "no plan"])
def test_bad_input_gets_the_commands_message(paste, cli, text):
    page = paste("Explain", text)
    assert page.inner_text("#messages p") == cli(stdin=text).err.replace("<stdin>", "pasted").strip()


def test_a_file_is_read_as_bytes(paste, tmp_path):
    (tmp_path / "q.txt").write_text(sample(SLOW).replace("ORDERS", "B\xdcCHER"), "cp1252")
    assert "SHOP.B\xdcCHER" in outputs(paste("Tune", files=[tmp_path / "q.txt"]))[0]


def files(**names):
    """As the browser hands them over."""
    paths = {name.replace("__", "/").replace("_", "."): source for name, source in names.items()}
    return {path: memoryview(sample(source).encode()) for path, source in paths.items()}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (files(before__a_exfmt=PARALLEL), files(after__a_exfmt=SERIAL), "1 plan compared: 1 changed (1 worse)."),
        (files(a_txt=PARALLEL, b_txt=SLOW), files(a_txt=SERIAL, b_txt=SLOW), "2 plans compared: 1 changed (1 worse)."),
        (files(a_txt=PARALLEL), files(a_txt=SERIAL, b_txt=SLOW), "1 plan compared: 1 changed (1 worse), 1 added."),
    ],
)
def test_any_files_or_folders_can_be_compared(old, new, said):
    result = jobs.run("diff", [], new, old)
    assert (said in result.outputs["comparison.html"], result.messages) == (True, [])


@pytest.mark.parametrize("catalog", ["catalog_ddl", "shop_ddl", "db2look_sql"])
def test_facts_are_known_by_what_they_hold_and_a_name_is_no_option(catalog):
    given = files(**{"--q": "workload/q2654507319.exfmt", catalog: "workload/catalog.ddl"})
    result = jobs.run(
        "tune", [], {"results.csv": b"A,B\n1,2\n", **given, "m.csv": b"FILE,STMT_EXEC_TIME\n--q,9000\n"}, {}
    )
    said = " ".join(result.outputs["actions.txt"].split())
    assert ("It widens" in said, "of run time" in said) == (True, True)
    assert result.messages == ["explainer: note: 1 file passed over: only one table of metrics is read, m.csv"]


@pytest.mark.parametrize("folder", ["", "top/"])
def test_facts_under_other_names_give_the_same_actions(folder):
    usual = {folder + path.name: memoryview(path.read_bytes()) for path in (ROOT / "samples/workload").iterdir()}
    other = {name.replace("catalog.ddl", "Shop.SQL").replace("workload.", "top."): usual[name] for name in usual}
    bare = {name: data for name, data in usual.items() if name.endswith(".exfmt")}
    assert jobs.run("tune", [], other, {}) == jobs.run("tune", [], usual, {}) != jobs.run("tune", [], bare, {})


@pytest.mark.parametrize("catalog", ["top__schema__shop_sql", "other__shop_ddl", "top__schema__catalog_ddl"])
def test_a_catalog_in_a_folder_without_plans_serves_those_nearest(catalog):
    given = files(top__plans__q="workload/q2654507319.exfmt", **{catalog: "workload/catalog.ddl"})
    result = jobs.run("tune", [], given, {})
    assert ("It widens" in " ".join(result.outputs["actions.txt"].split()), result.messages) == (True, [])


@pytest.mark.parametrize("name", ["plan_sql", "plan_ddl", "plan_csv", "top__plan_sql"])
def test_a_plan_is_a_plan_under_any_ending(name):
    result = jobs.run("tune", [], files(**{name: SLOW}), {})
    assert (result.outputs["actions.txt"].startswith("1 plan"), result.messages) == (True, [])


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("q.sql", "SELECT 1 FROM T", "note: 1 .sql file passed over"),
        ("empty.sql", "", "note: 1 .sql file passed over"),
        ("cut.sql", sample(SLOW).partition("HSJOIN")[0], "cut.sql:"),
        ("views.ddl", "SELECT 1 FROM T;", "views.ddl:1: no table found"),
        ("results.csv", "A,B\n1,2\n", "must name a column"),
        ("top/views.ddl", "SELECT 1 FROM T;", "top/views.ddl:1: no table found"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_of_no_use_is_told_and_the_plan_is_still_read(name, text, said):
    result = jobs.run("tune", [], {**files(top__a_txt=SLOW), name: memoryview(text.encode())}, {})
    (message,) = result.messages
    assert (said in message, result.outputs["actions.txt"].startswith("1 plan")) == (True, True)


@pytest.mark.parametrize("job", ["show", "tune", "diff", "share"])
def test_facts_alone_ask_for_a_plan(job):
    given = files(shop_sql="workload/catalog.ddl", top_csv="workload/workload.csv")
    (message,) = jobs.run(job, [], given, given if job == "diff" else {}).messages
    assert "need a plan" in message


def test_a_folder_gives_its_plans_whatever_their_endings():
    result = jobs.run("tune", [], {**files(top__a_txt=SLOW, top__b=SERIAL), "top/a.sql": b"SELECT 1"}, {})
    assert result.outputs["actions.txt"].startswith("2 plans")
    assert result.messages == ["explainer: note: 1 .sql file passed over"]


def test_the_clps_table_counts_as_metrics_under_any_name():
    files = {path.name: path.read_bytes() for path in (ROOT / "tests/faults/metrics/clp-table").iterdir()}
    result = jobs.run("tune", [], files, {})
    assert "of run time" in result.outputs["actions.txt"]
    assert [message for message in result.messages if "note:" not in message] == []
