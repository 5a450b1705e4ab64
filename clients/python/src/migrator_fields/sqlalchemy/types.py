"""The wrapper around a column's type."""

import json
import uuid
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import operators
from sqlalchemy.types import TypeDecorator, TypeEngine, to_instance

from migrator_fields.columns import column_for
from migrator_fields.encrypted_column import EncryptedColumn, Sought, check_wrappable
from migrator_fields.errors import UnfitValueError, UnsupportedError
from migrator_fields.field import Field, Stored

from .searching import AsText, search

_SUPPORTED = (
    sa.Boolean,
    sa.Date,
    sa.DateTime,
    sa.Float,
    sa.Integer,
    sa.Interval,
    sa.JSON,
    sa.LargeBinary,
    sa.Numeric,
    sa.String,
    sa.Time,
    sa.Uuid,
)


class Encrypted(TypeDecorator[Any]):
    """A column of the type `plain`, stored as the policy's `field` says."""

    impl = sa.Text
    cache_ok = True

    class Comparator(TypeDecorator.Comparator[Any]):
        """Allows only what a blind index can answer."""

        def operate(self, op: Any, *other: Any, **kwargs: Any) -> Any:
            """Search both forms, or raise."""
            return search(self.expr, op, other)

        def reverse_operate(self, op: Any, other: Any, **kwargs: Any) -> Any:
            """Raise, since no operator that Python reverses is a search."""
            return search(self.expr, operators.custom_op("reversed"), (other,))

    comparator_factory = Comparator

    def __init__(self, plain: TypeEngine[Any] | type[TypeEngine[Any]], field: Field) -> None:
        super().__init__()
        self.plain: Any = to_instance(plain)
        self.field = check_wrappable(field)
        if not isinstance(self.plain, _SUPPORTED):
            raise UnsupportedError(f"the type {type(self.plain).__name__} cannot be wrapped")
        self.should_evaluate_none = self.plain.should_evaluate_none
        self.hashable = self.plain.hashable
        self._columns: dict[str, EncryptedColumn] = {}

    def __repr__(self) -> str:
        return f"Encrypted({self.plain!r}, {self.field!r})"

    @property
    def python_type(self) -> Any:
        """The plain type's."""
        return self.plain.python_type

    def column_expression(self, column: Any) -> Any:
        """Select text, whether or not the column has been widened."""
        return AsText(column, self)

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        """Return what to store. Only a column's default arrives here unsealed."""
        return (value if isinstance(value, Stored) else self.write(value, dialect)).value

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        """Return the plain type's value from either form."""
        value = self._column(dialect).read(value)
        if value is None:
            return None
        if dialect.name == "postgresql" and not isinstance(self.plain, sa.Enum):
            return self._from_postgres(value, dialect)
        convert = self.plain.dialect_impl(dialect).result_processor(dialect, None)
        return convert(value) if convert else value

    def write(self, value: Any, dialect: sa.Dialect) -> Stored:
        """Return all that a write of this value sets."""
        return self._column(dialect).write(self._parameter(value, dialect))

    def seek(self, value: Any, dialect: sa.Dialect) -> Sought:
        """Return the forms in which a value may be stored."""
        return self._column(dialect).seek([self._parameter(value, dialect)])

    def _column(self, dialect: sa.Dialect) -> EncryptedColumn:
        if dialect.name not in self._columns:
            declared_type = "text" if isinstance(self.plain, sa.Enum) else self.plain.compile(dialect)
            self._columns[dialect.name] = EncryptedColumn(self.field, column_for(dialect.name, declared_type))
        return self._columns[dialect.name]

    def _parameter(self, value: Any, dialect: sa.Dialect) -> Any:
        """Return what the plain type would give to the driver, less the driver's own wrappers."""
        if isinstance(value, sa.Null) or (value is None and not self.should_evaluate_none):
            return None
        try:
            if isinstance(self.plain, sa.JSON):
                serialize = getattr(dialect, "_json_serializer", None) or json.dumps
                return serialize(None if value is sa.JSON.NULL else value)
            if dialect.name == "postgresql" and not isinstance(self.plain, sa.Enum):
                return value
            convert = self.plain.dialect_impl(dialect).bind_processor(dialect)
            return convert(value) if convert else value
        except (ValueError, TypeError, LookupError, AttributeError):
            raise UnfitValueError(f"{self.field.name}: the value is not of its type") from None

    def _from_postgres(self, value: Any, dialect: sa.Dialect) -> Any:
        if isinstance(self.plain, sa.JSON) and isinstance(value, str):
            return (getattr(dialect, "_json_deserializer", None) or json.loads)(value)
        if isinstance(value, uuid.UUID) and not self.plain.as_uuid:
            return str(value)
        if isinstance(value, float | Decimal):
            return Decimal(str(value)) if self.plain.asdecimal else float(value)
        return value


@compiles(Encrypted, "sqlite")
def _keep_declared_type(encrypted: Encrypted, compiler: Any, **options: Any) -> str:
    """In SQLite any column holds text, and the declared type decides how a value is spelled."""
    return str(compiler.process(encrypted.plain, **options))


def encrypted_columns(table: Any) -> list[Any]:
    """Return a table's encrypted columns."""
    return [column for column in table.columns if isinstance(column.type, Encrypted)]


def column_named(table: Any, name: str) -> Any:
    """Return the column that the database knows by this name, or None."""
    return next((column for column in table.columns if column.name == name), None)
