"""Postgres's types: what each accepts, and how it is read back from a column that has become text."""

import datetime as dt
import decimal
import re
import uuid
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from migrator_fields.errors import UnfitValueError, UnsupportedError
from migrator_fields.plaintext import Plaintext

from . import postgres_text

_SYNONYMS = {
    "character varying": "varchar",
    "character": "char",
    "decimal": "numeric",
    "float": "double precision",
    "timestamp with time zone": "timestamptz",
    "timestamp without time zone": "timestamp",
    "time without time zone": "time",
}
_INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}
_SINGLE_PRECISION_BITS = 24
_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["text", "varchar", "char", "citext", "json", "jsonb"], str),
    **dict.fromkeys(_INTEGER_BITS, int),
    **dict.fromkeys(["real", "double precision"], float),
    **dict.fromkeys(["timestamp", "timestamptz"], dt.datetime.fromisoformat),
    "numeric": Decimal,
    "boolean": postgres_text.read_boolean,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "interval": postgres_text.read_interval,
    "uuid": uuid.UUID,
    "inet": lambda text: text.removesuffix("/128" if ":" in text else "/32"),
    "bytea": lambda text: bytes.fromhex(text.removeprefix("\\x")),
}
_ENVELOPE_TYPES = {
    **dict.fromkeys(_INTEGER_BITS, "int"),
    **dict.fromkeys(["real", "double precision"], "real"),
    **dict.fromkeys(["json", "jsonb"], "json"),
}
_EXACT = decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP)


class PostgresColumn:
    """A `Column` in Postgres. JSON goes in and comes out as text."""

    def __init__(self, declared_type: str) -> None:
        name = re.sub(r"\s*\(.*\)| collate .*", "", declared_type.lower())
        sizes = re.search(r"\((.*)\)", declared_type)
        self._sizes = [int(size) for size in re.findall(r"-?\d+", sizes[1])] if sizes else []
        self._type = _SYNONYMS.get(name, name)
        if name == "float" and self._sizes and self._sizes[0] <= _SINGLE_PRECISION_BITS:
            self._type = "real"
        if self._type not in _READERS or (self._sizes and self._type.startswith(("time", "interval"))):
            raise UnsupportedError(f"migrator_fields cannot spell the type {declared_type}")

    def spell(self, value: Any) -> Plaintext:
        """Return what migrator would read, had the value been stored in such a column."""
        if self._type == "bytea" and isinstance(value, bytes | bytearray | memoryview):
            return Plaintext("blob", bytes(value))
        try:
            text = self._text(_READERS[self._type](value) if isinstance(value, str) else value)
        except UnfitValueError:
            raise
        except (ValueError, TypeError, ArithmeticError):
            raise UnfitValueError(f"the value is not of the type {self._type}") from None
        return Plaintext.of_text(text, _ENVELOPE_TYPES.get(self._type, "text"))

    def spellings(self, value: Any) -> list[Plaintext]:
        """Return Postgres's spelling, then those that an old build leaves in a column that has become text."""
        try:
            plaintext = self.spell(value)
        except UnfitValueError:
            return []
        text = plaintext.text
        others = []
        if self._type == "boolean":
            others = ["true" if text == "t" else "false"]
        if plaintext.type == "real":
            # A driver that writes values into the SQL makes a float a numeric, which keeps the `.0`.
            others = [postgres_text.of_numeric(Decimal(repr(float(value))))]
        if self._type == "inet":
            others = [text + ("/128" if ":" in text else "/32")]
        if self._type == "numeric" and text != "NaN":
            if Decimal(text) != Decimal(str(value)):
                return []
            while "." in text and text.endswith("0"):
                text = text[:-1].removesuffix(".")
                others.append(text)
        return [plaintext, *(Plaintext.of_text(other) for other in others if other != plaintext.text)]

    def parameter(self, plaintext: Plaintext) -> str:
        """Return the text that the column's old type takes back."""
        return f"\\x{plaintext.data.hex()}" if plaintext.type == "blob" else plaintext.text

    def read(self, parameter: Any) -> Any:
        """Parse text. Anything else comes from a column that still has its type."""
        if not isinstance(parameter, str):
            return parameter
        value = _READERS[self._type](parameter)
        return self._rounded(value) if self._type == "numeric" else value

    def _text(self, value: Any) -> str:  # noqa: C901, PLR0911
        match self._type, value:
            case "text" | "varchar" | "char" | "citext" | "inet", str() | int():
                return self._string(value if isinstance(value, str) else str(value))
            case "smallint" | "integer" | "bigint", int():
                limit = 2 ** (_INTEGER_BITS[self._type] - 1)
                if not -limit <= value < limit:
                    raise UnfitValueError(f"the value is out of range for {self._type}")
                return str(int(value))
            case "real" | "double precision", int() | float() | Decimal():
                return postgres_text.of_float(float(value), is_single=self._type == "real")
            case "numeric", int() | float() | Decimal():
                return self._numeric(Decimal(str(value)))
            case "boolean", 0 | 1:
                return "t" if value else "f"
            case "date", dt.date():
                return dt.date.isoformat(value)
            case "timestamp" | "timestamptz", dt.datetime():
                return postgres_text.of_timestamp(value, has_zone=self._type == "timestamptz")
            case "time", dt.time():
                return postgres_text.of_time(value)
            case "interval", dt.timedelta():
                return postgres_text.of_interval(value)
            case ("uuid", uuid.UUID()) | ("json", str()):
                return str(value)
            case "jsonb", str():
                return postgres_text.of_jsonb(value)
        raise TypeError

    def _string(self, text: str) -> str:
        if "\0" in text:
            raise UnfitValueError("Postgres's text cannot hold NUL")
        if not self._sizes:
            return text
        length = self._sizes[0]
        if text[length:].strip(" "):
            raise UnfitValueError(f"the value is too long for {self._type}({length})")
        return text[:length].ljust(length) if self._type == "char" else text[:length]

    def _numeric(self, number: Decimal) -> str:
        number = self._rounded(number)
        if self._sizes and not number.is_nan() and number.copy_abs() >= 10 ** (self._sizes[0] - self._scale):
            raise UnfitValueError("the value has too many digits for its numeric type")
        return postgres_text.of_numeric(number)

    def _rounded(self, number: Decimal) -> Decimal:
        return number.quantize(Decimal(1).scaleb(-self._scale), context=_EXACT) if self._sizes else number

    @property
    def _scale(self) -> int:
        return self._sizes[1] if len(self._sizes) > 1 else 0
