"""The sections of one statement, each in a file of its own, compared as a set."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations, product
from math import log
from typing import NamedTuple

from explainer import sql
from explainer.workload import CheckedPlan
from explainer.workload.comparison import PlanDiff, diff_pair

_NUMBER = re.compile(r"-\d{1,3}(?=\.\w+$)")
_CAPTURED = re.compile(r"q\d+\.exfmt")

Files = Mapping[str, Sequence[CheckedPlan]]


class SectionChange(NamedTuple):
    old_file: str | None
    new_file: str | None
    change: PlanDiff


def families(files: Iterable[str]) -> list[list[str]]:
    """The files that are named as `capture` names a statement's sections: NAME.exfmt, NAME-2.exfmt and so on."""
    by_first: defaultdict[str, list[str]] = defaultdict(list)
    for file in sorted(set(files)):
        by_first[_NUMBER.sub("", file)].append(file)
    return [
        family
        for first, family in by_first.items()
        if family[1:] and (first in family or _CAPTURED.fullmatch(os.path.basename(first)))
    ]


def compare_sections(old: Files, new: Files) -> Iterator[SectionChange]:
    """Of the files of one family. Those that hold no section of a statement with several are left out."""
    statements: defaultdict[tuple[str, str], tuple[dict[str, CheckedPlan], dict[str, CheckedPlan]]]
    statements = defaultdict(lambda: ({}, {}))
    for file in sorted({*old, *new}):
        # A file that now holds another statement, or no plan, is judged against its own last version.
        held = {_statement(side[file]) for side in (old, new) if file in side}
        if len(held) == 1 and (statement := held.pop()):
            for side, sections in zip((old, new), statements[statement], strict=True):
                if file in side:
                    sections[file] = side[file][0]
    for before, after in statements.values():
        if before and after and len({*before, *after}) > 1:
            yield from _Sections(before, after).changes()


def _statement(plans: Sequence[CheckedPlan]) -> tuple[str, str] | None:
    text = plans[0].plan.statement if len(plans) == 1 else None
    return (plans[0].plan.dialect, sql.fingerprint(text)) if text else None


class _Sections:
    def __init__(self, old: Mapping[str, CheckedPlan], new: Mapping[str, CheckedPlan]) -> None:
        self._old, self._new = old, new
        self._diff = cache(lambda was, now: diff_pair(old[was], new[now]))

    def changes(self) -> Iterator[SectionChange]:
        partners = self._partners()
        for file, section in self._new.items():
            if was := partners.get(file):
                yield SectionChange(was, file, self._diff(was, file))
                continue
            # A further section is worse only if it is worse than each that the statement had.
            was = min(self._old, key=lambda other: self._distance(other, file))
            if change := self._diff(was, file):
                yield SectionChange(was, file, replace(change, is_further_section=True))
            else:
                yield SectionChange(None, file, diff_pair(None, section))
        for file, section in self._old.items():
            if file not in partners.values():
                yield SectionChange(file, None, diff_pair(section, None))

    def _partners(self) -> dict[str, str]:
        """The old file for each new one. What has not changed stays in its file, so a hook may leave that out."""
        partners = {file: file for file in self._new if file in self._old and not self._diff(file, file)}
        loose = product(*([file for file in side if file not in partners] for side in (self._old, self._new)))
        for was, now in sorted(loose, key=lambda pair: self._distance(*pair)):
            if now not in partners and was not in partners.values():
                partners[now] = was
        # The nearest partner of one section may be the only one that another is no worse than.
        for one, other in permutations([now for now, was in partners.items() if self._diff(was, now)], 2):
            exchanged = ((partners[other], one), (partners[one], other))
            if self._diff(partners[one], one).is_worse and not any(self._diff(*pair).is_worse for pair in exchanged):
                partners[one], partners[other] = partners[other], partners[one]
        return partners

    def _distance(self, was: str, now: str) -> tuple[bool, bool, float, bool]:
        change = self._diff(was, now)
        return change.is_worse, bool(change), abs(log(change.cost_ratio or 1)), was != now
