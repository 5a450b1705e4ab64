"""Holds the lookup key to the database. Under a wrong one, searches find nothing and duplicates get in."""

import json
from collections.abc import Callable
from typing import Any

from .errors import ForeignError, InvalidKeyError, StoredValueError
from .field import Field
from .keys import LOOKUP_KEY_ADVICE, Keys, key_id

# Runs a statement that has no parameters, and returns its rows.
Query = Callable[[str], list[Any]]

_ROWS_TRIED = 20


class LookupKeyCheck:
    """The check for one connection. It asks what it may read first, since an error would end a Postgres transaction."""

    def __init__(self, vendor: str) -> None:
        self._vendor = vendor
        self._has_read_state = False
        self._key_record: dict[str, Any] | None = None
        self._proven: set[Keys] = set()
        self._accepted: set[Field] = set()

    def read_state(self, query: Query) -> None:
        """Read the state's `key` record, once. It needs no key."""
        if self._has_read_state:
            return
        if self._vendor == "sqlite":
            table = "migrator_meta"
            can_read = bool(query("SELECT 1 FROM sqlite_master WHERE name = 'migrator_meta'"))
        else:
            table = "migrator.meta"
            can_read = _postgres_can_read(query, table, ["name", "record"])
        rows = query(f"SELECT record FROM {table} WHERE name = 'key'") if can_read else []  # noqa: S608
        self._key_record = json.loads(rows[0][0]) if rows else None
        self._has_read_state = True

    def require(self, field: Field, query: Query) -> None:
        """Raise if the database shows that its blind indexes are under another key than the field's."""
        if not field.index_column or field.keys in self._proven or field in self._accepted:
            return
        self.read_state(query)
        ours = key_id(field.keys.lookup)
        if recorded := (self._key_record or {}).get("lookupKeyID"):
            if recorded != ours:
                raise InvalidKeyError(
                    f"{field.name} is indexed under the lookup key {recorded}, and not {ours}: {LOOKUP_KEY_ADVICE}"
                )
            self._proven.add(field.keys)
            return
        # SQLite hides nothing, so with no record there has been no rotation.
        may_have_rotated = self._vendor != "sqlite" or self._key_record is not None
        if may_have_rotated and not field.keys.is_lookup_given and self._is_proven_by_rows(field, query):
            self._proven.add(field.keys)
        self._accepted.add(field)

    def _is_proven_by_rows(self, field: Field, query: Query) -> bool:
        """Index some sealed values again. Raise if none comes out as stored, and return False if there are none."""
        names = [field.rules.column, str(field.index_column)]
        if self._vendor != "sqlite" and not _postgres_can_read(query, field.rules.table, names):
            return False
        table = ".".join(map(_identifier, field.rules.table.split(".", 1)))
        column, index = map(_identifier, names)
        rows = query(
            f"SELECT CAST({column} AS text), {index} FROM {table} "  # noqa: S608
            f"WHERE {index} IS NOT NULL ORDER BY {index} LIMIT {_ROWS_TRIED}"
        )
        verdicts = [_has_our_index(field, stored, its_index) for stored, its_index in rows]
        if True in verdicts:
            return True
        if False in verdicts:
            raise InvalidKeyError(f"{field.name} is indexed under another lookup key: {LOOKUP_KEY_ADVICE}")
        return False


def _has_our_index(field: Field, stored: object, index: str) -> bool | None:
    """Return None for a row that tells nothing. Beside plaintext, an old build may have left a stale index."""
    try:
        plaintext = field.unseal(stored)
    except ForeignError:
        # The database has had a key that we do not hold, so ours may not be its first.
        return False
    except StoredValueError:
        return None
    return None if plaintext is None else field.index(plaintext) == index


def _postgres_can_read(query: Query, table: str, columns: list[str]) -> bool:
    schema, dot, name = table.partition(".")
    place = f"nspname = {_literal(schema)}" if dot else "pg_catalog.pg_table_is_visible(c.oid)"
    readable = query(
        "SELECT attname FROM pg_catalog.pg_class c "  # noqa: S608
        "JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace JOIN pg_catalog.pg_attribute ON attrelid = c.oid "
        f"WHERE relname = {_literal(name or table)} AND {place} AND pg_catalog.has_schema_privilege(n.oid, 'USAGE') "
        "AND pg_catalog.has_column_privilege(c.oid, attnum, 'SELECT')"
    )
    return {row[0] for row in readable}.issuperset(columns)


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(name: str) -> str:
    """Quote a name from the policy, since Postgres's drivers share no way to mark a parameter."""
    return "E'" + name.replace("\\", "\\\\").replace("'", "''") + "'"
