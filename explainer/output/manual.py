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
    by_title = {dialect.title: rule.remedy_for(dialect) for dialect in DIALECTS.values() if dialect in rule.dialects}
    facts = [f"Applies to: {', '.join(by_title)}."]
    if rule.floor is not None:
        facts.append(f"Floor: {rule.floor:,.0f} {rule.floor_unit}.")
    remedies = [line for title, remedy in by_title.items() for line in wrap(f"{remedy}.", f"- {title}: ", "  ")]
    blocks = [
        [f"## {rule.name}"],
        [rule.manual],
        [" ".join(facts)],
        remedies and ["What to do:", "", *remedies],
    ]
    return joined(filter(None, blocks))


def all_pages() -> str:
    index = [
        f"| [{rule.name}](#{rule.name}) | {'yes' if rule.can_fail else 'no'} | {rule.summary} |"
        for rule in RULES.values()
    ]
    head = [
        ["# Rules"],
        ["<!-- Made from the rules' docstrings by `make docs`. -->"],
        ["`explainer rules RULE` prints the same pages. [Checking plans](checking.md) explains the levels."],
        [
            "An *exchange* moves rows between processes: a table queue (TQ) in Db2, an `esp_exchange` or a `split_top`",
            "in Neoview. *Neoview* also stands for Trafodion and NonStop SQL/MX. A rule's *floor* is the size under",
            "which it says nothing, and can be [set](checking.md#settings).",
        ],
        ["| Rule | Can fail a check | Summary |", "| --- | --- | --- |", *index],
    ]
    return "\n".join([joined(head), *map(page, RULES.values())])
