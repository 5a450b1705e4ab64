"""Has migrations do what `migrator prepare` does, skip what it has done, and never harm ciphertext."""

import re
from typing import TYPE_CHECKING, Any

from django.db import models

from migrator_fields.envelope import LIKE_PATTERN
from migrator_fields.errors import UnsupportedError

from .companions import BlindIndex, BlindIndexField, Companion
from .fields import EncryptedField, encrypted_fields, wrap

if TYPE_CHECKING:
    from django.db.backends.base.schema import BaseDatabaseSchemaEditor as _SchemaEditor
else:
    _SchemaEditor = object

_TEXT_OID = 25
_SET_ASIDE_CHECK = re.compile(r"CHECK \(1/\*migrator check: .*?\*/\)", re.DOTALL)


class CarefulSchemaEditor(_SchemaEditor):
    """A mixin for the backend's schema editor. `sqlmigrate` asks the database nothing, and so prints every step."""

    def add_field(self, model: Any, field: Any) -> None:
        """Add a companion as `prepare` does, unless it has."""
        if not isinstance(field, Companion):
            super().add_field(model, field)
        elif self.collect_sql or field.column not in self._columns(model):
            rest = "" if field.null else " NOT NULL DEFAULT 0"
            self._alter(model, f"ADD COLUMN {self._name(field)} {field.db_type(self.connection)}{rest}")

    def remove_field(self, model: Any, field: Any) -> None:
        """Drop no ciphertext, and nothing that it needs."""
        if isinstance(field, EncryptedField):
            self._refuse_ciphertext(model, field.column, f"drop {field.column}")
        if isinstance(field, Companion):
            for source in encrypted_fields(model):
                if not isinstance(field, BlindIndexField) or field.column == f"{source.column}_bidx":
                    self._refuse_ciphertext(model, source.column, f"drop {field.column}")
            if not self.collect_sql and field.column not in self._columns(model):
                return
        super().remove_field(model, field)

    def alter_field(self, model: Any, old_field: Any, new_field: Any, strict: bool = False) -> None:
        """Widen a column that gains the wrapper, and narrow one that loses it."""
        gains = isinstance(new_field, EncryptedField) and not isinstance(old_field, EncryptedField)
        loses = isinstance(old_field, EncryptedField) and not isinstance(new_field, EncryptedField)
        is_postgres = self.connection.vendor == "postgresql"
        if loses:
            self._refuse_ciphertext(model, old_field.column, "take the wrapper off it")
        if gains and is_postgres:
            self._widen(model, old_field, new_field)
            old_field = wrap(old_field)
        if loses and is_postgres:
            super().alter_field(model, old_field, wrap(new_field), strict)
            self._narrow(model, new_field)
        else:
            super().alter_field(model, old_field, new_field, strict)

    def add_constraint(self, model: Any, constraint: Any) -> None:
        """Make a blind index's index without rebuilding a SQLite table."""
        if isinstance(constraint, BlindIndex):
            self.execute(constraint.create_sql(model, self), None)
        else:
            super().add_constraint(model, constraint)

    def remove_constraint(self, model: Any, constraint: Any) -> None:
        """Drop a blind index's index without rebuilding a SQLite table."""
        if isinstance(constraint, BlindIndex):
            self.execute(constraint.remove_sql(model, self), None)
        else:
            super().remove_constraint(model, constraint)

    def effective_default(self, field: Any) -> Any:
        """Return what a new or newly required column is filled with."""
        if not isinstance(field, EncryptedField):
            return super().effective_default(field)
        default = self._effective_default(field)  # type: ignore[attr-defined]
        if default is None or not self._has_row(field.model, "1 = 1"):
            return None
        stored = field.write(default, self.connection)
        is_there = field.column in self._columns(field.model)
        if stored.index and (not is_there or self._has_row(field.model, f"{self._name(field)} IS NULL")):
            raise UnsupportedError(
                f"a migration would fill {field} without its blind index: allow NULL, and fill it with update() first"
            )
        return stored.value

    def _remake_table(self, model: Any, *args: Any, **kwargs: Any) -> None:
        """SQLite's rebuild copies only the columns that the model has, and no trigger."""
        known = {field.column for field in model._meta.local_concrete_fields}
        table = model._meta.db_table
        for column in [] if self.collect_sql else self._columns(model).keys() - known:
            is_index = column.endswith("_bidx") and self._has_row(model, f"{self.quote_name(column)} IS NOT NULL")
            if is_index or self._holds_ciphertext(model, column):
                raise UnsupportedError(f"rebuilding {table} would drop {column}: add it to the model first")
        guards = self._definitions("trigger", table, "migrator_guard_*")
        # A CHECK that migrator has set aside lives on as a comment, from which a rollback puts it back.
        set_aside = _SET_ASIDE_CHECK.findall("".join(self._definitions("table", table, "*")))
        dropped = kwargs.get("delete_field")
        kept = [check for check in set_aside if not (dropped and self._name(dropped) in check)]
        template = self.sql_create_table
        checks = "".join(f", {check}" for check in kept).replace("%", "%%")
        self.sql_create_table = template.replace("%(definition)s", f"%(definition)s{checks}")
        try:
            super()._remake_table(model, *args, **kwargs)  # type: ignore[misc]
        finally:
            self.sql_create_table = template
        for guard in guards:
            self.execute(guard, None)

    def _definitions(self, kind: str, table: str, names: str) -> list[str]:
        query = "SELECT sql FROM sqlite_master WHERE type = %s AND tbl_name = %s AND name GLOB %s"
        with self.connection.cursor() as cursor:
            return [sql for (sql,) in cursor.execute(query, [kind, table, names]).fetchall()]

    def _widen(self, model: Any, field: Any, wrapped: EncryptedField) -> None:
        for check in self._own_checks(model, field):
            self._alter(model, f"DROP CONSTRAINT {self.quote_name(check)}")
        if not self.collect_sql and self._columns(model)[field.column] == _TEXT_OID:
            return
        # migrator indexes the bytes of a column that it knew as bytea, and the hex of one that it only knew as text.
        if isinstance(field, models.BinaryField) and wrapped.policy_field.index_column and not self.collect_sql:
            raise UnsupportedError(f"{wrapped} is binary and has a `lookup`: run `migrator prepare` before `migrate`")
        name = self._name(field)
        if isinstance(field, models.CharField | models.TextField):
            self._alter(model, f"ALTER COLUMN {name} TYPE text{self._collation(field)}")
            return
        # The text must be what migrator would have read. A cast gives other text for a boolean or an address.
        self.execute("SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 3", None)
        self.execute("SET LOCAL IntervalStyle = 'postgres'; SET LOCAL bytea_output = 'hex'", None)
        self._alter(model, f"ALTER COLUMN {name} TYPE text USING CASE WHEN {name} IS NOT NULL THEN concat({name}) END")
        self.execute("SET LOCAL TimeZone = %s", [self.connection.timezone_name])

    def _narrow(self, model: Any, field: Any) -> None:
        name, declared_type = self._name(field), field.db_type(self.connection)
        # The cast is to the type with no size. The column's own size then refuses a long value, which a cast would cut.
        base = re.sub(r"\(.*\)", "", declared_type)
        self._alter(model, f"ALTER COLUMN {name} TYPE {declared_type}{self._collation(field)} USING {name}::{base}")
        check = field.db_check(self.connection)
        if check and not self._own_checks(model, field):
            self._alter(model, f"ADD CHECK ({check})")

    def _own_checks(self, model: Any, field: Any) -> list[str]:
        """Return the CHECKs that come with a field's class, such as PositiveIntegerField's."""
        if not field.db_check(self.connection):
            return []
        declared = {constraint.name for constraint in model._meta.constraints}
        return list(self._constraint_names(model, [field.column], check=True, exclude=declared))  # type: ignore[attr-defined]

    def _refuse_ciphertext(self, model: Any, column: Any, change: str) -> None:
        if self.collect_sql:
            return
        if self.connection.vendor == "postgresql" and self.connection.in_atomic_block:
            # So that nothing is sealed between this look and the change.
            self.execute(f"LOCK TABLE {self.quote_name(model._meta.db_table)}", None)
        if self._holds_ciphertext(model, column):
            raise UnsupportedError(
                f"{model._meta.db_table}.{column} holds ciphertext, so no migration may {change}: "
                "run `migrator rollback` first"
            )

    def _holds_ciphertext(self, model: Any, column: str) -> bool:
        return self._has_row(model, f"CAST({self.quote_name(column)} AS text) LIKE %s", LIKE_PATTERN)

    def _has_row(self, model: Any, condition: str, *values: str) -> bool:
        if self.collect_sql:
            return False
        with self.connection.cursor() as cursor:
            cursor.execute(f"SELECT 1 FROM {self.quote_name(model._meta.db_table)} WHERE {condition} LIMIT 1", values)  # noqa: S608
            return cursor.fetchone() is not None

    def _columns(self, model: Any) -> dict[str, Any]:
        """Return the type code of each column that the table really has."""
        with self.connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {self.quote_name(model._meta.db_table)} LIMIT 0")  # noqa: S608
            return {column[0]: column[1] for column in cursor.description}

    def _alter(self, model: Any, action: str) -> None:
        self.execute(f"ALTER TABLE {self.quote_name(model._meta.db_table)} {action}", None)

    def _name(self, field: Any) -> str:
        return self.quote_name(field.column)

    def _collation(self, field: Any) -> str:
        collation = getattr(field, "db_collation", None)
        return f" COLLATE {self.quote_name(collation)}" if collation else ""
