"""diff --format html, in a browser."""

import json
import re

import pytest

from tests.output.page.looking import CONTRAST, address, box, is_on_top, press, selected
from tests.support import db2, neoview
from tests.support.helpers import ROOT, chromium_only, sample

PARALLEL, SERIAL = "samples/db2-parallel-fetch.exfmt", "samples/db2-serial-fetch.exfmt"
IS_IN_ITS_LIST = """row => {
    const [own, list] = [row, row.parentElement].map(each => each.getBoundingClientRect());
    return own.top >= list.top - 1 && own.bottom <= list.bottom + 1;
}"""


def write(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.exfmt").write_text(text)
    return folder


def names(page, selector):
    return page.locator(f"{selector} .name > b").all_inner_texts()


@pytest.fixture
def long_plans(tmp_path):
    def make(count):
        for name, tables in (("old", range(count)), ("new", range(count // 4, count + 1))):
            plan = neoview.scan("FIRST")
            for number in tables:
                plan = neoview.Op("merge_union", plan, neoview.scan(f"T{number}"))
            (tmp_path / name).write_text(neoview.table(neoview.root(plan)))
        return tmp_path / "old", tmp_path / "new"

    return make


@pytest.fixture
def folders(tmp_path):
    """In the order of the list: worse, costlier, better, added, gone, same."""
    same, parallel, serial = (sample(f"db2-{name}.exfmt") for name in ("join", "parallel-fetch", "serial-fetch"))
    drifting = [db2.report(db2.scan("APP.DRIFT", cost=cost), "SELECT K FROM APP.DRIFT") for cost in (1000, 1900)]
    scanning, keyed = (
        (ROOT / f"tests/faults/regressions/table-scan-to-index.{side}.exfmt").read_text() for side in ("old", "new")
    )
    gone, added = sample("advice/spill.exfmt"), sample("neoview-join.rows.explain")
    old = write(tmp_path / "old", a=same, b=gone, d=drifting[0], e=scanning, z=parallel)
    return old, write(tmp_path / "new", a=same, c=added, d=drifting[1], e=keyed, z=serial)


def chosen(page):
    return names(page, "[aria-selected]")


def test_changes_are_marked_in_words_beside_the_figures(visit):
    page = visit(PARALLEL, SERIAL)
    assert names(page, ".old .is-removed") == ["GRPBY 2", "MDTQ 3"]
    assert page.locator(".new em").all_inner_texts() == ["changed", "remote SQL differs"]
    assert "runs on: many \N{RIGHTWARDS ARROW} coordinator" in page.inner_text(".new .is-changed")
    assert page.locator(".new .is-changed .figure").all_inner_texts() == ["50", "\u25b24630", "100%"]
    assert page.locator(".old mark").all_inner_texts() == ["ORDER BY 1"]
    assert "The parallel plan became serial." in page.inner_text(".regressions")
    text = page.inner_text("main")
    assert (text.count("became serial"), "1,225 -> 4,630" in text, "Likely causes" in text) == (1, True, True)


def test_a_changed_predicate_is_marked_and_a_changed_estimate_is_not(visit, tmp_path):
    old = db2.table_scan("S.T", "Q1", 1e6, ("(Q1.A = 1)", 0.002), ("(Q1.B = 2)", 0.01))
    new = db2.table_scan("S.T", "Q1", 1e6, ("(Q1.B = 2)", 0.02), ("(Q1.A >= 1)", 0.002))
    folder = write(tmp_path, old=db2.report(old), new=db2.report(new))
    page = visit(folder / "old.exfmt", folder / "new.exfmt")
    assert page.locator("mark").all_inner_texts() == [">"]
    press(page, "n")
    assert chosen(page) == ["TBSCAN 2", "TBSCAN 2"]


def test_a_graph_has_lost_no_predicates(visit):
    page = visit("samples/db2-parallel-fetch.exfmt", "samples/db2-parallel-fetch.graph.exfmt")
    assert (page.locator(".step").count(), page.locator("mark, .step em").count()) == (8, 0)


def test_a_probe_shows_its_runs_and_the_cost_of_all_of_them(visit):
    page = visit(*(f"tests/faults/guard/hash-join-became-index-probes.{side}.exfmt" for side in ("old", "new")))
    probe = page.locator(".new .step", has=page.locator("[title='Runs']:not(:empty)")).last
    probe.click()
    figures = dict(
        zip(*(page.locator(f"#operator > :last-child {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True)
    )
    assert probe.locator("[title='Cost']").inner_text().endswith(figures["Own cost, all runs"])
    assert figures["Own cost, all runs"] != figures["Total cost, one run"]


def test_pointer_and_keys_find_the_partner(visit):
    page = visit(PARALLEL, SERIAL)
    page.hover(".old .is-changed")
    assert names(page, ".pointed") == ["SHIP 4", "SHIP 2"]
    page.focus(".old .rows")
    for key, expected in [
        ("ArrowDown", ["RETURN 1", "RETURN 1"]),
        ("ArrowDown", ["GRPBY 2"]),
        ("n", ["MDTQ 3"]),
        ("n", ["SHIP 4", "SHIP 2"]),
        ("ArrowLeft", ["SHIP 4", "SHIP 2"]),
        ("ArrowUp", ["MDTQ 3"]),
        ("p", ["GRPBY 2"]),
        ("ArrowRight", ["RETURN 1", "RETURN 1"]),
        ("Escape", []),
    ]:
        press(page, key)
        assert chosen(page) == expected, key


def test_an_operator_has_an_address_and_keeps_selected_in_its_drawing(visit):
    page = visit(PARALLEL, SERIAL)
    page.click(".old .is-changed")
    page.reload()
    assert (chosen(page), address(page)["side"]) == (["SHIP 4", "SHIP 2"], "old")
    page.click("button[data-view='new']")
    page.reload()
    assert (selected(page), page.locator(".box").count(), page.is_hidden("#panes")) == ("SHIP 2", 2, True)
    page.click("button[data-view='both']")
    assert chosen(page) == ["SHIP 4", "SHIP 2"]


@pytest.mark.parametrize("device", [{"viewport": {"width": width, "height": 700}} for width in (1280, 500)])
def test_a_far_partner_is_scrolled_to(visit, long_plans, device):
    page = visit(*long_plans(120))
    page.locator(".old .step", has_text="T100").click()
    partner = page.locator(".new [aria-selected]")
    assert ("T100" in partner.inner_text(), is_on_top(partner)) == (True, True)
    assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]


@chromium_only
def test_print_is_light_and_cuts_nothing(visit, long_plans):
    page = visit(*long_plans(60))
    page.click("#theme")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) != "rgb(255, 255, 255)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.locator(".new .step").last.evaluate(IS_IN_ITS_LIST)
    assert not page.locator("#views").is_visible()


def test_folders_tell_better_from_worse_and_every_plan_opens(visit, folders):
    write(folders[1], cut=sample("db2-join.exfmt").partition("HSJOIN")[0])
    page = visit(*folders)
    assert "cut.exfmt" in page.inner_text("#problems")
    verdicts = page.locator("#plans .verdict")
    assert verdicts.all_inner_texts() == ["worse", "costlier", "better", "added", "gone", "same"]
    assert {"1 worse", "1 better", "1 costlier"} < set(page.locator("#counts b").all_inner_texts())
    colours = verdicts.evaluate_all("all => all.map((each) => getComputedStyle(each).borderColor)")
    assert len(set(colours)) == 6
    for position, shown in enumerate([".step", ".step", ".step", ".box", ".box", ".step"]):
        page.click(f"[data-plan='{position}']")
        assert page.locator(f"{shown}:visible").count() > 1
        assert [pair for pair in page.evaluate(CONTRAST) if pair[0] < 4.5] == []
    assert "+90%" in page.inner_text("[data-plan='1']")


def test_next_change_starts_in_the_open_plan_and_passes_those_without_one(visit, folders):
    page = visit(*folders)
    for start, key, reached in [(1, "n", "1"), (2, "p", "2"), (3, "n", "0"), (5, "p", "2")]:
        page.click(f"[data-plan='{start}']")
        press(page, key)
        assert (page.get_attribute("#plans [aria-current='true']", "data-plan"), chosen(page) != []) == (reached, True)


@chromium_only
def test_paper_has_the_open_comparison_and_every_verdict(visit, folders):
    page = visit(*folders)
    page.emulate_media(media="print")
    assert (page.locator("#plans .verdict:visible").count(), page.is_visible("#panes")) == (6, True)


def test_a_graph_without_its_head_still_has_a_cost(visit):
    page = visit(*(f"tests/faults/guard/new-shows-less.{side}.exfmt" for side in ("old", "new")))
    assert "x higher)" in page.inner_text(".change h2")
    assert "Cost: " in page.inner_text(".change")


def test_search_finds_rows_and_thins_the_list(visit, folders):
    page = visit(*folders)
    page.fill("#search", "app.drift")
    press(page, "Enter")
    assert (chosen(page), page.locator("#plans button:visible").count()) == (["TBSCAN 2", "TBSCAN 2"], 1)


@pytest.mark.parametrize("other", ["db2-recursive.graph.exfmt", "db2-join.exfmt"])
def test_a_shared_operator_has_one_partner_at_each_visit(cli, other):
    page = cli("diff", "--format=html", "samples/db2-recursive.graph.exfmt", f"samples/{other}").out
    marks = json.loads(re.search('type="application/json">(.*?)</script>', page)[1])["entries"][0]["marks"]
    old, new = (sorted(mark["link"] for mark in side if mark["link"] is not None) for side in marks.values())
    assert old == new == sorted(set(old)) != []


def test_text_stays_text(visit, tmp_path):
    markup = "</pre><img src=x>"
    folder = write(tmp_path, one=sample("db2-serial-fetch.exfmt").replace("RETAIL", markup))
    page = visit(PARALLEL, folder / "one.exfmt")
    assert markup in page.inner_text(".statements")
    assert markup in page.inner_text(".new .rows")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("option", "secret"), [("--redact", "RETAIL"), ("--anonymize", "RETAIL|CUSTOMER|ORASRV|fetch\\.ex")]
)
def test_masked_text_is_nowhere(cli, option, secret):
    assert re.search(secret, cli("diff", "--format=html", PARALLEL, SERIAL).out)
    status, page, _ = cli("diff", "--format=html", option, PARALLEL, SERIAL)
    assert (status, re.findall(secret, page)) == (1, [])
    assert "became serial" in page


def test_nothing_read_is_no_verdict(cli, open_html):
    status, page, _ = cli("diff", "--format=html", PARALLEL, "absent.exfmt")
    assert status == 2
    assert open_html(page).inner_text("h1") == "No plans were compared."


def test_the_page_grows_as_the_plans_do(cli, long_plans):
    small, large = (len(cli("diff", "--format=html", *long_plans(count)).out) for count in (100, 1000))
    assert large < 11 * small


def test_next_change_goes_on_to_the_next_plan(visit, tmp_path):
    parallel, serial = sample("db2-parallel-fetch.exfmt"), sample("db2-serial-fetch.exfmt")
    page = visit(write(tmp_path / "old", a=parallel, b=parallel), write(tmp_path / "new", a=serial, b=serial))
    plans_after = []
    for _ in range(7):
        page.keyboard.press("n")
        plans_after.append(page.locator("#plans [aria-current='true'] ~ button").count())
    assert plans_after == [1, 1, 1, 0, 0, 0, 1]


def test_both_pages_tell_of_files_that_were_passed_over(cli, tmp_path):
    folder = write(tmp_path / "plans", a=sample("db2-join.exfmt"))
    (folder / "b.txt").write_text(sample("db2-join.exfmt"))
    assert "1 file passed over" in cli("show", "--format", "html", folder).out
    result = cli("diff", "--format", "html", folder, folder)
    assert "2 files passed over" in result.out
    assert "2 files passed over" in result.err


@pytest.mark.parametrize("device", [{"viewport": {"width": 390, "height": 740}}])
def test_the_list_shows_where_long_statements_part_on_a_phone(visit, tmp_path):
    start = "select order_number, customer_number, order_date from orders where region ="
    plan = neoview.table(neoview.root(neoview.scan()))
    old = write(tmp_path / "old", a=f">>explain options 'f' {start} north;\n{plan}")
    new = write(tmp_path / "new", b=f">>explain options 'f' {start} south;\n{plan}", c=sample("db2-join.exfmt"))
    excerpts = visit(old, new).locator("#plans code")
    assert excerpts.count() > 1
    assert all(excerpts.evaluate_all("all => all.map((code) => code.scrollWidth <= code.clientWidth)"))


def test_the_page_leads_with_the_clock(visit):
    page = visit(*(f"tests/faults/after/inserts-slower.{age}.plans" for age in ("old", "new")))
    assert is_on_top(page.locator("#clock b:text-is('By measured run time, the workload got slower.')"))
    assert page.locator("#plans .time").first.inner_text() == "slower 1.6 ms \u2192 2.4 ms per run (+50%)"
    assert "After, a run took 2.4 ms (the mean of 150M runs)." in page.inner_text(".change:visible")
    assert [text for ratio, text in page.evaluate(CONTRAST) if ratio < 4.5] == []


@pytest.mark.parametrize("first", ["old", "new"])
def test_the_selection_follows_an_operator_between_the_two_drawings(visit, first):
    page = visit(PARALLEL, SERIAL)
    ids, second = {"old": 4, "new": 2}, "new" if first == "old" else "old"
    page.click(f"button[data-view='{first}']")
    box(page, ids[first]).click()
    for view in (second, first):
        page.click(f"button[data-view='{view}']")
        assert (selected(page), address(page)["operator"]) == (f"SHIP {ids[view]}", str(ids[view]))


@pytest.mark.parametrize(("view", "heading"), [("old", "GRPBY 2"), ("both", "Old: GRPBY 2")])
def test_a_removed_operator_selects_nothing_in_the_new_plan_and_is_selected_again(visit, view, heading):
    page = visit(PARALLEL, SERIAL)
    page.click("button[data-view='old']")
    box(page, 2).click()
    page.click("button[data-view='new']")
    assert page.is_hidden("#operator")
    page.click(f"button[data-view='{view}']")
    assert selected(page) == heading


def test_search_finds_what_the_summary_of_a_change_says(visit, folders):
    page = visit(*folders)
    page.click("[data-plan='5']")
    page.fill("#search", "became serial")
    assert page.inner_text("#matches") == "only in 1 other plan"
    press(page, "Enter")
    assert (page.inner_text("#matches"), is_on_top(page.locator(".regressions:visible"))) == ("in the summary", True)


def test_the_title_names_the_open_plan_and_its_version(visit, folders):
    page = visit(*folders)
    assert page.title().startswith("z.exfmt:")
    page.click("[data-plan='1']")
    page.click("button[data-view='old']")
    assert re.match(r"d\.exfmt:\d+ . old plan . .*compared", page.title())


def test_two_captures_sort_by_the_time_of_all_runs_and_show_it(visit):
    page = visit("samples/workload", "samples/workload-after")
    assert page.locator("#plans .sort-key:visible").count() == 0
    page.select_option("#sort", "time")
    times = [text.removeprefix("all runs: ") for text in page.locator("#plans .sort-key:visible").all_inner_texts()]
    # Its counters ran on, so the first took 1,197 s less the 600 s of the old capture. The last has left the top.
    assert times == ["9.9 minutes", "2 minutes", "99 s", "7.7 s", "6.1 s", "7.8 minutes in the old capture"]
    page.select_option("#sort", "findings")
    assert page.locator("#plans .sort-key:visible").all_inner_texts()[0] == "1 note"
