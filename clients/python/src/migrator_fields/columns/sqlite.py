"""What SQLite makes of a value, which depends on the column's affinity."""

import math
import re
from decimal import Decimal
from typing import Any

from migrator_fields.errors import UnfitValueError
from migrator_fields.plaintext import Plaintext

_INTEGER = re.compile(r"\s*[+-]?\d{1,19}\s*", re.ASCII)
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*", re.ASCII)
_INTEGER_LIMIT = 2**63
# Above this migrator writes an exponent, where Python waits until 10¹⁶.
_LARGEST_WITHOUT_EXPONENT = 2**53


class SQLiteColumn:
    """A `Column` in SQLite, where encryption changes no column's type."""

    def __init__(self, declared_type: str) -> None:
        self._affinity = _affinity(declared_type.upper())

    def spell(self, value: Any) -> Plaintext:
        """Return what migrator would read, had the value been stored in such a column."""
        value = self._as_stored(value)
        if isinstance(value, str):
            return Plaintext.of_text(value)
        if isinstance(value, bytes | bytearray | memoryview):
            return Plaintext("blob", bytes(value))
        if isinstance(value, int):
            if not -_INTEGER_LIMIT <= value < _INTEGER_LIMIT:
                raise UnfitValueError("the integer needs more than 64 bits")
            return Plaintext("int", b"%d" % value)
        if isinstance(value, float):
            return Plaintext.of_text(_real_text(value), "real")
        raise UnfitValueError(f"a {type(value).__name__} has no spelling: pass the column's own text or number")

    def spellings(self, value: Any) -> list[Plaintext]:
        """Return the one spelling, since the affinity applies to every writer."""
        try:
            return [self.spell(value)]
        except UnfitValueError:
            return []

    def parameter(self, plaintext: Plaintext) -> Any:
        """Return the number, text or blob."""
        return plaintext.text if plaintext.type == "json" else plaintext.value()

    def read(self, parameter: Any) -> Any:
        """Return what the column would give back, even if the value was sealed as text."""
        return self._as_stored(parameter)

    def _as_stored(self, value: Any) -> Any:
        if isinstance(value, Decimal):
            value = str(value)
        if self._affinity == "text" and isinstance(value, int):
            return str(int(value))
        if self._affinity in ("text", "blob"):
            return value
        if isinstance(value, str) and _NUMBER.fullmatch(value):
            value = int(value) if _INTEGER.fullmatch(value) and abs(int(value)) < _INTEGER_LIMIT else float(value)
        if self._affinity == "real":
            # Adding zero turns a negative zero into zero, as SQLite does.
            return value + 0.0 if isinstance(value, int | float) else value
        if isinstance(value, float) and value.is_integer() and abs(value) < _INTEGER_LIMIT:
            return int(value)
        return value


def _affinity(declared_type: str) -> str:
    if "INT" in declared_type:
        return "numeric"
    if re.search("CHAR|CLOB|TEXT", declared_type):
        return "text"
    if "BLOB" in declared_type or not declared_type:
        return "blob"
    return "real" if re.search("REAL|FLOA|DOUB", declared_type) else "numeric"


def _real_text(value: float) -> str:
    if math.isnan(value):
        raise UnfitValueError("SQLite has no NaN")
    text = repr(float(value))
    if math.isfinite(value) and abs(value) > _LARGEST_WITHOUT_EXPONENT and "e" not in text:
        return f"{Decimal(text.removesuffix('.0').rstrip('0')):e}".split("e")[0] + "e+15"
    return text
