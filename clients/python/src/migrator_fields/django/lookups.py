"""Searches of both forms of a value."""

from typing import TYPE_CHECKING, Any

from django.core.exceptions import EmptyResultSet, FieldError
from django.db import models
from django.db.models.expressions import Col

from migrator_fields.blind_index import normalized_sql
from migrator_fields.envelope import LIKE_PATTERN
from migrator_fields.errors import UnsupportedError

if TYPE_CHECKING:
    _Lookup = models.Lookup[Any]
else:
    _Lookup = models.Lookup

SQL = tuple[str, list[Any]]


class UnsupportedQueryError(UnsupportedError, FieldError):
    """The query would sort, compare or compute by ciphertext."""


class SealedCol(Col):
    """An encrypted column in a query. Only a select list and the lookups here can turn it into SQL."""

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        """Refuse."""
        raise self.misuse()

    def stored_sql(self, compiler: Any) -> str:
        """Return the column's name in SQL."""
        return super().as_sql(compiler, compiler.connection)[0]

    def misuse(self) -> UnsupportedQueryError:
        """Return the error for any other use."""
        return UnsupportedQueryError(
            f"{self.target} is encrypted, so the database cannot sort, group, compare or compute by it: "
            "fetch the rows, and do that in Python"
        )


class _OnSealedColumn(_Lookup):
    prepare_rhs = False

    def __init__(self, lhs: Any, rhs: Any) -> None:
        if not isinstance(lhs, SealedCol):
            raise UnsupportedQueryError("an expression over an encrypted field cannot be searched")
        super().__init__(lhs, rhs)


class IsNull(_OnSealedColumn):
    """NULL is never encrypted."""

    lookup_name = "isnull"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        """Test the stored value."""
        if not isinstance(self.rhs, bool):
            raise UnsupportedQueryError("isnull takes True or False")
        return f"{self.lhs.stored_sql(compiler)} IS {'' if self.rhs else 'NOT '}NULL", []


class Exact(_OnSealedColumn):
    """A sealed row matches by its blind index, and any other by its plaintext."""

    lookup_name = "exact"

    def __init__(self, lhs: Any, rhs: Any) -> None:
        super().__init__(lhs, rhs)
        field = self.lhs.target
        if rhs is None:
            if isinstance(field, models.JSONField):
                raise UnsupportedQueryError(f"{field} cannot be searched for JSON's null: use isnull for SQL's")
            return
        if any(hasattr(value, "resolve_expression") for value in self.values()):
            raise self.lhs.misuse()
        is_kept = field.policy_field.rules.keeps_empty and all(value == "" for value in self.values())
        if not field.policy_field.index_column and not is_kept:
            raise UnsupportedQueryError(f"{field} cannot be searched: add `lookup: {{}}` to it in the policy")

    def values(self) -> list[Any]:
        """Return the values that are sought."""
        return [self.rhs]

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        """Search both forms."""
        column = self.lhs.stored_sql(compiler)
        sought = self.lhs.target.seek(self.values(), connection)
        tests: list[SQL] = []
        if sought.indexes:
            # An old build that writes plaintext leaves the index of the value before, so only a sealed row's counts.
            test = f"{self.index_sql(compiler)} IN ({_marks(sought.indexes)}) AND CAST({column} AS text) LIKE %s"
            tests.append((test, [*sought.indexes, LIKE_PATTERN]))
        if sought.plaintexts:
            tests.append(self.plaintext_sql(compiler, column, sought.plaintexts))
        if not tests:
            raise EmptyResultSet
        return f"({' OR '.join(f'({test})' for test, _ in tests)})", [each for _, values in tests for each in values]

    def index_sql(self, compiler: Any) -> str:
        """Return the blind index's name in SQL."""
        field = self.lhs.target
        index = field.model._meta.get_field(field.policy_field.index_column)
        return str(compiler.compile(Col(self.lhs.alias, index))[0])

    def plaintext_sql(self, compiler: Any, column: str, plaintexts: list[Any]) -> SQL:
        """Return the test for rows that are not sealed yet. It is the plain field's own, and uses the same index."""
        return f"{column} IN ({_marks(plaintexts)})", plaintexts


class In(Exact):
    """Any of several values."""

    lookup_name = "in"

    def __init__(self, lhs: Any, rhs: Any) -> None:
        if hasattr(rhs, "resolve_expression"):
            raise UnsupportedQueryError("an encrypted field cannot be compared with a subquery: pass a list")
        super().__init__(lhs, list(rhs))

    def values(self) -> list[Any]:
        """Return the values that are sought."""
        return list(self.rhs)


class IExact(Exact):
    """Equality in any letter case, where the blind index ignores case."""

    lookup_name = "iexact"

    def __init__(self, lhs: Any, rhs: Any) -> None:
        super().__init__(lhs, rhs)
        field = self.lhs.target
        if rhs is not None and not {"lowercase", "casefold"} & set(field.policy_field.rules.normalize or ()):
            raise UnsupportedQueryError(f"{field} has no `iexact`, since its `lookup` does not normalize letter case")

    def plaintext_sql(self, compiler: Any, column: str, plaintexts: list[Any]) -> SQL:
        """Compare as the plain field's `iexact` does."""
        return f"UPPER(CAST({column} AS text)) = UPPER(%s)", plaintexts[:1]


class Alike(Exact):
    """The rows that will share a blind index with the value once they are sealed."""

    def plaintext_sql(self, compiler: Any, column: str, plaintexts: list[Any]) -> SQL:
        """Normalize in SQL, but only the rows that have no index yet, since it means reading each of them."""
        test, values = super().plaintext_sql(compiler, column, plaintexts)
        steps = self.lhs.target.policy_field.rules.normalize
        if not steps or not isinstance(plaintexts[0], str):
            return test, values
        vendor = compiler.connection.vendor
        equality = f"{normalized_sql(column, steps, vendor)} = {normalized_sql('%s', steps, vendor)}"
        return f"{test} OR ({self.index_sql(compiler)} IS NULL AND {equality})", [*values, plaintexts[0]]


def _marks(values: list[Any]) -> str:
    return ", ".join(["%s"] * len(values))


LOOKUPS = {lookup.lookup_name: lookup for lookup in (IsNull, Exact, In, IExact)}
