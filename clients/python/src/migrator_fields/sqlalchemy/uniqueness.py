"""Keeps a key unique while some rows have no blind index, and so are out of the sight of its unique index."""

from typing import Any

import sqlalchemy as sa

from migrator_fields.blind_index import normalized_sql
from migrator_fields.errors import UnsupportedError

from .companions import unique_keys
from .types import Encrypted, column_named

Row = dict[str, Any]


def refuse_duplicates(connection: sa.Connection, statement: Any, table: Any, writes: list[tuple[Row, Row]]) -> None:
    """Raise if another row has the values of a key. `writes` pairs each row's assignments with its parameters."""
    for key in unique_keys(table):
        encrypted = [column for column in key if isinstance(column.type, Encrypted)]
        if not encrypted[0].type.field.switches.accepts_plaintext:
            continue
        for row, parameters in writes:
            if statement.is_insert:
                candidates = [[row[column.key] if column.key in row else _default(column) for column in key]]
            else:
                candidates = _changed(connection, statement, key, row, parameters)
            if any(_is_taken(connection, key, values) for values in candidates):
                message = f"duplicate key value violates the unique {table.name} ({', '.join(c.name for c in key)})"
                raise sa.exc.IntegrityError(None, None, connection.dialect.loaded_dbapi.IntegrityError(message))


def _default(column: Any) -> Any:
    if column.default is None and column.server_default is None:
        return None
    if column.default is not None and column.default.is_scalar:
        return column.default.arg
    # A computed default of an encrypted column is a new token or the like, which the unique index can judge alone.
    if isinstance(column.type, Encrypted):
        return None
    raise UnsupportedError(f"{column} is in a unique key with an encrypted column: give it a value in the INSERT")


def _changed(connection: sa.Connection, update: Any, key: list[Any], row: Row, parameters: Row) -> list[list[Any]]:
    """Return the key's values in each row where an UPDATE changes them."""
    if not any(column.key in row for column in key):
        return []
    computed = [column for column in key if isinstance(row.get(column.key), sa.ColumnElement)]
    query = sa.select(*key, *(row[column.key].label(None) for column in computed)).where(*update._where_criteria)
    changed = []
    for found in connection.execute(query, parameters).all():
        before = list(found[: len(key)])
        assigned = row | {column.key: value for column, value in zip(computed, found[len(key) :], strict=True)}
        after = [assigned.get(column.key, value) for column, value in zip(key, before, strict=True)]
        if list(map(_identity, key, after)) != list(map(_identity, key, before)):
            changed.append(after)
    return changed


def _identity(column: Any, value: Any) -> Any:
    """Return what equal values share. A row whose text changes only in what the index ignores is no duplicate."""
    if isinstance(column.type, Encrypted) and isinstance(value, str):
        return column.type.field.index(value)
    return value


def _is_taken(connection: sa.Connection, key: list[Any], values: list[Any]) -> bool:
    if any(value is None or isinstance(value, sa.Null) for value in values):
        return False
    tests = [_alike(column, value, connection.dialect) for column, value in zip(key, values, strict=True)]
    query = sa.select(sa.literal(1)).select_from(key[0].table).where(*tests).limit(1)
    return connection.execute(query).first() is not None


def _alike(column: Any, value: Any, dialect: sa.Dialect) -> Any:
    """Return the test for the rows that will share a blind index with the value once they are sealed."""
    if not isinstance(column.type, Encrypted) or not column.type.field.rules.normalize or not isinstance(value, str):
        return column == value
    field: Any = column.type.field
    sides = [dialect.identifier_preparer.quote(column.name), ":value"]
    equality = sa.text(" = ".join(normalized_sql(side, field.rules.normalize, dialect.name) for side in sides))
    equality = equality.bindparams(sa.bindparam("value", value, unique=True))
    # It means reading each row, so only those that have no index yet.
    return sa.or_(column == value, sa.and_(column_named(column.table, field.index_column).is_(None), equality))
