"""The rules' manual pages, for the terminal and for docs/rules.md."""

from explainer.ascii import wrap
from explainer.dialects import DIALECTS
from explainer.output.style import joined
from explainer.rules import RULES
from explainer.rules.rule import Rule


def overview() -> str:
    width = max(map(len, RULES)) + 2

    def lines(can_fail: bool) -> list[str]:
        rules = (rule for rule in RULES.values() if rule.can_fail is can_fail)
        return [line for rule in rules for line in wrap(rule.summary, f"  {rule.name:<{width}}", " " * (width + 2))]

    return joined(
        [
            ["Rules that can fail a check:", *lines(True)],
            ["Notes:", *lines(False)],
            ["explainer rules RULE shows a rule's page."],
        ]
    )


def page(rule: Rule) -> str:
    titles: dict[str, list[str]] = {}  # By remedy.
    for dialect in (dialect for dialect in DIALECTS.values() if dialect in rule.dialects):
        titles.setdefault(rule.remedy_for(dialect), []).append(dialect.title)
    remedies = [line for text, some in titles.items() for line in wrap(f"{text}.", f"- {', '.join(some)}: ", "  ")]
    floor = [f"- Floor: {rule.floor:,.0f} {rule.floor_unit}."] if rule.floor is not None else []
    return joined([[f"## {rule.name}"], [rule.manual], [*remedies, *floor]])


def all_pages() -> str:
    def links(can_fail: bool) -> list[str]:
        return wrap(", ".join(f"[{rule.name}](#{rule.name})" for rule in RULES.values() if rule.can_fail is can_fail))

    head = [
        ["# Rules"],
        ["<!-- Made from the rules' docstrings by `make docs`. -->"],
        [
            "`explainer rules` lists them with a line each, and `explainer rules RULE` prints one's page.",
            "A page ends with the databases that the rule is for, and what to do on each.",
        ],
        [
            "An *exchange* moves rows between processes: a table queue (TQ) in Db2, an `esp_exchange` or a `split_top`",
            "in Neoview. *Neoview* also stands for Trafodion and NonStop SQL/MX. A rule's *floor* is the size under",
            "which it says nothing, and can be [set](checking.md#settings).",
        ],
        ["These can [fail a check](checking.md):", *links(True)],
        ["These give notes:", *links(False)],
    ]
    return "\n".join([joined(head), *map(page, RULES.values())])
