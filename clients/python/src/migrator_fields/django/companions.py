"""The columns and indexes that `migrator prepare` adds, as parts of a model, so that migrations make and keep them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.db import models

from migrator_fields.blind_index import database_index_name
from migrator_fields.errors import PolicyError

from .checks import unique_groups
from .fields import encrypted_fields

if TYPE_CHECKING:
    _Field = models.Field[Any, Any]
else:
    _Field = models.Field

# What a companion gives to `save`, in place of the instance's own copy, which may be stale.
DERIVED = object()


class Companion(_Field):
    """A column that is written only together with an encrypted field."""

    def pre_save(self, model_instance: models.Model, add: bool) -> object:
        """Leave the value to the compiler."""
        return DERIVED

    def deconstruct(self) -> Any:
        """Describe the field for a migration."""
        return self.name, f"migrator_fields.django.{type(self).__name__}", [], {}


class BlindIndexField(Companion):
    """`<column>_bidx`."""

    def __init__(self) -> None:
        super().__init__(null=True, blank=True, editable=False, serialize=False)

    def get_internal_type(self) -> str:
        """Name the column's type."""
        return "TextField"


class VersionField(Companion):
    """The version column. Its default is the database's, so that a build that does not know it can still insert."""

    def __init__(self) -> None:
        super().__init__(default=0, db_default=0, blank=True, editable=False, serialize=False)

    def get_internal_type(self) -> str:
        """Name the column's type."""
        return "SmallIntegerField"

    def db_type(self, connection: Any) -> str:
        """Return the type that `prepare` gives it."""
        return "integer" if connection.vendor == "sqlite" else "smallint"


class BlindIndex(models.BaseConstraint):
    """The database's index on a blind index. It has the name that `prepare` gives it, so either may come first."""

    def __init__(self, *, name: str, fields: Sequence[str], unique: bool) -> None:
        super().__init__(name=name)
        self.fields = tuple(fields)
        self.unique = unique

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BlindIndex) and self.deconstruct() == other.deconstruct()

    def __hash__(self) -> int:
        return hash(self.name)

    def deconstruct(self) -> Any:
        """Describe the index for a migration."""
        arguments = {"name": self.name, "fields": self.fields, "unique": self.unique}
        return "migrator_fields.django.BlindIndex", (), arguments

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        """Have the index made after its table."""
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        """Return the statement that makes the index."""
        kind = "UNIQUE INDEX" if self.unique else "INDEX"
        fields = [model._meta.get_field(name) for name in self.fields]
        template = f"CREATE {kind} IF NOT EXISTS %(name)s ON %(table)s (%(columns)s)"
        return schema_editor._create_index_sql(model, fields=fields, name=self.name, sql=template)

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        """Return the statement that drops the index, unless a rollback has."""
        return f"DROP INDEX IF EXISTS {schema_editor.quote_name(self.name)}"

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Leave validation to the key that this mirrors, whose search covers both forms."""


def index_field(field: Any) -> Any:
    """Return the companion that holds an encrypted field's blind index, or None if it has no `lookup`."""
    name = field.policy_field.index_column
    return field.model._meta.get_field(name) if name else None


def version_field(field: Any) -> Any:
    """Return the companion that holds the version of an encrypted field's row, or None if there is none."""
    name = field.policy_field.rules.version_column
    return field.model._meta.get_field(name) if name else None


def add_companions(sender: Any, **_: Any) -> None:
    """Give a model what its encrypted fields need."""
    meta = sender._meta
    # A migration's model has them from the migration, and SQLite's rebuild copies them to its new table.
    is_copy = sender.__module__ == "__fake__" or meta.db_table.startswith("new__")
    if meta.proxy or is_copy or not encrypted_fields(sender):
        return
    indexed = {}
    for field in encrypted_fields(sender):
        if name := field.policy_field.index_column:
            _add(sender, name, BlindIndexField())
            indexed[field.name] = name
        if name := field.policy_field.rules.version_column:
            _add(sender, name, VersionField())

    keys = [names for names in unique_groups(sender) if indexed.keys() & names]
    indexes = [_index(meta, names, indexed, unique=True) for names in keys]
    leading = {names[0] for names in keys}
    indexes += [_index(meta, (name,), indexed, unique=False) for name in indexed if name not in leading]
    meta.constraints = [*meta.constraints, *(index for index in indexes if index not in meta.constraints)]
    # Migrations see only the options that a model declared.
    meta.original_attrs["constraints"] = meta.constraints


def _add(model: Any, name: str, companion: Companion) -> None:
    taken = [field for field in model._meta.fields if name in (field.name, field.column)]
    if not taken:
        model.add_to_class(name, companion)
    elif not isinstance(taken[0], Companion):
        raise PolicyError(f"{taken[0]} is a column that migrator_fields adds itself: take it out of the model")
    elif taken[0].model._meta.db_table != model._meta.db_table:
        raise PolicyError(f"{model._meta.label} inherits {name}: give its table another `version_column`")


def _index(meta: Any, names: tuple[str, ...], indexed: dict[str, str], *, unique: bool) -> BlindIndex:
    fields = [indexed.get(name, name) for name in names]
    sources = [meta.get_field(name).column for name in indexed if name in names]
    columns = [meta.get_field(name).column for name in fields]
    table = meta.db_table.split('"."')[-1].strip('"')
    return BlindIndex(name=database_index_name(table, sources, columns, unique=unique), fields=fields, unique=unique)
