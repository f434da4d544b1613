"""diff --format html, in a browser."""

import re

import pytest

from tests.support import neoview
from tests.support.helpers import sample

PARALLEL, SERIAL = "samples/db2-parallel-fetch.exfmt", "samples/db2-serial-fetch.exfmt"
IS_IN_ITS_LIST = """row => {
    const [own, list] = [row, row.parentElement].map(each => each.getBoundingClientRect());
    return own.top >= list.top - 1 && own.bottom <= list.bottom + 1;
}"""


@pytest.fixture
def visit(cli, browser, tmp_path):
    """Opens the page of a diff. It must log no error and ask for nothing but itself."""
    pages, trouble = [], []

    def open_page(*arguments, **context):
        path = tmp_path / "diff.html"
        path.write_text(cli("diff", "--format", "html", *arguments).out)
        pages.append(page := browser.new_page(**context))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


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


def test_changes_are_marked_in_words_beside_the_figures(visit):
    page = visit(PARALLEL, SERIAL)
    assert names(page, ".old .removed") == ["GRPBY 2", "MDTQ 3"]
    assert page.locator(".row em").all_inner_texts() == ["removed", "removed", "changed", "changed"]
    assert "runs on: many \N{RIGHTWARDS ARROW} coordinator" in page.inner_text(".new .changed")
    assert page.locator(".new .changed .figure").all_inner_texts() == ["50", "4630", "100%"]
    assert "The parallel plan became serial." in page.inner_text(".regressions")
    text = page.inner_text("main")
    assert text.count("became serial") == 1
    assert "1,225 -> 4,630" in text
    assert "Likely causes" in text


def test_pointer_and_keys_find_the_partner(visit):
    page = visit(PARALLEL, SERIAL)
    page.hover(".old .changed")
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
        page.keyboard.press(key)
        assert names(page, ".selected") == expected, key


@pytest.mark.parametrize("width", [1280, 375])
def test_a_far_partner_is_scrolled_to(visit, long_plans, width):
    page = visit(*long_plans(120), viewport={"width": width, "height": 700})
    page.locator(".old .row", has_text="T100").click()
    partner = page.locator(".new .selected")
    assert "T100" in partner.inner_text()
    assert partner.evaluate(IS_IN_ITS_LIST)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_print_is_light_and_cuts_nothing(visit, long_plans):
    page = visit(*long_plans(60), color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) != "rgb(255, 255, 255)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.locator(".new .row").last.evaluate(IS_IN_ITS_LIST)
    assert not page.locator(".tools").is_visible()


def test_folders_list_the_worst_first_under_what_was_not_read(visit, tmp_path):
    same = sample("db2-join.exfmt")
    old = write(tmp_path / "old", a=same, b=sample("advice/spill.exfmt"), z=sample("db2-parallel-fetch.exfmt"))
    new = write(tmp_path / "new", a=same, c=sample("neoview-join.rows.explain"), z=sample("db2-serial-fetch.exfmt"))
    write(new, cut=same[: same.index("HSJOIN")])
    page = visit(old, new)
    assert "cut.exfmt" in page.inner_text("header .unread")
    assert page.locator("nav > .plans .verdict").all_inner_texts() == ["worse", "added", "gone"]
    assert "a.exfmt" in page.text_content(".unchanged")
    page.locator("nav a").last.click()
    assert page.locator(":target .pane").count() == 1
    assert "b.exfmt" in page.inner_text(":target .old h3")


@pytest.mark.parametrize("other", ["db2-recursive.graph.exfmt", "db2-join.exfmt"])
def test_a_shared_operator_has_one_partner_at_each_visit(cli, other):
    old, new = cli("diff", "--format=html", "samples/db2-recursive.graph.exfmt", f"samples/{other}").out.split(
        'class="pane new"'
    )
    links = [sorted(re.findall(r'data-link="(\d+)"', side)) for side in (old, new)]
    assert links[0] == links[1] == sorted(set(links[0])) != []


def test_text_stays_text(visit, tmp_path):
    markup = "</pre><img src=x>"
    folder = write(tmp_path, one=sample("db2-serial-fetch.exfmt").replace("RETAIL", markup))
    page = visit(PARALLEL, folder / "one.exfmt")
    assert markup in page.inner_text(".statements")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("option", "secret"), [("--redact", "RETAIL"), ("--anonymize", "RETAIL|CUSTOMER|ORASRV|fetch\\.ex")]
)
def test_masked_text_is_nowhere(cli, option, secret):
    assert re.search(secret, cli("diff", "--format=html", PARALLEL, SERIAL).out)
    status, page, _ = cli("diff", "--format=html", option, PARALLEL, SERIAL)
    assert (status, re.findall(secret, page)) == (1, [])
    assert "became serial" in page


def test_nothing_read_is_no_verdict(cli):
    status, page, _ = cli("diff", "--format=html", PARALLEL, "absent.exfmt")
    assert status == 2
    assert "No plans were compared" in page
    assert "same shape" not in page


def test_the_page_grows_as_the_plans_do(cli, long_plans):
    small, large = (len(cli("diff", "--format=html", *long_plans(count)).out) for count in (100, 1000))
    assert large < 11 * small


def test_next_change_goes_on_to_the_next_plan(visit, tmp_path):
    parallel, serial = sample("db2-parallel-fetch.exfmt"), sample("db2-serial-fetch.exfmt")
    page = visit(write(tmp_path / "old", a=parallel, b=parallel), write(tmp_path / "new", a=serial, b=serial))
    plans_after = []
    for _ in range(7):
        page.keyboard.press("n")
        plans_after.append(page.locator("section:has(.selected) ~ section").count())
    assert plans_after == [1, 1, 1, 0, 0, 0, 1]


def test_both_pages_tell_of_files_that_were_passed_over(cli, tmp_path):
    folder = write(tmp_path / "plans", a=sample("db2-join.exfmt"))
    (folder / "b.txt").write_text(sample("db2-join.exfmt"))
    assert "1 file passed over" in cli("show", "--format", "html", folder).out
    result = cli("diff", "--format", "html", folder, folder)
    assert "2 files passed over" in result.out
    assert "2 files passed over" in result.err


def test_the_list_shows_where_long_statements_part_on_a_phone(visit, tmp_path):
    start = "select order_number, customer_number, order_date from orders where region ="
    plan = neoview.table(neoview.root(neoview.scan()))
    old = write(tmp_path / "old", a=f">>explain options 'f' {start} north;\n{plan}")
    new = write(tmp_path / "new", b=f">>explain options 'f' {start} south;\n{plan}", c=sample("db2-join.exfmt"))
    excerpts = visit(old, new, viewport={"width": 390, "height": 740}).locator(".plans code")
    assert excerpts.count() > 1
    assert all(excerpts.evaluate_all("all => all.map((code) => code.scrollWidth <= code.clientWidth)"))
