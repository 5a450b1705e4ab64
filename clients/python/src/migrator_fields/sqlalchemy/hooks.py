"""Where this package joins SQLAlchemy. A type alone sees neither its table, nor an ORDER BY, nor the rest of a row."""

from typing import Any

from sqlalchemy import ClauseElement, Connection, Engine, Index, Insert, StatementLambdaElement, Table, Update, event

from .companions import add_companions, mirror_index
from .lookup_key import check_lookup_key
from .misuse import refuse_misuse
from .writing import Write


def install() -> None:
    """Listen to every table and engine. Those with no encrypted column are left as they are."""
    event.listen(Table, "after_parent_attach", add_companions)
    event.listen(Index, "after_parent_attach", mirror_index)
    event.listen(Engine, "before_execute", _before_execute, retval=True)
    event.listen(Engine, "before_cursor_execute", check_lookup_key, named=True)


def _before_execute(connection: Connection, statement: Any, many: Any, one: Any, _options: Any) -> tuple[Any, Any, Any]:
    if not isinstance(statement, ClauseElement):
        return statement, many, one
    outer: Any = statement._resolved if isinstance(statement, StatementLambdaElement) else statement
    refuse_misuse(outer)
    # `select(User).from_statement(insert(User)…)` holds its write inside.
    inner = getattr(outer, "element", outer)
    write = Write(inner, connection) if isinstance(inner, Insert | Update) else None
    if write is None or not write.encrypted:
        return statement, many, one
    completed, parameter_sets = write.complete(list(many) or [one])
    if inner is outer:
        return completed, parameter_sets, {}
    outer = outer._generate()
    outer.element = completed
    return outer, parameter_sets, {}
