"""explainer rules."""

from argparse import Namespace

from explainer.cli import console
from explainer.errors import require_known
from explainer.output import manual
from explainer.rules import RULES


def run(arguments: Namespace) -> int:
    if arguments.rule:
        console.write(manual.page(RULES[require_known("rule", arguments.rule, RULES)]))
    else:
        console.write(manual.all_pages() if arguments.all else manual.overview())
    return 0
