"""The rules' manual pages, for the terminal and for docs/rules.md."""

from explainer.ascii import wrap
from explainer.rules import RULES
from explainer.rules.rule import Rule
from explainer.views.checked_plan import joined


def overview() -> str:
    def lines(can_fail: bool) -> list[str]:
        rules = (rule for rule in RULES.values() if rule.can_fail is can_fail)
        return [line for rule in rules for line in wrap(rule.summary, f"  {rule.name:<24}", " " * 26)]

    return joined(
        [
            ["Rules that can fail a check:", *lines(True)],
            ["Notes:", *lines(False)],
            ["explainer rules RULE shows a rule's page."],
        ]
    )


def page(rule: Rule) -> str:
    facts = [f"Applies to: {', '.join(dialect.title for dialect in rule.remedies)}."]
    if rule.floor is not None:
        facts.append(f"Floor: {rule.floor:,.0f} {rule.floor_unit}.")
    remedies = [
        line for dialect, remedy in rule.remedies.items() for line in wrap(f"{remedy}.", f"- {dialect.title}: ", "  ")
    ]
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
        ["| Rule | Can fail a check | Summary |", "| --- | --- | --- |", *index],
    ]
    return "\n".join([joined(head), *map(page, RULES.values())])
