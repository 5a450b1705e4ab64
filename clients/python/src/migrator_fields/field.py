"""One encrypted column."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

from . import blind_index, envelope
from .columns import Engine, spell_alone
from .errors import PlaintextError, UnsupportedError
from .keys import Keys
from .plaintext import Plaintext
from .rules import Rules
from .switches import Switches


@dataclass(frozen=True)
class Stored:
    """What one write puts in a field's column, in its blind index, and in the version column."""

    value: Any = field(repr=False)
    index: str | None = field(repr=False)
    version: int


class Field:
    """Opens, seals and indexes the values of one column. `row` is the row's key: one value, or a list.

    None stays None. A faulty value raises DamagedError, MisplacedError or ForeignError. Give a Decimal its column's
    scale, since indexes are compared as bytes. The policy's `renamed_from` is taken for the name at the first run;
    where it is not, set `context`.
    """

    def __init__(self, rules: Rules, keys: Keys, switches: Switches, engine: Engine | None) -> None:
        self.name = rules.name
        self.rules = rules
        self.switches = switches
        self.keys = keys
        self._engine = engine

    def __repr__(self) -> str:
        return f"<Field {self.name}>"

    def __deepcopy__(self, memo: object) -> "Field":
        # ORMs copy their columns. A field never changes, and its ciphers cannot be copied.
        return self

    @property
    def index_column(self) -> str | None:
        """The column of the blind index, if the field has a `lookup`."""
        return None if self.rules.normalize is None else f"{self.rules.column}_bidx"

    @property
    def version(self) -> int:
        """What the version column gets when this field is written."""
        return 0 if self.switches.writes_plaintext else 1

    def open(self, stored: object, *, row: object = None) -> Any:
        """Return the value in an envelope, as the type that it names. Plaintext passes, unless it is refused."""
        plaintext = self.unseal(stored, row=row)
        return stored if plaintext is None else plaintext.value()

    @overload
    def seal(self, value: None, *, row: object = None) -> None: ...
    @overload
    def seal(self, value: object, *, row: object = None) -> str: ...
    def seal(self, value: object, *, row: object = None) -> str | None:
        """Return the envelope of a value, whatever MIGRATOR_WRITES says."""
        if value is None:
            return None
        plaintext = spell_alone(value, self._engine, exactly=False)
        if self.keeps(plaintext):
            return ""
        return envelope.seal(plaintext, self._place(row), self.rules.pad, self.keys)

    def index(self, value: object) -> str | None:
        """Return the blind index of a value. None has none, nor has an empty string that is kept.

        After a rotation the lookup key must be given, which a field with no database cannot check.
        """
        if self.rules.normalize is None:
            raise UnsupportedError(f"{self.name} cannot be searched: add `lookup: {{}}` to it in the policy")
        if value is None:
            return None
        plaintext = spell_alone(value, self._engine, exactly=True)
        if self.keeps(plaintext):
            return None
        return blind_index.index(plaintext.data, self.rules.normalize, self._index_key)

    def store(self, value: object, *, row: object = None) -> Stored:
        """Return all that a write of this value sets, as MIGRATOR_WRITES has it."""
        index = self.index(value) if self.index_column else None
        return Stored(value if self.switches.writes_plaintext else self.seal(value, row=row), index, self.version)

    def unseal(self, stored: object, *, row: object = None) -> Plaintext | None:
        """Return the type and the bytes in an envelope, or None for NULL and for plaintext that is accepted."""
        if stored is None or (stored == "" and self.rules.keeps_empty):
            return None
        data = _bytes_of(stored)
        plaintext = None if data is None else envelope.unseal(data, self._place(row), self.keys)
        if plaintext is None and not self.switches.accepts_plaintext:
            raise PlaintextError(f"{self.name} holds plaintext: `migrator verify` names the rows")
        return plaintext

    def keeps(self, plaintext: Plaintext) -> bool:
        """Whether `empty: keep` leaves this value as it is."""
        return self.rules.keeps_empty and plaintext.is_empty_text

    @cached_property
    def _index_key(self) -> bytes:
        return blind_index.index_key(self.keys.lookup, self.rules.context)

    def _place(self, row: object) -> envelope.Place:
        if self.rules.bind != "row":
            if row is not None:
                raise UnsupportedError(f"{self.name} is not bound to its row: leave out `row`")
            return envelope.Place(self.name, None if self.rules.bind == "none" else self.rules.context, row=None)
        parts = row if isinstance(row, list | tuple) else [row]
        if row is None or not parts:
            raise UnsupportedError(f"{self.name} has `bind: row`: pass the row's key as `row`")
        return envelope.Place(self.name, self.rules.context, b"\0".join(map(self._key_text, parts)))

    def _key_text(self, part: object) -> bytes:
        if part is None:
            return b""
        plaintext = spell_alone(part, self._engine, exactly=True)
        return plaintext.data.hex().encode() if plaintext.type == "blob" else plaintext.data


def _bytes_of(stored: object) -> bytes | None:
    """Return None for a number, a date or anything else that cannot be an envelope."""
    if isinstance(stored, str):
        return Plaintext.of_text(stored).data
    if isinstance(stored, bytes | bytearray | memoryview):
        return bytes(stored)
    # A driver parses what is in a JSON column.
    if isinstance(stored, dict | list):
        return json.dumps(stored, separators=(",", ":"), default=str).encode()
    return None
