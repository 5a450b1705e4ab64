"""Keeps a key unique while some rows have no blind index, and so are out of the sight of its unique index."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, models

from .checks import unique_groups
from .fields import EncryptedField
from .lookups import Alike

Values = tuple[Any, ...]

_VALUES_PER_QUERY = 50


@dataclass(frozen=True)
class UniqueKey:
    """Fields that are unique together, of which at least one is encrypted."""

    model: Any
    fields: tuple[Any, ...]
    database: str

    def of(self, row: models.Model) -> Values:
        """Return an instance's values."""
        return tuple(getattr(row, field.attname) for field in self.fields)

    def by_row(self, rows: Any) -> dict[Any, Values]:
        """Return the values of some rows, by their primary keys."""
        names = [field.attname for field in self.fields]
        return {row[0]: row[1:] for row in rows.order_by().values_list("pk", *names)}

    def changed_since(self, before: dict[Any, Values]) -> list[Values]:
        """Return the new values of the rows whose values are no longer those."""
        after: dict[Any, Values] = {}
        for row_keys in _in_parts(list(before)):
            after |= self.by_row(self._rows().filter(pk__in=row_keys))
        return [values for row_key, values in after.items() if values != before[row_key]]

    def is_taken(self, values: Values) -> bool:
        """Whether a row has these values, in either form."""
        return None not in values and bool(self._holding([values]).exists())

    def refuse_duplicates(self, written: list[Values]) -> None:
        """Raise if another row has values that were just written.

        It comes after the write, in its transaction. So a row that migrator is converting at that moment either had its
        index then and collided, or is found now.
        """
        for part in _in_parts([values for values in written if None not in values]):
            if self._holding(part).count() > len(part):
                columns = ", ".join(field.column for field in self.fields)
                raise IntegrityError(f"duplicate key value violates the unique {self.model._meta.db_table} ({columns})")

    def _holding(self, part: list[Values]) -> Any:
        condition = models.Q()
        for values in part:
            condition |= models.Q(*map(self._test, self.fields, values))
        return self._rows().filter(condition)

    def _test(self, field: Any, value: Any) -> Any:
        if isinstance(field, EncryptedField):
            constant = value.value if isinstance(value, models.Value) else value
            return Alike(field.get_col(self.model._meta.db_table), constant)
        return field.attname, value

    def _rows(self) -> Any:
        return models.QuerySet(self.model, using=self.database)


def unique_keys(model: Any, database: str) -> list[UniqueKey]:
    """Return the keys of a model's table that need watching. None does once plaintext is refused."""
    model = model._meta.concrete_model
    keys = []
    for names in unique_groups(model):
        fields = tuple(model._meta.get_field(name) for name in names)
        if any(isinstance(field, EncryptedField) and field.policy_field.switches.accepts_plaintext for field in fields):
            keys.append(UniqueKey(model, fields, database))
    return keys


def _in_parts(items: list[Any]) -> Iterator[list[Any]]:
    for start in range(0, len(items), _VALUES_PER_QUERY):
        yield items[start : start + _VALUES_PER_QUERY]
