"""Makes every INSERT and UPDATE write a value together with its blind index and version."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.util import immutabledict

from migrator_fields.errors import UnsupportedError

from .types import column_named, encrypted_columns
from .uniqueness import refuse_duplicates

# Values by their column's key, which is how a statement's parameters name them.
Row = dict[str, Any]


class Write:
    """One INSERT or UPDATE that is about to run."""

    def __init__(self, statement: Any, connection: sa.Connection) -> None:
        self._statement = statement
        self._connection = connection
        # For a class that spans tables, the ORM runs one statement against each in turn.
        notes = statement._annotations
        self._table = notes.get("_emit_insert_table", notes.get("_emit_update_table", statement.table))
        self.encrypted = encrypted_columns(self._table)

    def complete(self, parameter_sets: list[Row]) -> tuple[Any, list[Row]]:
        """Return the statement and the parameters to run in their place."""
        self._refuse_unsupported()
        statement = self._statement._generate()
        if statement._multi_values:
            rows = [self._defaults() | self._by_key(row) for rows in statement._multi_values for row in rows]
            refuse_duplicates(self._connection, self._statement, self._table, [(row, {}) for row in rows])
            statement._multi_values = ([self._sealed(row) for row in rows],)
            return statement, parameter_sets

        inline = self._by_key(statement._values or {})
        rows = [_resolved(inline, parameters) for parameters in parameter_sets]
        sealed = [self._sealed(row) for row in rows]
        refuse_duplicates(self._connection, self._statement, self._table, list(zip(rows, parameter_sets, strict=True)))

        # All that concerns encryption moves to the parameters, where each row has its own.
        own = {column.key for source in self.encrypted for column in (source, *self._companions(source))}
        values = {key: value for key, value in (statement._values or {}).items() if self._key(key) not in own}
        if statement.is_update:
            # The ORM may hold a stale copy of a companion. Without its column, it stays as it is.
            values |= {self._table.c[key]: self._table.c[key] for key in own & rows[0].keys() - sealed[0].keys()}
        statement._values = immutabledict(values) or None
        completed = [
            {key: value for key, value in parameters.items() if key not in own}
            | {key: value for key, value in row.items() if key in own}
            for parameters, row in zip(parameter_sets, sealed, strict=True)
        ]
        return statement, completed

    def _sealed(self, row: Row) -> Row:
        companions = {column.key for source in self.encrypted for column in self._companions(source)}
        sealed = {key: value for key, value in row.items() if key not in companions}
        for column in self.encrypted:
            field = column.type.field
            if field.rules.version_column and (self._statement.is_insert or column.key in row):
                sealed[column_named(self._table, field.rules.version_column).key] = field.version
            if column.key not in row:
                continue
            value = row[column.key]
            if (isinstance(value, sa.ClauseElement) or hasattr(value, "__clause_element__")) and value is not sa.null():
                raise UnsupportedError(f"{field.name} is encrypted, so the database cannot compute it: assign a value")
            sealed[column.key] = stored = column.type.write(value, self._connection.dialect)
            if field.index_column:
                sealed[column_named(self._table, field.index_column).key] = stored.index
        return sealed

    def _defaults(self) -> Row:
        """In a VALUES list, one column's default cannot see another's, so they are worked out here."""
        defaults = {column.key: column.default for column in self.encrypted if column.default is not None}
        return {key: default.arg if default.is_scalar else default.arg(None) for key, default in defaults.items()}

    def _companions(self, column: Any) -> list[Any]:
        field = column.type.field
        companions = [
            column_named(self._table, name) for name in (field.index_column, field.rules.version_column) if name
        ]
        if any(companion is None for companion in companions):
            raise UnsupportedError(f"{field.name} must be declared together with its table, and not added later")
        return companions

    def _refuse_unsupported(self) -> None:
        statement = self._statement
        is_ordered = getattr(statement, "_ordered_values", None) or getattr(
            statement, "_maintain_values_ordering", False
        )
        clauses = {
            "INSERT … SELECT": statement.select is not None,
            "ON CONFLICT": statement.is_insert and statement._post_values_clause is not None,
            "ordered_values": is_ordered,
        }
        for clause, is_used in clauses.items():
            if is_used:
                raise UnsupportedError(f"{self._table} has encrypted columns, which {clause} would not keep right")

    def _by_key(self, values: Any) -> Row:
        pairs = values.items() if hasattr(values, "items") else zip(self._table.columns, values, strict=False)
        return {self._key(column): value for column, value in pairs}

    def _key(self, column: Any) -> str:
        found = None if isinstance(column, str) else column_named(self._table, getattr(column, "name", ""))
        return str(column if found is None else found.key)


def _resolved(inline: Row, parameters: Row) -> Row:
    """Return what one set of parameters assigns, together with the statement's own values."""
    row = dict(parameters)
    for key, value in inline.items():
        if not isinstance(value, sa.BindParameter):
            row[key] = value
        elif value.key in parameters:
            row[key] = parameters[value.key]
        elif key not in parameters:
            row[key] = value if value.required else value.effective_value
    return row
