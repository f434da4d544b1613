"""Checks a plan against a house rule. What the plan's text does not show counts as a check not made."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from explainer.findings import Level
from explainer.ir import DataObject, Kind, ObjectKind, Shows
from explainer.properties import Analysis
from explainer.properties.work import TableUse
from explainer.rules.house import Requirement
from explainer.rules.house.forbidden import FINDERS
from explainer.rules.rule import Claim, Claims, Options, unverified
from explainer.rules.verify.parallelism import not_parallel, ship_without_tq
from explainer.wording.operators import named
from explainer.wording.text import listed, long_number


class Context(NamedTuple):
    requirement: Requirement
    real: Analysis | None
    hides_names: bool


def claims(context: Context, analysis: Analysis, options: Options) -> Claims:
    requirement = context.requirement
    fitting = readers(requirement, context.real or analysis)
    found = [
        *_forbidden(requirement, analysis, fitting),
        *_index(context, analysis, fitting),
        *_rows_read(requirement, analysis, fitting),
        *_cost(requirement, analysis),
        *_parallel(requirement, analysis, options),
    ]
    for claim in found:
        level = claim.level if claim.unverified else requirement.level
        yield claim._replace(level=level, subject=claim.message)


def readers(requirement: Requirement, analysis: Analysis) -> dict[int, bool | None]:
    """The operators that read the rule's table, by id. None if the text does not show an index's table."""
    found: dict[int, bool | None] = {}
    for operator in analysis.operators:
        use = analysis.use_at.get(operator.id)
        for item in operator.objects if operator.kind is not Kind.WRITE else ():
            table = use.table if use else item
            if requirement.table is None:
                found[operator.id] = item.kind is not ObjectKind.OTHER
            else:
                found[operator.id] = _fits(analysis, table, requirement.table) if table else None
    return {id: fits for id, fits in found.items() if fits is not False}


def _fits(analysis: Analysis, item: DataObject, pattern: str) -> bool | None:
    """Whether the name matches the pattern. Either may lack leading qualifiers, such as the schema."""
    names, wanted = str(item).upper().replace('"', "").split("."), pattern.upper().replace('"', "").split(".")
    if all(fnmatchcase(name, part) for name, part in zip(reversed(names), reversed(wanted), strict=False)):
        return True
    width = analysis.dialect.name_width
    may_be_cut = Shows.FULL_NAMES not in analysis.plan.shows and width and len(item.name) >= width - 1
    return None if may_be_cut and wanted[-1].startswith(names[-1]) else False


def _not_made(analysis: Analysis, id: int, what: str) -> Claim:
    return unverified(analysis, analysis.plan.operators[id], what, counted_only=True)


def _forbidden(requirement: Requirement, analysis: Analysis, fitting: dict[int, bool | None]) -> Claims:
    above: dict[int, bool | None] = dict(fitting)
    for operator in analysis.bottom_up:
        below = [above[id] for id in operator.input_ids if id in above]
        if below and not operator.objects:
            above[operator.id] = True if True in below else None
    for kind in requirement.no:
        for operator, what in FINDERS[kind](analysis):
            applies = above.get(operator.id, requirement.table is None and not operator.objects)
            if what and applies:
                yield Claim(operator, what)
            elif applies is not False:
                yield _not_made(analysis, operator.id, f"the ban on '{kind}' at {named(operator)}")


def _uses(analysis: Analysis, fitting: dict[int, bool | None]) -> Iterator[tuple[TableUse, bool | None]]:
    return ((use, fitting[use.top.id]) for use in analysis.table_uses if use.top.id in fitting)


def _index(context: Context, analysis: Analysis, fitting: dict[int, bool | None]) -> Claims:
    pattern, real = context.requirement.index_name, context.real or analysis
    if pattern is None:
        return
    wanted = "the required index" if context.hides_names else pattern

    def answers(use: TableUse) -> list[bool | None]:
        return [_fits(real, scan.object, pattern) for scan in real.use_at[use.top.id].scans if scan.object.is_index]

    uses = list(_uses(analysis, fitting))
    if context.requirement.table is None:
        every = [answer for use, _ in uses for answer in answers(use)]
        if True not in every:
            yield (
                _not_made(analysis, analysis.root.id, f"that the plan uses {wanted}")
                if None in every
                else Claim(analysis.root, f"the plan does not use {wanted}")
            )
        return
    for use, is_sure in uses:
        if True in answers(use):
            continue
        indexes = [str(scan.object) for scan in use.scans if scan.object.is_index]
        if is_sure and None not in answers(use):
            way = f"by {listed(indexes)}" if indexes else "by a scan"
            yield Claim(use.top, f"{named(use.top)} reads {use.name} {way}, not by {wanted}")
        else:
            yield _not_made(analysis, use.top.id, f"whether {named(use.top)} reads that table, or by {wanted}")


def _rows_read(requirement: Requirement, analysis: Analysis, fitting: dict[int, bool | None]) -> Claims:
    if requirement.max_rows_read is None:
        return
    uses = list(_uses(analysis, fitting))
    sure = [use for use, is_sure in uses if is_sure]
    limit, read = long_number(requirement.max_rows_read), sum(use.rows_read for use in sure)
    is_remote = any(id not in analysis.use_at for id in fitting)
    is_open = any(not is_sure or not all(work.is_counted for work in use.works) for use, is_sure in uses)
    is_guessed = analysis.row_limits.is_guess and any(use.stops_early for use in sure)
    if read > requirement.max_rows_read and not is_guessed:
        most = max(sure, key=lambda use: use.rows_read)
        others = f", of {long_number(read)} in all" if read > most.rows_read * 1.01 else ""
        message = (
            f"{named(most.top)} reads {long_number(most.rows_read)} rows of {most.name}{others}; the limit is {limit}"
        )
        yield Claim(most.top, message)
    elif is_open or is_remote or is_guessed:
        yield _not_made(analysis, analysis.root.id, f"that at most {limit} rows are read")


def _cost(requirement: Requirement, analysis: Analysis) -> Claims:
    if requirement.max_cost is None:
        return
    limit, cost = long_number(requirement.max_cost), analysis.run_cost
    if cost is None:
        yield _not_made(analysis, analysis.root.id, f"that the cost is at most {limit}")
    elif cost > requirement.max_cost:
        yield Claim(analysis.root, f"the plan costs {long_number(cost)}; the limit is {limit}")


def _parallel(requirement: Requirement, analysis: Analysis, options: Options) -> Claims:
    for rule in (not_parallel, ship_without_tq) if requirement.parallel else ():
        if rule.check and analysis.dialect in rule.dialects:
            for claim in rule.check(analysis, options._replace(expect_parallel=True)):
                if claim.unverified or claim.level is Level.ERROR:
                    yield claim if claim.unverified else claim._replace(remedy=None, fixes=())
