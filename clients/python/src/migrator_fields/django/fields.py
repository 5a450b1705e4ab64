"""The wrapper around a model's field."""

import copy
import datetime as dt
import json
import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from django.conf import settings
from django.db import DataError, IntegrityError, models
from django.db.models.expressions import Col
from django.utils import timezone

from migrator_fields.columns import column_for
from migrator_fields.encrypted_column import EncryptedColumn, Sought, check_wrappable
from migrator_fields.errors import UnfitValueError, UnsupportedError
from migrator_fields.field import Field, Stored
from migrator_fields.policy import Policy

from .checks import check_constraints
from .lookup_key import check_lookup_key
from .lookups import LOOKUPS, SealedCol, UnsupportedQueryError

if TYPE_CHECKING:
    _Field = models.Field[Any, Any]
else:
    _Field = object

F = TypeVar("F", bound="models.Field[Any, Any]")

_SUPPORTED = (
    models.BinaryField,
    models.BooleanField,
    models.CharField,
    models.DateField,
    models.DecimalField,
    models.DurationField,
    models.FloatField,
    models.GenericIPAddressField,
    models.IntegerField,
    models.JSONField,
    models.TextField,
    models.TimeField,
    models.UUIDField,
)


def encrypted(field: F, name: str | None = None) -> F:
    """Return the field, now encrypted. `name` is its `table.column` in the policy, if that is not the model's."""
    if not isinstance(field, _SUPPORTED) or isinstance(field, EncryptedField):
        raise UnsupportedError(f"a {type(field).__name__} cannot be wrapped")
    if field.primary_key:
        raise UnsupportedError("a primary key cannot be wrapped, since rows are joined by it")
    if field.db_default is not models.NOT_PROVIDED:
        raise UnsupportedError("the database would store `db_default` as plaintext: use `default`")
    return wrap(field, name)


def wrap(field: F, name: str | None = None) -> F:
    """Return an encrypted copy. It stays an instance of its class, which forms, the admin and serializers go by."""
    wrapped: Any = copy.copy(field)
    wrapped.__class__ = _encrypted_class(wrapped.__class__)
    wrapped.policy_name = name
    return cast("F", wrapped)


class EncryptedField(_Field):
    """What `encrypted` mixes into a field's class."""

    plain_class: "type[models.Field[Any, Any]]"
    policy_name: str | None

    @property
    def plain(self) -> "models.Field[Any, Any]":
        """The field as it was before it was wrapped."""
        field: Any = copy.copy(self)
        field.__class__ = self.plain_class
        return cast("models.Field[Any, Any]", field)

    @property
    def policy_field(self) -> Field:
        """The policy's entry for this field."""
        table = self.model._meta.db_table.replace('"', "")
        return _policy_field(_policy(), self.policy_name or f"{table}.{self.column}")

    def deconstruct(self) -> Any:
        """Describe the field for a migration, which needs neither the policy nor a key."""
        arguments = {"name": self.policy_name} if self.policy_name else {}
        return self.name, "migrator_fields.django.encrypted", [self.plain.clone()], arguments

    def clone(self) -> Any:
        """Return a copy that belongs to no model."""
        return encrypted(self.plain.clone(), self.policy_name)

    def check(self, **kwargs: Any) -> list[Any]:
        """Add the system checks of the constraints that read this field."""
        return [*super().check(**kwargs), *check_constraints(self)]

    def db_type(self, connection: Any) -> str | None:
        """Return text, except in SQLite, where any column holds it."""
        return super().db_type(connection) if connection.vendor == "sqlite" else "text"

    def db_check(self, connection: Any) -> None:
        """Drop the CHECK, which would see ciphertext. `write` does its work."""

    def get_col(self, alias: str, output_field: Any = None) -> Col:
        """Return a column that SQL cannot compute with."""
        return SealedCol(alias, self, output_field)

    def get_lookup(self, lookup_name: str) -> Any:
        """Return one of the few lookups that a blind index can answer."""
        return LOOKUPS.get(lookup_name) or self.get_transform(lookup_name)

    def get_transform(self, lookup_name: str) -> Any:
        """Refuse, since the database cannot see into the value."""
        raise UnsupportedQueryError(f"{self} is encrypted, and has no `{lookup_name}`: use exact, in or isnull")

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        """Pass only what the compilers have prepared, so that no value is ever stored without its index."""
        if isinstance(value, Stored):
            return value.value
        if hasattr(value, "as_sql"):
            return value
        raise UnsupportedQueryError(f"{self} is encrypted, and cannot be written in this way")

    def read(self, stored: Any, _expression: Any, connection: Any) -> Any:
        """Return the field's own value from either form."""
        value = self._column(connection).read(stored)
        if isinstance(value, dt.datetime) and connection.vendor == "postgresql":
            value = value.astimezone(connection.timezone) if settings.USE_TZ else timezone.make_naive(value)
        column = Col(self.model._meta.db_table, self.plain)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection):
            value = convert(value, column, connection)
        return value

    def write(self, value: Any, connection: Any) -> Stored:
        """Return what to store, or raise what the database would have raised for the plaintext."""
        parameter = self._parameter(value, connection)
        if parameter is not None and self.get_internal_type().startswith("Positive") and parameter < 0:
            raise IntegrityError(f"{self} may not be negative")
        if parameter is not None:
            check_lookup_key(self.policy_field, connection)
        try:
            return self._column(connection).write(parameter)
        except UnfitValueError as error:
            raise DataError(str(error)) from None

    def seek(self, values: list[Any], connection: Any) -> Sought:
        """Return the forms in which these values may be stored."""
        check_lookup_key(self.policy_field, connection)
        return self._column(connection).seek([self._parameter(value, connection) for value in values])

    def _column(self, connection: Any) -> EncryptedColumn:
        return _column(self.policy_field, connection.vendor, super().db_type(connection))

    def _parameter(self, value: Any, connection: Any) -> Any:
        """Return what the plain field would give to the driver, less the driver's own wrappers."""
        field = self.plain
        if value is None:
            return None
        if isinstance(field, models.JSONField):
            return json.dumps(field.get_prep_value(value), cls=field.encoder)
        if isinstance(field, models.BinaryField):
            return field.get_prep_value(value)
        if isinstance(field, models.GenericIPAddressField):
            return field.get_prep_value(value) or None
        parameter = field.get_db_prep_save(value, connection)
        if isinstance(parameter, dt.datetime) and timezone.is_naive(parameter):
            return timezone.make_aware(parameter, timezone.get_default_timezone())
        return parameter


def encrypted_fields(model: Any) -> list[EncryptedField]:
    """Return the encrypted fields in a model's own table."""
    return [field for field in model._meta.concrete_model._meta.local_fields if isinstance(field, EncryptedField)]


@cache
def _encrypted_class(plain_class: type) -> type:
    return type(f"Encrypted{plain_class.__name__}", (EncryptedField, plain_class), {"plain_class": plain_class})


def _policy() -> Policy:
    source = getattr(settings, "MIGRATOR_POLICY", None)
    if isinstance(source, Policy):
        return source
    return _load(source or Path(getattr(settings, "BASE_DIR", ""), "migrator.yaml"))


@cache
def _load(path: str | os.PathLike[str]) -> Policy:
    return Policy.load(path)


@cache
def _policy_field(policy: Policy, name: str) -> Field:
    return check_wrappable(policy.field(name))


@cache
def _column(field: Field, vendor: str, declared_type: str) -> EncryptedColumn:
    return EncryptedColumn(field, column_for(vendor, declared_type))
