"""How Postgres prints values under the settings that migrator pins: ISO dates, UTC, and the shortest exact floats."""

import datetime as dt
import json
import math
import re
import struct
from decimal import Decimal
from fractions import Fraction

from migrator_fields.errors import UnfitValueError

_SMALLEST_PLAIN_EXPONENT = -4
_INTERVAL = re.compile(
    r"(?:([+-]?\d+) years? ?)?(?:([+-]?\d+) mons? ?)?(?:([+-]?\d+) days? ?)?(?:([+-]?)(\d+):(\d+):([\d.]+))?"
)


def of_float(value: float, *, is_single: bool) -> str:
    """Print a `real` or a `double precision`."""
    if not math.isfinite(value):
        return str(Decimal(value))
    if value == 0:
        return f"{value:.0f}"
    number = _shortest(abs(value), is_single=is_single).copy_sign(Decimal(value))
    exponent = number.adjusted()
    if _SMALLEST_PLAIN_EXPONENT <= exponent < (6 if is_single else 15):
        return f"{number:f}"
    return f"{number:e}".split("e")[0] + f"e{exponent:+03}"


def _shortest(value: float, *, is_single: bool) -> Decimal:
    """Unlike `repr`, Postgres never chooses a decimal that lies just halfway to the next float."""
    as_float, as_bits = ("<f", "<I") if is_single else ("<d", "<Q")
    (bits,) = struct.unpack(as_bits, struct.pack(as_float, value))
    if bits == 0:
        raise UnfitValueError("the value is out of range for real")
    below, exact, above = (struct.unpack(as_float, struct.pack(as_bits, bits + step))[0] for step in (-1, 0, 1))
    low = (Fraction(below) + Fraction(exact)) / 2
    high = (Fraction(above) + Fraction(exact)) / 2 if math.isfinite(above) else 2 * Fraction(exact) - low
    candidates = (Decimal(f"{exact:.{digits}e}") for digits in range(17))
    return next(candidate for candidate in candidates if low < Fraction(candidate) < high)


def of_numeric(number: Decimal) -> str:
    """Print a `numeric`, which has no exponent and no negative zero."""
    return f"{number.copy_abs() if number.is_zero() else number:f}"


def of_time(value: dt.time) -> str:
    """Print a `time`."""
    return f"{value:%H:%M:%S}" + f".{value.microsecond:06}".rstrip("0").rstrip(".")


def of_timestamp(value: dt.datetime, *, has_zone: bool) -> str:
    """Print a `timestamp` or a `timestamptz`."""
    if has_zone != (value.utcoffset() is not None):
        raise UnfitValueError("the time needs a zone if its column has one, and none otherwise")
    if has_zone:
        value = value.astimezone(dt.UTC)
    return f"{value.date().isoformat()} {of_time(value.time())}{'+00' if has_zone else ''}"


def of_interval(value: dt.timedelta) -> str:
    """Print an `interval` that was given as days and seconds."""
    clock = of_time((dt.datetime.min + dt.timedelta(0, value.seconds, value.microseconds)).time())  # noqa: DTZ901
    if not value.days:
        return clock
    days = "1 day" if value.days == 1 else f"{value.days} days"
    if not value.seconds and not value.microseconds:
        return days
    return f"{days} {'+' if value.days < 0 else ''}{clock}"


def of_jsonb(text: str) -> str:
    """Print JSON text as `jsonb` does: shorter names first, and numbers in full."""
    return _jsonb(json.loads(text, parse_float=Decimal, parse_int=Decimal))


def _jsonb(value: object) -> str:
    if isinstance(value, dict):
        names = sorted(value, key=lambda name: (len(name.encode()), name.encode()))
        return "{" + ", ".join(f"{_jsonb(name)}: {_jsonb(value[name])}" for name in names) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_jsonb, value)) + "]"
    if isinstance(value, Decimal):
        return of_numeric(value)
    if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
        raise UnfitValueError("jsonb cannot hold NUL or a lone surrogate")
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def read_boolean(text: str) -> bool:
    """Read a `boolean`, as it is printed or as it is cast to text."""
    if text not in ("t", "true", "f", "false"):
        raise ValueError("not a boolean")
    return text.startswith("t")


def read_interval(text: str) -> dt.timedelta:
    """Read an `interval`, with years and months as long as psycopg takes them to be."""
    found = _INTERVAL.fullmatch(text)
    if not found or not text:
        raise ValueError("not an interval")
    years, months, days, sign, hours, minutes, seconds = found.groups("0")
    clock = dt.timedelta(hours=int(hours), minutes=int(minutes), seconds=float(seconds))
    return dt.timedelta(int(years) * 365 + int(months) * 30 + int(days)) + (-clock if sign == "-" else clock)
