"""Gives each connection its check of the lookup key."""

from contextlib import closing, suppress
from functools import partial
from typing import Any

from django.db import DatabaseError

from migrator_fields.field import Field
from migrator_fields.lookup_key_check import LookupKeyCheck


def start_check(connection: Any, **_: Any) -> None:
    """Begin anew for a connection that has just been opened."""
    connection.migrator_lookup_key_check = check = LookupKeyCheck(connection.vendor)
    # A SQLite transaction that has read cannot wait for the write lock, so the state is read before any begins.
    # If that fails, the first search or write tries again, and reports it.
    if connection.vendor == "sqlite":
        with suppress(DatabaseError):
            check.read_state(partial(_query, connection))


def check_lookup_key(field: Field, connection: Any) -> None:
    """Raise if the field would index or search under another key than the database's."""
    if not field.index_column:
        return
    if connection.connection is None:
        connection.ensure_connection()
    if not hasattr(connection, "migrator_lookup_key_check"):
        start_check(connection)
    connection.migrator_lookup_key_check.require(field, partial(_query, connection))


def _query(connection: Any, sql: str) -> list[Any]:
    """Use the driver's own cursor, so that an application's counts of its queries stay as they were."""
    with connection.wrap_database_errors, closing(connection.connection.cursor()) as cursor:
        cursor.execute(sql)
        return list(cursor.fetchall())
