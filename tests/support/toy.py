"""A third database, as small as one can be: its dialect and its reader. docs/developing.md points here.

TOY PLAN select * from T order by T.K
  Result rows=10 cost=9
    GatherMerge rows=10 cost=8 workers=4 keys=T.K
      Sort rows=10 cost=7 keys=T.K
        Scan rows=10 cost=1 table=T
END

What it leaves out is optional. Each line says what to add, and what a database gets until then:

- `Dialect.levels`: a check not made for each `Fault`, such as a join of inputs that are partitioned differently.
- `Dialect.places`: the words coordinator, worker, thread and storage server.
- `Dialect.plain_fields`, `sql_fields`, `key_fields`: its operators' arguments masked whole under `--redact`.
- An entry in a rule's `dialects` or `remedy`: no finding from that rule, or the remedy for `ANY_OTHER`.
- `Dialect.spell`: advice without a command.
- A module in `pins/`, listed in `output/pin.py`, and a writer in `output/native/`: a refusal from `--format report`,
  `pin` and `profile`.
- Its shapes to `read/leftovers.py`: no error for a piece of a plan whose first line is missing.
"""

import re

from explainer import ir
from explainer.dialects.vocabulary import UNKNOWN_OPERATOR, Dialect, OutputOrder, RequiredOrder, Semantics
from explainer.ir import Kind, Route
from explainer.read.ledger import unreadable
from explainer.read.limits import require_one_plan
from explainer.read.page import indent_of
from explainer.sql.parser import parse_expression

_OPERATORS = {
    "Result": Semantics(Kind.ROOT, "returns the rows", output_order=OutputOrder.INPUT),
    "Gather": Semantics(Kind.EXCHANGE, "gathers rows", output_order=OutputOrder.INTERLEAVED),
    "GatherMerge": Semantics(Kind.EXCHANGE, "merges rows", RequiredOrder.MERGE_KEYS, OutputOrder.OWN_KEYS),
    "Sort": Semantics(Kind.SORT, "sort", output_order=OutputOrder.OWN_KEYS),
    "HashJoin": Semantics(Kind.JOIN, "hash join", least_inputs=2, builds_hash_table=True),
    "Scan": Semantics(Kind.SCAN, "table scan", output_order=OutputOrder.NO_ORDER, reads_whole_table=True),
}

TOY = Dialect(name="toy", title="Toy", lookup=lambda name: _OPERATORS.get(name, UNKNOWN_OPERATOR))

_SHOWS = ir.Shows.KEYS | ir.Shows.PREDICATES | ir.Shows.PROCESS_COUNTS | ir.Shows.COSTS | ir.Shows.FULL_NAMES


def read_plans(page, ledger):
    for start, match in page.find(re.compile(r"\nTOY PLAN (.*)")):
        end = start + 1
        while end < len(page.lines) and indent_of(page.lines[end]):
            end += 1
        try:
            if page.lines[end : end + 1] != ["END"]:
                raise page.error(start, "incomplete plan: it has no END")
            found = ir.Plan(TOY.name, ir.Form.LISTING, _SHOWS, 1, _operators(page, start, end), match[1])
            require_one_plan(found)
        except Exception as error:  # One bad plan must not hide the next.
            found = unreadable(error, page.number(start))
        ledger.enter(range(start, end), refused=not isinstance(found, ir.Plan))
        yield found


def _operators(page, start, end):
    operators, unread = {}, []
    for index in range(end - 1, start, -1):
        indent, inputs = indent_of(page.lines[index]), []
        while unread and unread[-1][0] > indent:
            inputs.append(ir.Stream(unread.pop()[1]))
        operators[index - start] = _operator(index - start, page.lines[index], page.number(index), inputs)
        unread.append((indent, index - start))
    return operators


def _operator(id, text, line, inputs):
    name, *words = text.split()
    fields = dict(word.split("=", 1) for word in words)
    kind, facts = TOY.lookup(name).kind, {}
    keys = tuple(ir.Key(key, parse_expression(key)) for key in fields.get("keys", "").split(",") if key)
    if kind is Kind.EXCHANGE:
        producers = ir.Side(int(fields["workers"]), many=True)
        consumers = ir.Side(1, many=False, partitioning=ir.Partitioning(ir.Scheme.SINGLE))
        facts["exchange"] = ir.Exchange(Route.PROCESSES, producers, consumers, name == "GatherMerge", True, keys)
    elif kind is Kind.SORT:
        facts["sort"] = ir.Sort(keys)
    elif kind is Kind.JOIN:
        facts["join"] = ir.Join(ir.JoinType.INNER)
    elif kind is Kind.SCAN:
        facts["scan"] = ir.Scan()
        inputs = [ir.Stream(ir.DataObject("", fields["table"]))]
    roles = {"on": ir.Role.JOIN, "where": ir.Role.FILTER}
    return ir.Operator(
        id,
        name,
        kind,
        line,
        tuple(inputs),
        rows=ir.Figure(float(fields["rows"]), fields["rows"]),
        cost=ir.Figure(float(fields["cost"]), fields["cost"]),
        predicates=tuple(ir.Predicate(fields[label], role, label) for label, role in roles.items() if label in fields),
        fields=tuple(ir.Field(*field) for field in fields.items()),
        **facts,
    )
