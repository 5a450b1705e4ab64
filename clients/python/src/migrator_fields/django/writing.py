"""Makes every INSERT and UPDATE write a value together with its blind index and version."""

from typing import TYPE_CHECKING, Any

from django.db import models, transaction
from django.db.models.constants import OnConflict
from django.db.models.functions import Cast

from migrator_fields.field import Stored

from .companions import DERIVED, BlindIndexField, Companion, index_field, version_field
from .fields import EncryptedField, encrypted_fields
from .lookups import UnsupportedQueryError
from .reading import ReadingCompiler
from .uniqueness import UniqueKey, unique_keys

if TYPE_CHECKING:
    from django.db.models.sql.compiler import SQLInsertCompiler as _InsertCompiler
    from django.db.models.sql.compiler import SQLUpdateCompiler as _UpdateCompiler
else:
    _InsertCompiler = _UpdateCompiler = object


class InsertCompiler(ReadingCompiler, _InsertCompiler):
    """A mixin for the compiler behind `save`, `create` and `bulk_create`."""

    def execute_sql(self, returning_fields: Any = None) -> Any:  # type: ignore[override]
        """Insert, and refuse a duplicate of a row that has no blind index yet."""
        query: Any = self.query
        if not encrypted_fields(query.model):
            return super().execute_sql(returning_fields)
        self._stored: dict[tuple[int, str], Stored] = {}
        if query.on_conflict == OnConflict.UPDATE:
            self._complete_upsert()
        keys = unique_keys(query.model, self.connection.alias)
        if not keys:
            return super().execute_sql(returning_fields)
        if query.on_conflict == OnConflict.IGNORE:
            query.objs = [row for row in query.objs if not any(key.is_taken(key.of(row)) for key in keys)]
            return super().execute_sql(returning_fields) if query.objs else []
        with transaction.atomic(self.connection.alias, savepoint=False):
            result = super().execute_sql(returning_fields)
            for key in keys:
                key.refuse_duplicates([key.of(row) for row in query.objs])
        return result

    def pre_save_val(self, field: Any, obj: Any) -> Any:
        """Return what goes in one column of one row."""
        if isinstance(field, EncryptedField):
            return self._write(field, obj)
        if not isinstance(field, Companion):
            return super().pre_save_val(field, obj)
        sources = [source for source in encrypted_fields(field.model) if field in _companions(source)]
        if not sources:
            return field.get_default()
        stored = self._write(sources[0], obj)
        return stored.index if isinstance(field, BlindIndexField) else stored.version

    def _write(self, field: EncryptedField, row: Any) -> Stored:
        """Once for each value, since `pre_save` may give another the next time."""
        place = (id(row), field.name)
        if place not in self._stored:
            value = _constant(field, super().pre_save_val(field, row))
            self._stored[place] = field.write(value, self.connection)
        return self._stored[place]

    def _complete_upsert(self) -> None:
        query: Any = self.query
        for field in query.unique_fields:
            if isinstance(field, EncryptedField):
                raise UnsupportedQueryError(f"{field} is encrypted, so no conflict is on it: use update_or_create")
        fields = [field for field in query.update_fields if not isinstance(field, Companion)]
        companions = [each for field in fields if isinstance(field, EncryptedField) for each in _companions(field)]
        query.update_fields = list(dict.fromkeys(fields + companions))


class UpdateCompiler(ReadingCompiler, _UpdateCompiler):
    """A mixin for the compiler behind `save`, `update` and `bulk_update`."""

    def execute_sql(self, result_type: Any) -> Any:  # type: ignore[override]
        """Update, and refuse a duplicate of a row that has no blind index yet."""
        query: Any = self.query
        if not encrypted_fields(query.model):
            return super().execute_sql(result_type)
        written = {field for field, _, _ in query.values}
        query.values = self._complete(query.values)
        keys = [key for key in unique_keys(query.model, self.connection.alias) if written.intersection(key.fields)]
        if not keys:
            return super().execute_sql(result_type)
        before = {key: key.by_row(self._targets(key)) for key in keys}
        with transaction.atomic(self.connection.alias, savepoint=False):
            result = super().execute_sql(result_type)
            for key in keys:
                key.refuse_duplicates(key.changed_since(before[key]))
        return result

    def _targets(self, key: UniqueKey) -> Any:
        query: Any = self.query.chain(models.sql.Query)
        return models.QuerySet(query.model, query, using=key.database)

    def _complete(self, values: list[Any]) -> list[Any]:
        """Return the assignments with each encrypted one sealed, and with the companions that it needs."""
        assignments: dict[Any, Any] = {}
        for field, _, value in values:
            if isinstance(field, EncryptedField):
                assignments |= self._assignments(field, value)
            elif not isinstance(field, Companion):
                assignments[field] = value
        for field, _, value in values:
            if field not in assignments and value is not DERIVED:
                raise UnsupportedQueryError(f"{field} is written only together with its encrypted field")
        return [(field, None, value) for field, value in assignments.items()]

    def _assignments(self, field: EncryptedField, value: Any) -> dict[Any, Any]:
        if isinstance(value, Cast) and value.output_field is field:
            value = value.get_source_expressions()[0]
        stored: Any
        index: Any
        if isinstance(value, models.Case) and value.output_field is field:
            stored, index = self._cases(field, value)
        else:
            stored = field.write(_constant(field, value), self.connection)
            index = stored.index
        assignments = {field: stored, index_field(field): index, version_field(field): field.policy_field.version}
        return {target: assigned for target, assigned in assignments.items() if target is not None}

    def _cases(self, field: EncryptedField, case: Any) -> tuple[models.Case, models.Case]:
        """Turn the CASE that `bulk_update` builds into one for the values and one for their indexes."""
        conditions = [when.condition for when in case.cases]
        results = [when.result for when in case.cases] + [case.default]
        written = [field.write(_constant(field, result), self.connection) for result in results]

        def case_of(values: list[Any]) -> models.Case:
            *choices, default = (_Parameter(value) for value in values)
            whens = [models.When(condition, then=then) for condition, then in zip(conditions, choices, strict=True)]
            return models.Case(*whens, default=default, output_field=models.TextField())

        return case_of([each.value for each in written]), case_of([each.index for each in written])


class _Parameter(models.Expression):
    """A value that goes to the driver as it is."""

    def __init__(self, value: Any) -> None:
        super().__init__(output_field=models.TextField())
        self.value = value

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self.value]


def _companions(field: EncryptedField) -> list[Companion]:
    return [companion for companion in (index_field(field), version_field(field)) if companion is not None]


def _constant(field: EncryptedField, value: Any) -> Any:
    """Return a value that is known here. One that the database computes could be neither sealed nor indexed."""
    if not hasattr(value, "resolve_expression"):
        return value
    if isinstance(value, models.Value):
        declared = vars(value).get("output_field")
        is_json_null = value.value is None and declared is not field and isinstance(declared, models.JSONField)
        if not is_json_null:
            return value.value
    raise UnsupportedQueryError(f"{field} is encrypted, so the database cannot compute it: assign a value")
