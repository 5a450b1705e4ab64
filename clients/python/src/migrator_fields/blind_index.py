"""The blind index, as docs/formats.md specifies it."""

import hashlib
import hmac
import re
from collections.abc import Callable, Iterable, Sequence

from .keys import derive

_LONGEST_NAME = 63


def _casefold(data: bytes) -> bytes:
    try:
        text = data.decode()
    except UnicodeError:
        return data.lower()
    folded = text.lower().replace("\N{GREEK SMALL LETTER FINAL SIGMA}", "\N{GREEK SMALL LETTER SIGMA}")
    return folded.replace("i\N{COMBINING DOT ABOVE}", "i").encode()


STEPS: dict[str, Callable[[bytes], bytes]] = {
    "lowercase": bytes.lower,
    "casefold": _casefold,
    "trim": bytes.strip,
    "digits": lambda data: re.sub(rb"[^0-9]", b"", data),
}


def index_key(lookup_key: bytes, context: str) -> bytes:
    """Return one field's key."""
    return derive(lookup_key, f"migrator lookup {context}")


def index(data: bytes, steps: Iterable[str], key: bytes) -> str:
    """Return the text that equal values share."""
    for step in steps:
        data = STEPS[step](data)
    return hmac.digest(key, data, "sha256").hex()


def database_index_name(table: str, fields: Sequence[str], columns: Sequence[str], *, unique: bool) -> str:
    """Return the name that `migrator prepare` gives to the index on `columns`, so that the two make one index."""
    terms = ['"' + column.replace('"', '""') + '"' for column in columns]
    digest = hashlib.sha256("\0".join([table, "", *terms]).encode()).hexdigest()
    suffix = f"_bidx_{'key' if unique else 'idx'}_{digest[:6]}"
    stem = "_".join([table, *fields]).encode()[: _LONGEST_NAME - len(suffix)]
    return stem.decode(errors="ignore") + suffix


def normalized_sql(value: str, steps: Iterable[str], vendor: str) -> str:
    """Return SQL that normalizes plaintext as nearly as the database can. SQLite knows only ASCII, and no `digits`."""
    is_postgres = vendor == "postgresql"
    sql = f"CAST({value} AS text)"
    for step in steps:
        if step == "trim":
            sql = f"{'btrim' if is_postgres else 'trim'}({sql}, ' \t\n\v\f\r')"
        elif step == "digits":
            sql = f"regexp_replace({sql}, '[^0-9]', '', 'g')" if is_postgres else sql
        elif step == "lowercase" and is_postgres:
            sql = f'lower({sql} COLLATE "C")'
        else:
            sql = f"lower({sql})"
    return sql
