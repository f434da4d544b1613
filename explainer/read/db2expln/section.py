"""Put one plan together from a section's steps, its drawing and its settings."""

import re
from collections.abc import Mapping
from itertools import count

from explainer import sql
from explainer.dialects.db2 import DB2
from explainer.ir import (
    NO_FIGURE,
    Caveat,
    DataObject,
    Exchange,
    Field,
    Figure,
    Form,
    Kind,
    Operator,
    Plan,
    Route,
    Shows,
    Side,
    Stream,
)
from explainer.read.db2.cells import GraphCell, drawn_variant
from explainer.read.db2.operators import NO_DETAILS
from explainer.read.db2.queues import exchange
from explainer.read.db2expln.agreement import Agreement
from explainer.read.db2expln.frame import ExplnSection
from explainer.read.db2expln.nodes import ExplnNode
from explainer.read.db2expln.steps import read_steps
from explainer.read.db2expln.substatements import split_substatements
from explainer.read.db2expln.tree import Tree
from explainer.read.figures import local_figure, whole_number
from explainer.read.ledger import Notice
from explainer.read.limits import require_one_plan, require_operator_count
from explainer.read.page import Page

_VERBS_WITHOUT_PLAN = ("COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "CONNECT", "LOCK", "CALL", "FLUSH")
# db2expln takes a script's commands for SQL, and they do not compile.
_CLP_COMMAND = re.compile(
    r"""(?: ATTACH | BIND | CONNECT | DESCRIBE | DETACH | DISCONNECT | ECHO | EXPORT | GET | IMPORT | LIST | LOAD | QUIT
        | REBIND | REORG | REORGCHK | RESET | RUNSTATS | TERMINATE | SET \s+ (?: CLIENT | CONNECTION | SERVEROUTPUT )
        | UPDATE \s+ (?: COMMAND \s+ OPTIONS | MONITOR \s+ SWITCHES | (?:DBM?|DATABASE) \s+ (?:CFG|CONFIG\w*|MANAGER) )
    )\b""",
    re.I | re.X,
)
_CONTEXT = {"Query Optimization Class": "optimization level", "Isolation Level": "isolation level"}


def _verb_without_plan(page: Page, section: ExplnSection) -> str:
    if section.statement_start is None or section.figures_start is not None or section.statement_start >= section.stop:
        return ""
    verb = page.lines[section.statement_start].split()[0].upper()
    return verb if verb in _VERBS_WITHOUT_PLAN else ""


def _failure(page: Page, section: ExplnSection) -> Notice:
    """The error's text can quote data, and is left out."""
    line = page.number(section.start)
    statement = sql.one_line(page.stripped(section.statement_start, section.stop)) if section.statement_start else ""
    if _CLP_COMMAND.match(statement):
        return Notice("this is a command of the command line processor, which has no plan", line, needs_no_plan=True)
    return Notice(f"this statement did not compile: it ended in {section.error}", line, failed_explain=True)


def read_section(page: Page, section: ExplnSection) -> Plan | Notice:
    if section.error and section.statement_start:
        return _failure(page, section)
    if no_plan := section.no_plan or _verb_without_plan(page, section):
        return Notice(
            f"this section is a {no_plan} statement, which has no plan",
            page.number(section.start),
            needs_no_plan=True,
        )
    lines, substatements = split_substatements(page, [*_step_lines(page, section), *section.appendix])
    steps = read_steps(page, lines)
    if not steps:
        raise page.error(section.start, "incomplete plan: this section of db2expln's output has no steps")
    tree = Tree(steps, substatements)
    object_rows: Mapping[DataObject, Figure] = {}
    caveats: list[Caveat] = []
    if drawing := section.drawing:
        if not drawing.root:
            raise page.error(
                drawing.lines.stop,
                "incomplete plan: the graph is cut off or damaged here; remove it, and the steps can be read alone",
            )
        agreement = Agreement(tree.root, drawing.root)
        object_rows, caveats = agreement.object_rows, agreement.caveats
    nodes = list(tree.root.walk())
    require_operator_count(len(nodes), tree.root.line)
    message = "the substatement of this step is missing, so its server and nicknames are not known"
    caveats += [Caveat(message, node.line) for node in nodes if node.ship and not node.described]
    _add_estimates(tree.root, section.values)
    ids = _ids(nodes)
    operators = {ids[node]: _operator(node, ids, tree, object_rows) for node in sorted(nodes, key=ids.__getitem__)}
    values = section.values
    plan = Plan(
        DB2.name,
        Form.DB2EXPLN,
        _shows(operators),
        ids[tree.root],
        operators,
        statement=_statement(page, section),
        statement_rewrapped=True,
        catalog=tuple(tree.catalog.values()),
        # "No" speaks of this section, not of the database or the instance.
        partitioned_database=values.get("Partition Parallel", "").startswith("Yes") or None,
        parallel_agents=values.get("Intra-Partition Parallel", "").startswith("Yes") or None,
        degree=max((node.agents for node in nodes if node.agents), default=None),
        optimization_level=whole_number(values.get("Query Optimization Class")),
        environment=tuple(Field(name, values[label]) for label, name in _CONTEXT.items() if label in values),
        caveats=tuple(caveats),
    )
    require_one_plan(plan)
    return plan


def _step_lines(page: Page, section: ExplnSection) -> range:
    """The steps are known to be complete only if the estimates come before them and "End of section" after."""
    if section.steps_start is None and (section.end is not None or section.drawing):
        raise page.error(section.start, "incomplete plan: this is db2expln output whose first steps are missing")
    if section.steps_start is None or section.end is None:
        raise page.error(section.start, 'incomplete plan: this db2expln output is cut off before "End of section"')
    return range(section.steps_start, section.end)


def _statement(page: Page, section: ExplnSection) -> str | None:
    if section.statement_start is None or section.figures_start is None:
        return None
    return sql.tidy(page.stripped(section.statement_start, section.figures_start)) or None


def _add_estimates(root: ExplnNode, values: Mapping[str, str]) -> None:
    if not root.cost.text:
        root.cost = _estimate(values.get("Estimated Cost"))
    # As in db2exfmt's graph, the rows of the result are those of the root's input.
    top = root.inputs[0]
    if not top.rows.text:
        top.rows = _estimate(values.get("Estimated Cardinality"))


def _estimate(text: str | None) -> Figure:
    figure = local_figure(text)
    return NO_FIGURE if figure.value is None else figure._replace(text=f"{figure.value:g}")


def _ids(nodes: list[ExplnNode]) -> dict[ExplnNode, int]:
    """Those of the drawing, else those of -opids. The others take the ids that were skipped."""
    owners = {1: nodes[0]}
    ids = {nodes[0]: 1}
    for node, id in [*((node, node.id) for node in nodes), *((node, node.step_id) for node in nodes)]:
        if id and node not in ids and owners.setdefault(id, node) is node:
            ids[node] = id
    spare = count(max(owners) + len(nodes))
    previous = 1
    for node in nodes:
        if node not in ids:
            below = ids.get(node.inputs[0], 1) - 1 if node.inputs else 0
            free = (id for id in (below, previous + 1) if id > previous and id not in owners)
            ids[node] = next(free, None) or next(spare)
            owners[ids[node]] = node
        previous = ids[node]
    return ids


def _operator(
    node: ExplnNode, ids: Mapping[ExplnNode, int], tree: Tree, object_rows: Mapping[DataObject, Figure]
) -> Operator:
    def stream(source: ExplnNode) -> Stream:
        return Stream(ids[source], source.rows, location=tree.places.get(source.subsection))

    inputs = [*map(stream, node.inputs)]
    if node.kind is Kind.ROOT and node.inputs[0].kind is Kind.WRITE:
        inputs = [inputs[0]._replace(location=None)]  # A change sends no rows back, wherever it runs.
    for item in node.objects:
        entry = tree.catalog.get(str(item)) if item.is_index else None
        table = entry.index_facts.table if entry and entry.index_facts else None
        inputs.append(Stream(item, object_rows.get(table or item, NO_FIGURE)))
    return Operator(
        ids[node],
        node.name,
        node.kind,
        node.line,
        tuple(inputs),
        node.rows,
        cost=node.cost,
        exchange=_exchange(node, inputs, stream(node)) if node.kind is Kind.EXCHANGE else None,
        join=node.join,
        group=node.group,
        sort=node.sort,
        scan=node.scan,
        ship=node.ship,
        one_row=node.one_row,
        described=node.described,
    )


def _exchange(node: ExplnNode, inputs: list[Stream], output: Stream) -> Exchange:
    variant = drawn_variant(node.name)
    facts = exchange(GraphCell(0, node.name, node.line, inputs, variant), NO_DETAILS, output, variant.route)
    if variant.route is Route.AGENTS and node.agents:
        many = node.agents > 1
        facts = facts._replace(producers=Side(node.agents, many), consumers=Side(1, False), many_senders=many or None)
    return facts._replace(merges=node.merges, merge_keys=node.merge_keys)


def _shows(operators: Mapping[int, Operator]) -> Shows:
    """Keys are named for some sorts and merges, but never for a group, a join or a hash function."""
    shows = Shows.FULL_NAMES
    if any(stream.location for operator in operators.values() for stream in operator.inputs):
        shows |= Shows.PLACES
    if sum(operator.cost.value is not None for operator in operators.values()) > 1:
        shows |= Shows.COSTS
    return shows
