"""The columns and indexes that `migrator prepare` adds, as parts of a table, so that its DDL makes and keeps them."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from migrator_fields.blind_index import database_index_name
from migrator_fields.errors import PolicyError, UnsupportedError

from .types import Encrypted, column_named, encrypted_columns


def add_companions(table: sa.Table, _metadata: sa.MetaData) -> None:
    """Give a new table what its encrypted columns need."""
    columns = encrypted_columns(table)
    for column in columns:
        _check(column)
        field = column.type.field
        if field.index_column and column_named(table, field.index_column) is None:
            table.append_column(sa.Column(field.index_column, sa.Text, default=_index_of_default(column)))
        if field.rules.version_column and column_named(table, field.rules.version_column) is None:
            kind = sa.SmallInteger().with_variant(sa.Integer(), "sqlite")
            table.append_column(
                sa.Column(field.rules.version_column, kind, nullable=False, server_default=sa.text("0"))
            )
    keys = unique_keys(table) if columns else []
    for key in keys:
        _add_index(table, key, unique=True)
    for column in columns:
        if column.type.field.index_column and not any(key[0] is column for key in keys):
            _add_index(table, [column], unique=False)


def mirror_index(index: sa.Index, table: sa.Table) -> None:
    """Follow a unique index that is declared after its table."""
    is_complete = table.metadata.tables.get(table.key) is table and any(map(_has_index, encrypted_columns(table)))
    if is_complete and index.unique and _is_encrypted_key(index):
        _add_index(table, list(index.columns), unique=True)


def unique_keys(table: Any) -> list[list[Any]]:
    """Return the columns of each unique key that includes an encrypted one."""
    keys: list[Any] = [each for each in table.constraints if isinstance(each, sa.UniqueConstraint)]
    keys += [index for index in table.indexes if index.unique]
    return [list(key.columns) for key in keys if _is_encrypted_key(key)]


def _is_encrypted_key(key: Any) -> bool:
    encrypted = [column for column in key.columns if isinstance(column.type, Encrypted)]
    if not encrypted:
        return False
    is_partial = any(name.endswith("_where") and value is not None for name, value in key.dialect_kwargs.items())
    if is_partial or not all(isinstance(term, sa.Column) for term in getattr(key, "expressions", ())):
        raise UnsupportedError(f"{encrypted[0]} is encrypted, and only a plain unique key can move to its blind index")
    for column in encrypted:
        if not column.type.field.index_column:
            raise PolicyError(f"{column} is unique: add `lookup: {{}}` to it in the policy")
    return True


def _has_index(column: Any) -> bool:
    return column_named(column.table, column.type.field.index_column) is not None


def _check(column: Any) -> None:
    if column.primary_key or column.foreign_keys:
        raise UnsupportedError(f"{column} cannot be wrapped, since rows are joined by it")
    if column.onupdate is not None or (column.default is not None and column.default.is_clause_element):
        raise UnsupportedError(f"{column} is encrypted, so it can have neither `onupdate` nor SQL as its default")
    default = getattr(column.server_default, "arg", column.server_default)
    is_kept = column.type.field.rules.keeps_empty and str(default) in ("", "''")
    if default is not None and not is_kept:
        raise UnsupportedError(f"the database would store the `server_default` of {column} as plaintext: use `default`")


def _index_of_default(column: Any) -> Any:
    """Return the blind index's default. Only then is the column's own known, since the ORM must see it computed."""
    if column.default is None:
        return None
    return lambda context: column.type.write(context.current_parameters[column.key], context.dialect).index


def _add_index(table: sa.Table, key: Sequence[Any], *, unique: bool) -> None:
    sources = [column.name for column in encrypted_columns(table) if any(column is each for each in key)]
    names = [column.type.field.index_column if column.name in sources else column.name for column in key]
    name = database_index_name(table.name, sources, names, unique=unique)
    if not any(index.name == name for index in table.indexes):
        sa.Index(name, *(column_named(table, each) for each in names), unique=unique)
