from explainer.dialects import DB2
from explainer.ir import Form
from explainer.properties import Analysis
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule


@rule(
    "doubtful-text",
    remedy={
        DB2: "run db2exfmt again and keep its whole output",
        ANY_OTHER: "explain the statement again and keep the whole output",
    },
)
def doubtful_text(analysis: Analysis, options: Options) -> Claims:
    """The plan's structure is whole, but part of its text is cut off or contradicts the rest.

    Plan Details or descriptions are cut short, a damaged graph was passed over for its details, or
    graph and details give different figures; or an export of the explain tables has lost rows, or
    has figures or times that can be read in two ways. What the missing part could explain does not
    fail the check. Where graph and details disagree on operators, inputs, or how a queue sends
    or merges, the plan is refused instead.

    Example: samples/advice/doubtful-text.exfmt
    """
    if caveats := analysis.plan.caveats:
        message = "; ".join(caveat.message for caveat in caveats)
        is_export = analysis.plan.form is Form.TABLES
        remedy = "export the tables again, whole and without a spreadsheet in between" if is_export else None
        yield Claim(analysis.root, message, remedy=remedy, line=caveats[0].line, unverified=True)
