"""How each engine spells a value. The blind index is of that spelling, and a rollback stores it."""

import datetime as dt
import decimal
import json
import uuid
from typing import Any, Literal, Protocol

from migrator_fields.errors import UnfitValueError, UnsupportedError
from migrator_fields.plaintext import Plaintext

from .postgres import PostgresColumn
from .sqlite import SQLiteColumn

Engine = Literal["sqlite", "postgres"]

# A subclass comes before its base.
_USUAL_POSTGRES_TYPES = {
    bool: "boolean",
    float: "double precision",
    decimal.Decimal: "numeric",
    dt.datetime: "timestamp",
    dt.date: "date",
    dt.time: "time",
    dt.timedelta: "interval",
    uuid.UUID: "uuid",
}


class Column(Protocol):
    """A column's type as it was declared before encryption."""

    def spell(self, value: Any) -> Plaintext:
        """Return what migrator would read, had the value been stored in such a column."""

    def spellings(self, value: Any) -> list[Plaintext]:
        """Return each way in which an equal value may have been stored, and none if the column holds no such value."""

    def parameter(self, plaintext: Plaintext) -> Any:
        """Return the value as the prepared column holds it before it is sealed."""

    def read(self, parameter: Any) -> Any:
        """Return what a driver would make of that, had the column kept its type."""


def column_for(vendor: str, declared_type: str) -> Column:
    """Return the column of a database that an ORM calls `vendor`."""
    if vendor == "postgresql":
        return PostgresColumn(declared_type)
    if vendor == "sqlite":
        return SQLiteColumn(declared_type)
    raise UnsupportedError(f"migrator encrypts SQLite and Postgres, and not {vendor}")


def spell_alone(value: object, engine: Engine | None, *, exactly: bool) -> Plaintext:
    """Spell a value whose column's type is not known. Unless `exactly`, either engine's floats and JSON will do."""
    if isinstance(value, Plaintext):
        return value
    if engine == "postgres":
        return _spell_for_postgres(value)
    if engine == "sqlite" or (not exactly and isinstance(value, float | dict | list)):
        return _spell_for_sqlite(value)
    plaintext = _spell_for_postgres(value)
    if plaintext != _spell_for_sqlite(value):
        raise UnsupportedError(f"the engines spell this {type(value).__name__} differently: give Policy.load `engine`")
    return plaintext


def _spell_for_postgres(value: object) -> Plaintext:
    if isinstance(value, dict | list):
        return PostgresColumn("jsonb").spell(_json_text(value))
    if isinstance(value, dt.datetime) and value.tzinfo:
        return PostgresColumn("timestamptz").spell(value)
    for kind, declared_type in _USUAL_POSTGRES_TYPES.items():
        if isinstance(value, kind):
            return PostgresColumn(declared_type).spell(value)
    return SQLiteColumn("").spell(value)


def _spell_for_sqlite(value: object) -> Plaintext:
    if isinstance(value, dict | list):
        return Plaintext.of_text(_json_text(value), "json")
    if isinstance(value, dt.date | dt.time | uuid.UUID):
        return Plaintext.of_text(str(value))
    return SQLiteColumn("").spell(value)


def _json_text(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise UnfitValueError("the value cannot be written as JSON") from None
