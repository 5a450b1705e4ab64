"""A field together with its column's own type: what the wrappers for Django and SQLAlchemy have in common."""

from dataclasses import dataclass
from typing import Any

from .columns import Column
from .errors import PolicyError, StoredValueError, UnfitValueError
from .field import Field, Stored
from .plaintext import Plaintext


def check_wrappable(field: Field) -> Field:
    """Refuse the settings that an ORM's field cannot follow, since it sees one value and not its row."""
    rules = field.rules
    for setting, is_set in [("bind: row", rules.bind == "row"), ("when", rules.has_condition), ("into", rules.twin)]:
        if is_set:
            raise PolicyError(f"{field.name} has `{setting}`, which no ORM field can follow: use `seal` and `open`")
    return field


@dataclass(frozen=True, repr=False)
class Sought:
    """The forms in which a value may be stored."""

    indexes: list[str]
    plaintexts: list[Any]


@dataclass(frozen=True)
class EncryptedColumn:
    """Takes and gives values as a driver would for the column before it was encrypted.

    What `write` and `seek` return may reach a database only once a `LookupKeyCheck` has passed there.
    """

    field: Field
    column: Column

    def read(self, stored: object) -> Any:
        """Return the value in either form."""
        plaintext = self.field.unseal(stored)
        try:
            return self.column.read(stored if plaintext is None else self.column.parameter(plaintext))
        except (ValueError, ArithmeticError):
            raise UnfitValueError(f"{self.field.name} holds a value that is not of its type") from None

    def write(self, value: object) -> Stored:
        """Return what to store. The column's type no longer checks it, but must take it back in a rollback."""
        if value is None:
            return self.field.store(None)
        try:
            plaintext = self.column.spell(value)
        except UnfitValueError as error:
            raise UnfitValueError(f"{self.field.name}: {error}") from None
        stored = self.field.store(plaintext)
        if isinstance(stored.value, Plaintext):
            parameter = self.column.parameter(plaintext)
            # Text that passes for ciphertext would make its row unreadable, or be opened as somebody else's value.
            if _looks_sealed(self.field, parameter):
                raise UnfitValueError(f"{self.field.name}: the value looks like ciphertext")
            return Stored(parameter, stored.index, stored.version)
        return stored

    def seek(self, values: list[Any]) -> Sought:
        """Return what to search for. Once plaintext is refused, none goes to the database."""
        sought = Sought([], [])
        for value in values:
            for plaintext in [] if value is None else self.column.spellings(value):
                if not self.field.keeps(plaintext) and (index := self.field.index(plaintext)):
                    sought.indexes.append(index)
                if self.field.switches.accepts_plaintext or self.field.keeps(plaintext):
                    sought.plaintexts.append(self.column.parameter(plaintext))
        return sought


def _looks_sealed(field: Field, value: object) -> bool:
    try:
        return field.unseal(value) is not None
    except StoredValueError:
        return True
