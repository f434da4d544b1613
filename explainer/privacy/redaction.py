"""Mask the data in a plan. It fails closed: a string stays only if it is known to be harmless."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from explainer import sql
from explainer.dialects import DB2, DIALECTS
from explainer.dialects.statistics_warnings import unmeasured_in
from explainer.ir import (
    Caveat,
    DataObject,
    Diagnostic,
    Field,
    Key,
    NodeMap,
    Operator,
    Plan,
    Predicate,
    Role,
)
from explainer.ir.transform import transform
from explainer.ir.values import Holds
from explainer.privacy.masking import MASK, Masker, Rename, keywords
from explainer.privacy.names import is_sound, known_names, parts_of, statement_texts
from explainer.privacy.pieces import pieces_of
from explainer.sql.expressions import Column

_FLAG = re.compile(r"TRUE|FALSE|ON|OFF|SYSTEM|NONE|yes|no|used|enabled|forced|- \(NULL\)\.|")
_NODE_MAP = re.compile(r"[\w\\:,.() #-]*", re.A)
_SYSTEM = re.compile(r"(?<![\w ])\\?([A-Za-z][\w.-]*)|(?<=, )\\?([A-Za-z][\w.-]*)")
# The rules compare these predicates' literals, so equal ones must stay equal and different ones different.
_COMPARED_ROLES = (Role.RANGE_START, Role.RANGE_END, Role.ALTERNATIVE)
_SETTING = re.compile(r"[A-Z][A-Z0-9_ ]*")


def redact(plan: Plan) -> Plan:
    return Redaction(plan, known_names(plan)).result()


def safe_template(plan: Plan, text: str) -> str:
    """One of the plan's texts on one line, the same whatever its literals, and without any of them."""
    if is_statement := text is plan.statement:
        text = statement_texts(plan)[0]
    # No names are taken from the rest of the plan, so that every form of the plan gives the same result.
    return sql.template(Masker(DIALECTS[plan.dialect], (), is_statement).sql(text))


class Redaction:
    def __init__(self, plan: Plan, known: Mapping[str, object], rename: Rename | None = None) -> None:
        self._plan = plan
        self._dialect = DIALECTS[plan.dialect]
        self._masker = Masker(self._dialect, known, True, rename)
        self._rename = rename
        self._strict = False  # While in an operator whose text is damaged.
        self._damaged = {id for id, operator in plan.operators.items() if not is_sound(operator, self._dialect)}
        statements_are_sound = all(pieces_of(text, self._dialect).is_sound for text in statement_texts(plan))
        # In damaged text, a word of a literal can be read as a field's name.
        self._keeps_unknown_fields = statements_are_sound and not self._damaged
        self._special: dict[type, Callable[[Any], Any]] = {
            Caveat: lambda caveat: caveat,  # The parser wrote it, and not the database.
            Column: self._column,
            DataObject: self._object,
            Diagnostic: self._diagnostic,
            Key: self._key,
            NodeMap: self._node_map,
        }

    def result(self) -> Plan:
        plan = self._plan
        statement = statement_texts(plan)[0] or None
        self._strict = plan.root in self._damaged
        rest: Plan = self._masked(replace(plan, operators={}, environment=(), settings=(), statement=statement))
        operators = {id: self._operator(operator) for id, operator in plan.operators.items()}
        environment = tuple(Field(name, keywords(value)) for name, value in plan.environment)
        settings = tuple(
            Field(name if _SETTING.fullmatch(name) else MASK, _flag(value)) for name, value in plan.settings
        )
        return replace(
            rest, operators=operators, environment=environment, settings=settings if self._keeps_unknown_fields else ()
        )

    def _masked(self, value: Any) -> Any:
        return transform(value, self._string, self._special)

    def _string(self, text: str, holds: Holds | None) -> str:
        match holds:
            case Holds.SQL:
                return self._masker.sql(text)
            case Holds.NAME:
                return self._masker.name(text)
            case Holds.KEYWORD:
                return keywords(text)
        return text and MASK

    def _operator(self, operator: Operator) -> Operator:
        self._strict = operator.id in self._damaged
        values: dict[str, str] = {}
        predicates = tuple(
            self._masked(item)._replace(text=self._masker.sql(item.text, values=values))
            if item.role in _COMPARED_ROLES
            else self._masked(item)
            for item in operator.predicates
        )
        if self._dialect is DB2:
            predicates = tuple(map(_with_mask_noted, operator.predicates, predicates))
        masked: Operator = self._masked(replace(operator, predicates=(), fields=()))
        fields = tuple(filter(None, map(self._field, operator.fields)))
        return replace(masked, predicates=predicates, fields=fields)

    def _field(self, field: Field) -> Field | None:
        name, value = field
        if name in self._dialect.plain_fields:
            return Field(name, keywords(value))
        if name in self._dialect.sql_fields:
            return Field(name, self._masker.sql(value))
        if name in self._dialect.key_fields:
            parts = re.split(self._dialect.own_marks, value)
            parts[::2] = (self._masker.sql(part, strict=True) for part in parts[::2])
            return Field(name, "".join(parts))
        return Field(keywords(name), _flag(value)) if self._keeps_unknown_fields else None

    def _dotted(self, name: str) -> str:
        masked = [self._masker.name(part) for part in parts_of(name)]
        return name if masked == parts_of(name) else ".".join(masked)

    def _object(self, item: DataObject) -> DataObject:
        schema, name = map(self._dotted, (item.schema, item.name))
        alias = item.alias if self._masker.alias(item.alias.strip('"')) == item.alias else self._dotted(item.alias)
        return item._replace(schema=schema, name=name, alias=alias, label=keywords(item.label))

    def _column(self, column: Column) -> Column:
        plain = tuple(part.removeprefix("\\") for part in column.qualifier)
        qualifier = tuple(self._masker.alias(part, strict=self._strict) for part in plain)
        name = self._masker.name(column.name, strict=self._strict)
        return column if (qualifier, name) == (plain, column.name) else Column(name, qualifier)

    def _key(self, key: Key) -> Key:
        if not key.column:
            return key._replace(text=self._masker.sql(key.text, strict=self._strict))
        column = self._column(key.column)
        return (
            key
            if column == key.column
            else key._replace(text=".".join((*column.qualifier, column.name)), column=column)
        )

    def _diagnostic(self, item: Diagnostic) -> Diagnostic:
        # A warning about statistics names objects; any other can quote a value, even without quotes.
        code = item.code if re.fullmatch(r"[A-Z]{3}\d{4,5}[A-Z]|WARNING\[\d+\]", item.code) else MASK
        text = self._masker.message(item.text) if item.missing_statistics else MASK
        return item._replace(code=code, text=text, unmeasured=unmeasured_in(text))

    def _node_map(self, cpus: NodeMap) -> NodeMap:
        def systems(text: str) -> str:
            if not _NODE_MAP.fullmatch(text) or cpus.size is None:
                return MASK
            rename = self._rename
            return _SYSTEM.sub(lambda match: "\\" + rename(match[1] or match[2]), text) if rename else text

        return cpus._replace(text=systems(cpus.text), pinned=tuple((systems(cpu), count) for cpu, count in cpus.pinned))


def _with_mask_noted(original: Predicate, masked: Predicate) -> Predicate:
    """The mask looks like a parameter marker, whose value the optimizer would not have seen."""
    had_parameter = re.search(r"[?:]", sql.code_only(original.text))
    return masked._replace(masks_literals=True) if MASK in masked.text and not had_parameter else masked


def _flag(value: str) -> str:
    return value if _FLAG.fullmatch(value) else MASK
