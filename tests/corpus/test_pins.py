"""Pins against the real guidelines and shapes that made the plans. Both sides are read here without the product."""

import re
from xml.etree import ElementTree

import pytest

import explainer
from explainer.errors import UsageError
from explainer.ir import Shows
from explainer.read import read


def guideline(text):
    return ElementTree.fromstring(re.search(r"<OPTGUIDELINES>.*</OPTGUIDELINES>", text, re.S)[0])


def requests(element, table_of):
    table = table_of.get(element.get("TABLE") or element.get("TABID"))
    return element.tag, table, element.get("INDEX") or element.get("IXNAME"), [requests(e, table_of) for e in element]


@pytest.mark.parametrize("name", ["index-anding", "merge-join", "nested-loops"])
def test_a_pin_is_the_guideline_that_made_the_plan(corpus, name):
    text = (corpus / f"db2-guidelines/wency-{name}.txt").read_text()
    (plan,) = explainer.parse(text)
    tables = re.search(r"\bfrom (.*?)\bwhere", text, re.S | re.I)[1]
    by_name = {alias: table.upper() for table, alias in map(str.split, tables.split(","))}
    by_number = {item.alias: item.name for op in plan.operators.values() for item in op.objects if not item.is_index}
    for operator in plan.operators.values():
        for item in operator.objects:
            by_number.setdefault(item.alias, item.name.partition("_")[0])  # Read through its index alone.
    assert requests(guideline(explainer.render(plan, "pin")), by_number) == requests(guideline(text), by_name)


def shape(text):
    """As (word, [arguments]), from the text's first `control query shape`."""
    body = re.search(r"shape\s+(?:implicit \w+)?(.*?);", text.replace("+>", "").lower(), re.S)[1]
    stack = [[]]
    for token in re.findall(r"[()]|(?:'[^']*'|[^(),'])+", body):
        if token == "(":
            stack.append(stack[-1][-1][1])
        elif token == ")":
            stack.pop()
        elif token.strip():
            stack[-1].append((" ".join(token.split()), []))
    return stack[0][0]


FAMILIES = {"groupby": r"\w+_groupby", "hash_join": r"(\w+_)?hash_join"}


def fits(pin, real, implicit):
    (word, arguments), (wanted, wanted_arguments) = pin, real
    if wanted in ("cut", "anything"):
        return True
    if not re.fullmatch(FAMILIES.get(wanted, wanted), word):
        return implicit and word in ("esp_exchange", "sort") and fits(arguments[0], real, implicit)
    if word == "scan":
        unseen = ("blocks_per_access", "mdam_columns", "forward")  # These listings show none of them.
        return all(item in arguments for item in wanted_arguments if not item[0].startswith(unseen))
    pairs = zip(arguments, wanted_arguments, strict=False)
    return len(arguments) >= len(wanted_arguments) and all(fits(*pair, implicit) for pair in pairs)


@pytest.mark.parametrize(
    ("name", "shape_line", "first", "last"),
    [
        ("core_EXPECTEDRTS", 35, 47, 47),
        *(("seabase_EXPECTED010", a, b, b) for a, b in [(615, 1041), (739, 1492), (5968, 6391), (6092, 6839)]),
        *(("compGeneral_EXPECTED062.SB", a, b, b) for a, b in [(181, 193), (314, 333), (372, 388)]),
        *(("core_EXPECTED004.SB", *lines) for lines in [(978, 1015, 2223), (2265, 2301, 3035), (4381, 4419, 5681)]),
        *(("seabase_EXPECTED025", a, b, b) for a, b in [(1598, 1617), (1648, 1660)]),
    ],
)
def test_a_pin_fits_the_shape_that_made_the_plan(corpus, name, shape_line, first, last):
    path = min((corpus / "neoview").glob(f"{name}*"))
    text = "\n".join(path.read_text(errors="replace").split("\n")[shape_line - 1 : shape_line + 5])
    later = [plan for plan in read(path.read_bytes()).plans if plan.line >= first]
    assert later
    for plan in [plan for plan in later if plan.line <= last] or later[:1]:
        pin = explainer.render(plan, "pin")
        real = text
        if Shows.FULL_NAMES not in plan.shows:  # A summary table does not show a nested join's type.
            assert "type1" not in pin or "TYPE2" not in text
            real = text.replace(",TYPE2", "")
        assert fits(shape(pin), shape(real), "IMPLICIT" in text), (plan.line, pin)


def test_every_real_plan_gets_a_sound_pin_or_a_reason(corpus):
    pinned = 0
    for path in [*(corpus / "db2").iterdir(), *(corpus / "neoview").iterdir()]:
        for plan in read(path.read_bytes()).plans:
            try:
                pin = explainer.render(plan, "pin")
            except UsageError:
                assert not any(operator.join for operator in plan.operators.values()), (path, plan.line)
                continue
            pinned += 1
            if plan.dialect == "db2":
                names = [item.get("TABID") for item in guideline(pin).iter() if item.get("TABID")]
                assert len(names) == len(set(names))
                assert all(len(item) == 2 for item in guideline(pin).iter() if item.tag.endswith("JOIN"))
            else:
                assert pin.count("(") == pin.count(")")
    assert pinned > 100
