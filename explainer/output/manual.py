"""The rules' manual pages, for the terminal and for docs/rules.md."""

from explainer.ascii import wrap
from explainer.dialects import DIALECTS
from explainer.output.style import joined
from explainer.rules import RULES, SUBJECTS, Subject
from explainer.rules.rule import Rule


def _groups() -> dict[str, list[Rule]]:
    """The rules by heading: their subject, and whether they can fail a check."""
    groups: dict[str, list[Rule]] = {}
    for subject in Subject:
        for rule in (rule for rule in RULES.values() if SUBJECTS[rule.name] is subject):
            groups.setdefault(f"{subject} ({'can fail a check' if rule.can_fail else 'notes'})", []).append(rule)
    return groups


def _databases(rule: Rule) -> str:
    titles = [dialect.title for dialect in DIALECTS.values() if dialect in rule.dialects]
    return "all" if len(titles) == len(DIALECTS) else ", ".join(titles)


def overview() -> str:
    name_width = max(map(len, RULES))
    database_width = max(len("Database"), *(len(_databases(rule)) for rule in RULES.values()))

    def row(name: str, databases: str, summary: str) -> list[str]:
        start = f"  {name:<{name_width}}  {databases:<{database_width}}  "
        return wrap(summary, start, " " * len(start))

    groups = (
        [f"{heading}:", *(line for rule in rules for line in row(rule.name, _databases(rule), rule.summary))]
        for heading, rules in _groups().items()
    )
    return joined([row("Rule", "Database", "What it reports"), *groups, ["explainer rules RULE shows a rule's page."]])


def page(rule: Rule) -> str:
    titles: dict[str, list[str]] = {}  # By remedy.
    for dialect in (dialect for dialect in DIALECTS.values() if dialect in rule.dialects):
        titles.setdefault(rule.remedy_for(dialect), []).append(dialect.title)
    remedies = [line for text, some in titles.items() for line in wrap(f"{text}.", f"- {', '.join(some)}: ", "  ")]
    floor = [f"- Floor (size threshold): {rule.floor:,.0f} {rule.floor_unit}."] if rule.floor is not None else []
    return joined([[f"## {rule.name}"], [rule.manual], [*remedies, *floor]])


def all_pages() -> str:
    groups = _groups()
    contents = [
        line
        for heading, rules in groups.items()
        for line in wrap(", ".join(f"[{rule.name}](#{rule.name})" for rule in rules), f"- {heading}: ", "  ")
    ]
    head = [
        ["# Rules"],
        ["<!-- Made from the rules' docstrings by `make docs`. -->"],
        [
            "`explainer rules` lists the rules, and `explainer rules RULE` prints one rule's page. A page ends with",
            "the databases that the rule is for, and what to do on each. Some rules can [fail a check](checking.md);",
            "the others only give notes.",
        ],
        [
            "An *exchange* moves rows between processes: a table queue (TQ) in Db2, an `esp_exchange` or a `split_top`",
            "in Neoview. *Neoview* also stands for Trafodion and NonStop SQL/MX. A rule's *floor* is the size below",
            "which it reports nothing, and can be [set](checking.md#settings). A *check not made* is one that the",
            "plan's text shows too little to decide.",
        ],
        contents,
    ]
    return "\n".join([joined(head), *(page(rule) for rules in groups.values() for rule in rules)])
