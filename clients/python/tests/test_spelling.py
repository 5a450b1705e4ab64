"""Each type is spelled as the binary reads it from each engine, in both directions."""

import json
import random
import struct
import uuid
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any

import pytest

from harness import Database
from migrator_fields import UnfitValueError
from migrator_fields.columns import column_for

RANDOM = random.Random(1)
FLOATS = [0.0, -0.0, 100.0, 0.1, 1e-4, 1e-5, 1e14, 1e15, 2.0**53, 2.0**53 + 2, 9.5e15, 1e16, 2.0**54, 1e23, 5e-324]
FLOATS += [float("inf"), -float("inf"), *(RANDOM.uniform(-1, 1) * 10.0 ** RANDOM.randint(-20, 25) for _ in range(60))]
SINGLES = [struct.unpack("f", struct.pack("f", each))[0] for each in FLOATS if each != 5e-324]
DOCUMENTS = [
    json.dumps(each) for each in ({"bb": 1e100, "é": [1.0, -1e-7, None], "c": "\x01\n\x7f/😀"}, "s", -0.0, [7])
]
DECIMALS = [Decimal(each) for each in ("12.5", "12.00", "-0.001", "1E+3", "0.125", "99999999.99")]
COLUMNS: dict[str, dict[str, list[Any]]] = {
    "postgres": {
        "varchar(9)": ["", "é😀", "123456789  "],
        "char(3)": ["a"],
        "smallint": [-32768, 0],
        "bigint": [2**63 - 1],
        "double precision": [*FLOATS, float("nan")],
        "real": [*SINGLES, 123456.0, 1234567.0],
        "numeric(10, 2)": DECIMALS,
        "numeric": DECIMALS,
        "boolean": [True, False],
        "date": [date(1, 2, 3), date(1990, 12, 31)],
        "timestamp": [datetime(2020, 1, 2), datetime(2020, 1, 2, 3, 4, 10, 500)],
        "timestamp with time zone": [datetime(2020, 1, 2, 0, 0, 0, 120000, timezone(timedelta(hours=5.5)))],
        "time": [time(0), time(1, 2, 30, 100000)],
        "interval": [timedelta(0), timedelta(1), timedelta(-1), timedelta(2, 3.5), timedelta(seconds=-1)],
        "uuid": [uuid.UUID(int=2**127 + 171)],
        "inet": ["10.0.0.1", "2001:db8::1"],
        "bytea": [b"", b"\0\xff"],
        "json": DOCUMENTS,
        "jsonb": DOCUMENTS,
    },
    "sqlite": {
        "text": ["", "é\0", "12", 12],
        "integer": [-(2**63), "7", 7.0, True],
        "real": [*FLOATS, 7],
        "decimal": [str(each) for each in DECIMALS],
        "date": ["1990-01-02"],
        "blob": [b"", b"\0\xff", "12", 1.0],
    },
}


def test_every_type_agrees_with_the_binary(database: Database) -> None:
    columns = {f"c{number}": item for number, item in enumerate(COLUMNS[database.engine].items())}
    vendor = "sqlite" if database.engine == "sqlite" else "postgresql"
    database.query(f"CREATE TABLE t (id integer PRIMARY KEY, {', '.join(f'{n} {c[0]}' for n, c in columns.items())})")
    count = max(len(values) for _, values in columns.values())
    rows = [[row, *(values[row % len(values)] for _, values in columns.values())] for row in range(count)]
    marks = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * count)
    database.query(f"INSERT INTO t VALUES {marks}", *(value for row in rows for value in row))
    quote = "quote" if database.engine == "sqlite" else "concat"
    printed = f"SELECT {', '.join(f'{quote}({name})' for name in columns)} FROM t ORDER BY id"
    original = database.query(printed)
    bindings = [{"bind": bind, "pad": pad} for bind in ("column", "row", "none") for pad in (False, True)]
    database.write_policy({"t": {"fields": {n: {"lookup": {}, **bindings[at % 6]} for at, n in enumerate(columns)}}})
    database.run()

    policy = database.policy()
    stored = database.query(f"SELECT {', '.join(f'{name}, {name}_bidx' for name in columns)} FROM t ORDER BY id")
    ours: list[Any] = []
    for (row, *values), theirs in zip(rows, stored, strict=True):
        ours.append(count + row)
        for at, (name, (declared_type, _)) in enumerate(columns.items()):
            field, column = policy.field(f"t.{name}"), column_for(vendor, declared_type)
            keys = (row, count + row) if field.rules.bind == "row" else (None, None)
            plaintext = column.spell(values[at])
            found = field.unseal(theirs[2 * at], row=keys[0])
            assert found
            assert (found.type, found.data) == (plaintext.type, plaintext.data), declared_type
            assert theirs[2 * at + 1] == field.index(plaintext)
            assert column.spell(column.read(column.parameter(found))) == plaintext
            ours += [field.seal(plaintext, row=keys[1]), field.index(plaintext)]

    marks = ", ".join([f"({', '.join('?' * (2 * len(columns) + 1))}, 1)"] * count)
    names = ", ".join(f"{name}, {name}_bidx" for name in columns)
    database.query(f"INSERT INTO t (id, {names}, encryption_version) VALUES {marks}", *ours)
    database.migrator("verify")
    database.migrator("rollback")
    assert database.query(printed) == original * 2


def test_a_bare_value_is_spelled_for_the_policys_engine(database: Database) -> None:
    values = {"boolean": True, "float8": 100.0, "numeric": Decimal("1.50"), "uuid": uuid.UUID(int=171), "bytea": b"\1"}
    values |= {"timestamptz": datetime(2020, 1, 2, tzinfo=UTC), "jsonb": {"bb": 1, "c": "é"}}
    if database.engine == "sqlite":
        values = {"boolean": True, "real": 100.0, "blob": b"\1", "integer": 7}
    database.query(f"CREATE TABLE t (id integer PRIMARY KEY, {', '.join(f'a_{kind} {kind}' for kind in values)})")
    parameters = [json.dumps(value) if isinstance(value, dict) else value for value in values.values()]
    database.query(f"INSERT INTO t VALUES (1, {', '.join('?' * len(values))})", *parameters)
    database.write_policy({"t": {"fields": {f"a_{kind}": {"lookup": {}, "pad": True} for kind in values}}})
    database.run()
    for kind, value in values.items():
        assert database.column(f"SELECT a_{kind}_bidx FROM t") == [database.policy().field(f"t.a_{kind}").index(value)]


@pytest.mark.parametrize(
    ("declared_type", "value"),
    [
        ("varchar(3)", "long"),
        ("text", "a\0"),
        ("integer", 2**31),
        ("numeric(4, 2)", Decimal("99.999")),
        ("date", "yesterday"),
        ("timestamptz", datetime(2020, 1, 2)),
        ("jsonb", "NaN"),
    ],
)
def test_what_a_rollback_could_not_store_is_refused(declared_type: str, value: object) -> None:
    with pytest.raises(UnfitValueError):
        column_for("postgresql", declared_type).spell(value)
