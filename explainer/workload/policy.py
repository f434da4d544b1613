"""Which rules run, with which floors, for the command line and the API alike."""

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

from explainer.advisor.catalog import Obstacle
from explainer.advisor.merging import merge
from explainer.findings import Finding, Level, help_with_commands
from explainer.ir import Operator, Shows
from explainer.ir.actions import Fix, MoveTable, Replicate
from explainer.properties import Analysis
from explainer.rules import RULES
from explainer.rules.house import Requirement
from explainer.rules.regression import Limits, plan_regression
from explainer.rules.rule import Claim, Options, Rule, group_claims, merged_claim, unverified
from explainer.wording.operators import named

EXPECTATIONS = ("parallel", "any")
_MIN_COST_FRACTION = 0.05


class Policy(NamedTuple):
    """How one plan is checked."""

    select: frozenset[str] = frozenset(RULES)
    ignore: frozenset[str] = frozenset()
    fail_on: Level = Level.WARNING
    expect: str = "any"
    floors: Mapping[str, float] = {}
    max_cost_ratio: float = Limits().max_cost_ratio
    requirements: tuple[Requirement, ...] = ()

    def floor(self, rule: Rule) -> float:
        return self.floors.get(rule.name, rule.floor or 0)

    @property
    def limits(self) -> Limits:
        return Limits(self.floor(plan_regression), self.max_cost_ratio)

    def findings(self, analysis: Analysis, real: Analysis | None = None) -> list[Finding]:
        """At most one for each rule, operator and subject. The most severe come first, then the costliest.

        If this plan is masked, `real` is the same plan unmasked.
        """
        house = [item.rule(real, real is not None) for item in self.requirements]
        running, expects_parallel = self.select - self.ignore, self.expect == "parallel"
        groups = [
            (rule, group)
            for rule in (*house, *RULES.values())
            if rule.name in running and analysis.dialect in rule.dialects
            if (claims := _claims(analysis, rule, Options(expects_parallel, self.floor(rule), running)))
            for group in group_claims(analysis, claims)
            if not _is_trivial(group)
        ]
        superseded = {(name, _cause(claim)) for rule, group in groups for claim in group for name in rule.supersedes}
        left = ((rule, [c for c in group if (rule.name, _cause(c)) not in superseded]) for rule, group in groups)
        kept = [(rule, merged_claim(analysis, group)) for rule, group in left if group]
        fixes = [fix for _, claim in kept for fix in claim.fixes]
        merged = merge(fixes, analysis.catalog) if fixes else {}
        reported: dict[Fix, Operator] = {}
        return [
            _finding(analysis, rule, claim, merged, reported)
            for rule, claim in sorted(kept, key=lambda pair: _rank(pair[1]))
        ]


def _is_trivial(group: list[Claim]) -> bool:
    fractions = [claim.cost_fraction for claim in group if claim.cost_fraction is not None]
    return bool(fractions) and sum(fractions) < _MIN_COST_FRACTION


def _cause(claim: Claim) -> Hashable:
    return claim.operator.id if claim.cause is None else claim.cause


def _severity(claim: Claim) -> tuple[int, bool]:
    return claim.level.rank, claim.counted_only


def _cost_fraction(claim: Claim) -> float | None:
    return claim.rank_fraction if claim.cost_fraction is None else claim.cost_fraction


def _rank(claim: Claim) -> tuple[int, bool, float, int]:
    return claim.level.rank, claim.unverified, -(_cost_fraction(claim) or 0), claim.line or claim.operator.line


def _claims(analysis: Analysis, rule: Rule, options: Options) -> Collection[Claim]:
    if rule.requires is not Shows.NOTHING and rule.requires not in analysis.plan.shows:
        if not (rule.could_fail and rule.could_fail(analysis)):
            return []
        what = str((rule.requires & ~analysis.plan.shows).name).lower().replace("_", " ").replace("|", " and ")
        return [unverified(analysis, analysis.root, f"the {what}, which the text does not show", counted_only=True)]
    most_severe: dict[tuple[int, Hashable], Claim] = {}
    claims = list(rule.check(analysis, options)) if rule.check else []
    if not claims:
        return claims
    for claim in sorted(claims, key=_severity):
        if rule.blames_choice and analysis.plan.forced_by:
            remedy = f"a {analysis.plan.forced_by} forces this plan: correct it, or explain the statement without it"
            claim = claim._replace(remedy=remedy, fixes=())
        # An operator for self-reference (Halloween) protection must block, so it gets no advice on speed.
        if rule.can_fail or not claim.operator.protection or claim.operator is analysis.root:
            most_severe.setdefault((claim.operator.id, claim.subject), claim)
    return most_severe.values()


def _finding(
    analysis: Analysis, rule: Rule, claim: Claim, merged: Mapping[Fix, Fix | Obstacle], reported: dict[Fix, Operator]
) -> Finding:
    """`reported` has the fixes whose commands an earlier finding gives, with that finding's operator."""
    advice, commands, remarks = claim.remedy or rule.remedy_for(analysis.dialect), [], []
    for fix in dict.fromkeys(merged[fix] for fix in claim.fixes):
        if isinstance(fix, Obstacle):
            remarks.append(fix.reason)
        elif fix in reported:
            remarks.append(f"the command for {named(reported[fix])} also covers this")
        elif (spelled := list(analysis.dialect.spell(fix))) and not fix.impact.is_safe:
            advice += f" ({'; '.join(command.text for command in spelled)}), which {spelled[-1].caution}"
            if isinstance(fix, MoveTable | Replicate) and spelled[-1].condition:
                remarks.append(f"do so only if {spelled[-1].condition}")
        else:
            commands += [command.text for command in spelled]
            remarks += [command.caution for command in spelled if command.caution]
        if not isinstance(fix, Obstacle):
            reported.setdefault(fix, claim.operator)
    return Finding(
        rule.name,
        claim.level,
        claim.operator.id,
        claim.line or claim.operator.line,
        claim.message,
        help_with_commands("; ".join([advice, *dict.fromkeys(remarks)]), tuple(commands)),
        claim.path,
        tuple(commands),
        _cost_fraction(claim),
        claim.unverified,
        claim.counted_only,
        tuple(fix for fix in claim.fixes if not isinstance(merged[fix], Obstacle)),
    )
