"""Searches of both forms of a value."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import operators
from sqlalchemy.sql.visitors import InternalTraversal

from migrator_fields.envelope import LIKE_PATTERN
from migrator_fields.errors import UnsupportedError

_NULL_TESTS: dict[Any, Any] = {
    operators.eq: operators.is_,
    operators.ne: operators.is_not,
    operators.is_: operators.is_,
    operators.is_not: operators.is_not,
}


class AsStored(sa.ColumnElement[Any]):
    """An encrypted column as the database has it."""

    _traverse_internals = [("column", InternalTraversal.dp_clauseelement), ("type", InternalTraversal.dp_type)]  # noqa: RUF012

    def __init__(self, column: Any, type_: Any) -> None:
        self.column = column
        self.type = type_

    @property
    def _from_objects(self) -> Any:
        return self.column._from_objects


class AsText(AsStored):
    """The same, but in Postgres always text."""

    inherit_cache = True


@compiles(AsStored)
def _compile_stored(element: AsStored, compiler: Any, **options: Any) -> str:
    return str(compiler.process(element.column, **options))


@compiles(AsText)
def _compile_text(element: AsText, compiler: Any, **options: Any) -> str:
    column = _compile_stored(element, compiler, **options)
    return f"CAST({column} AS TEXT)" if compiler.dialect.name == "postgresql" else column


@dataclass(frozen=True, repr=False)
class _Hidden:
    """Keeps a value out of the messages that quote a statement's parameters."""

    value: Any


class Form(sa.TypeDecorator[Any]):
    """Binds one form of a value. Which forms there are depends on the engine, and that is not known until then."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, encrypted: Any, kind: str, position: int) -> None:
        super().__init__()
        self.encrypted = encrypted
        self.kind = kind
        self.position = position

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        """Return the form at this position."""
        forms = getattr(self.encrypted.seek(value.value, dialect), self.kind)
        if forms:
            return forms[self.position % len(forms)]
        # NULL would make a negated search unknown, where it should be true. No row has this as its index or its value.
        return None if value.value is None else LIKE_PATTERN


def misuse(encrypted: Any) -> UnsupportedError:
    """Return the error for anything but a search."""
    return UnsupportedError(
        f"{encrypted.field.name} is encrypted, so the database cannot sort, group, compare or compute by it: "
        "use ==, != or in_ with values, or fetch the rows and do that in Python"
    )


def search(column: Any, operator: Any, operands: tuple[Any, ...]) -> Any:
    """Return the condition that an operator stands for."""
    operand = operands[0] if operands else column
    if (operand is None or isinstance(operand, sa.Null)) and operator in _NULL_TESTS:
        return _NULL_TESTS[operator](AsStored(column, sa.Text()), None)
    if operator in (operators.eq, operators.ne):
        # SQLAlchemy itself compares columns, to find one in a list. In a statement, the result is refused.
        if isinstance(operand, sa.ColumnElement):
            return sa.BinaryExpression(column, operand, operator, type_=sa.Boolean())
        values = [operand]
    elif operator in (operators.in_op, operators.not_in_op) and isinstance(operand, Iterable) and not _is_sql(operand):
        values = list(operand)
    else:
        raise misuse(column.type)
    if any(map(_is_sql, values)):
        raise misuse(column.type)
    condition = _any_of(column, values)
    return condition if operator in (operators.eq, operators.in_op) else sa.not_(condition)


def _any_of(column: Any, values: list[Any]) -> Any:
    encrypted = column.type
    field = encrypted.field
    stored = AsStored(column, sa.Text())
    kept = [""] if field.rules.keeps_empty and "" in values else []
    if kept and all(value == "" for value in values):
        return stored.in_(kept)
    if not field.index_column:
        raise UnsupportedError(f"{field.name} cannot be searched: add `lookup: {{}}` to it in the policy")

    def among(target: Any, kind: str) -> Any:
        hidden = [_Hidden(value) for value in values]
        types = [Form(encrypted, kind, position) for position in range(_most_spellings(encrypted.plain))]
        return sa.or_(*(target.in_(sa.bindparam(None, hidden, type_=each, expanding=True)) for each in types))

    # An old build that writes plaintext leaves the index of the value before, so only a sealed row's counts.
    sealed = sa.and_(among(_index_beside(column), "indexes"), sa.cast(stored, sa.Text).like(LIKE_PATTERN))
    if field.switches.accepts_plaintext:
        return sa.or_(sealed, among(stored, "plaintexts"))
    return sa.or_(sealed, stored.in_(kept)) if kept else sealed


def _index_beside(column: Any) -> Any:
    """Return the blind index in the same table, alias or subquery."""
    name = column.type.field.index_column
    while isinstance(column, sa.Label):
        column = column.element
    selectable = getattr(column, "table", None)
    bases = [base for base in column.base_columns if isinstance(base, sa.Column)]
    indexes = [each for base in bases for each in base.table.columns if each.name == name]
    index = selectable.corresponding_column(indexes[0]) if indexes and selectable is not None else None
    if index is None:
        raise UnsupportedError(
            f"{column.type.field.name} cannot be searched here, since {name} is not selected with it"
        )
    return index


def _most_spellings(plain: Any) -> int:
    if isinstance(plain, sa.Boolean | sa.Float):
        return 2
    return 1 + (getattr(plain, "scale", None) or 0)


def _is_sql(value: Any) -> bool:
    return isinstance(value, sa.ClauseElement) or hasattr(value, "__clause_element__")
