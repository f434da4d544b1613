"""The list of many plans."""

import re

from tests.output.page.looking import press
from tests.support import db2
from tests.support.helpers import sample


def test_an_entry_has_its_file_cost_costliest_operator_and_top_finding(show_files):
    page = show_files("samples/db2-join.exfmt", "samples/db2-slow-join.exfmt")
    entry = page.inner_text("[data-plan='1']")
    for text in ("db2-slow-join.exfmt:", "cost 417K", "99% TBSCAN ORDERS", "note[selective-table-scan]"):
        assert text in entry


def test_files_of_one_name_keep_their_folders(show_files, tmp_path):
    for folder in ("before", "after"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "plan.exfmt").write_text(sample("db2-join.exfmt"))
    first, second = show_files(tmp_path / "before", tmp_path / "after").locator("#plans button").all_inner_texts()
    assert ("before" in first, "after" in second) == (True, True)


def test_statements_that_start_alike_show_where_they_part(show):
    start = f"SELECT {', '.join(f'COLUMN_{number}' for number in range(40))} FROM APP.ORDERS WHERE REGION ="
    regions = ("'NORTH'", "'SOUTH'", "'WEST'")
    page = show("".join(db2.report(db2.scan(), f"{start} {region}") for region in regions))
    for excerpt, region in zip(page.locator("#plans code").all(), regions, strict=True):
        assert region in excerpt.inner_text()
        assert excerpt.evaluate("code => code.scrollWidth <= code.clientWidth")


def test_the_list_sorts_by_cost_and_the_keys_follow_it(show):
    page = show("".join(db2.report(db2.scan(cost=cost)) for cost in (900, 20, 70_000)))
    page.select_option("#sort", "cost")
    assert page.locator("#plans .cost").all_inner_texts() == ["cost 70K", "cost 900", "cost 20"]
    press(page, "]")
    assert page.get_attribute("#plans [aria-current='true']", "data-plan") == "0"


def test_a_long_file_name_never_splits_the_line_number(show_files, tmp_path):
    for length in range(8, 30):
        (tmp_path / f"{'q' * length}.exfmt").write_text("\n" * 1000 + db2.report(db2.scan()))
    numbers = show_files(tmp_path).locator("#plans .line-number")
    assert re.fullmatch(r":10\d\d", numbers.first.inner_text())
    assert numbers.evaluate_all("all => all.map((each) => each.getBoundingClientRect().height < 20)") == [True] * 22


def test_an_entry_without_costs_gives_its_size(show):
    page = show(sample("faulty/misplaced-operator.explain") * 2)
    assert "3 operators" in page.inner_text("[data-plan='0']").splitlines()


def test_a_measured_workload_sorts_by_time(show_files):
    page = show_files("samples/workload")
    page.select_option("#sort", "time")
    assert page.locator("#plans .cost").all_inner_texts()[:2] == ["72 minutes", "19 minutes"]
    assert page.inner_text(".lead:visible").startswith("Ran 2,900 times")


def test_a_measured_workload_shows_costs_while_it_is_sorted_by_cost(show_files):
    page = show_files("samples/workload")
    page.select_option("#sort", "cost")
    for _ in range(2):
        costs = page.locator("#plans .cost").all_inner_texts()
        assert (costs[0], costs[-1], len(costs)) == ("cost 112K", "cost 18", 6)
        page.reload()


def test_the_title_names_the_open_plan(show_files):
    page = show_files("samples/db2-join.exfmt", "samples/db2-slow-join.exfmt")
    assert page.title().startswith("db2-join.exfmt:")
    press(page, "]")
    assert page.title() == "db2-slow-join.exfmt:55 \N{MIDDLE DOT} 2 query plans"
    page.go_back()
    page.wait_for_selector("[data-plan='0'][aria-current='true']")
    assert page.title().startswith("db2-join.exfmt:")
