import json
from typing import Any

import pytest

from harness import HERE, TEXTS, Database, Row, rows_of

# By Lockbox's type: the column as Rails declares it in SQLite and in Postgres, and its values.
COLUMNS = {
    "string": ("varchar", "varchar", TEXTS),
    "integer": ("bigint", "bigint", [12345678, 0, -1, 2**63 - 1, -(2**63)]),
    "float": ("float", "float", [1.5, 100.0, 0.1, 1e15, 1234567890123456.0, 1e16, -1e-5]),
    "boolean": ("boolean", "boolean", [True, False]),
    "date": ("date", "date", ["2024-02-29", "1901-01-01"]),
    "datetime": ("datetime(6)", "timestamp(6)", ["2024-01-02 03:04:05", "2024-01-02 03:04:05.120000"]),
    "json": ("json", "json", [{"b": 1, "a": [1.5, "é", None]}, []]),
    "binary": ("blob", "bytea", [{"hex": "ff0061"}, {"hex": "80"}]),
}


def app(database: Database, names: list[str], model: list[str], rows: list[Row], first: int = 1) -> list[Row]:
    request = {"connection": database.connection, "table": database.table, "names": names, "model": model}
    stdin = json.dumps(request | {"rows": rows, "first": first})
    return json.loads(database.command("ruby", HERE / "apps/active_record.rb", stdin=stdin))


def switched(database: Database, names: list[str]) -> list[str]:
    """Give the plan's lines as they are once the application has left the plaintext columns."""
    lines = [line.removesuffix(", migrating: true") for line in database.model_lines()]
    return [f"self.ignored_columns = {json.dumps(names)}", *lines]


@pytest.mark.parametrize("options", [{}, {"pad": True}], ids=["unpadded", "padded"])
def test_every_type_in_both_directions(database: Database, options: dict[str, Any]) -> None:
    names = [f"a_{kind}" for kind in COLUMNS]
    database.create({f"a_{kind}": column[database.engine == "postgres"] for kind, column in COLUMNS.items()})
    rows = rows_of({f"a_{kind}": column[2] for kind, column in COLUMNS.items()})
    before = app(database, names, [], rows)
    spellings = database.spellings(names)
    database.write_policy({f"a_{kind}": {"format": "lockbox", "type": kind} | options for kind in COLUMNS})
    model = switched(database, names)

    database.run()
    database.migrator("finalize", "--yes", "--no-scrub")
    assert app(database, names, model, rows, first=100) == before * 2
    database.assert_rolls_back(spellings * 2)


@pytest.mark.parametrize("options", [{}, {"pad": True}], ids=["unpadded", "padded"])
def test_the_empty_string_in_both_directions(database: Database, options: dict[str, Any]) -> None:
    """Lockbox leaves it as it is, unless it pads."""
    database.create({"secret": "text"})
    database.insert([{"secret": ""}])
    spellings = database.spellings(["secret"])
    database.write_policy({"secret": {"format": "lockbox"} | options})
    model = switched(database, ["secret"])

    database.run()
    database.migrator("finalize", "--yes", "--no-scrub")
    assert app(database, ["secret"], model, [{"secret": ""}], first=2) == [{"secret": 'String ""'}] * 2
    database.assert_rolls_back(spellings * 2)


def test_a_model_that_writes_both_columns_passes_verify(database: Database) -> None:
    database.create({"secret": "text"})
    database.insert([{"secret": "before"}])
    database.write_policy({"secret": {"format": "lockbox"}})
    model = database.model_lines()
    database.migrator("prepare")
    app(database, ["secret"], model, [{"secret": "during"}], first=2)
    database.run()
    assert app(database, ["migrated_secret"], model, []) == [
        {"migrated_secret": 'String "before"'},
        {"migrated_secret": 'String "during"'},
    ]
    database.migrator("verify")


def test_converts_what_it_wrote(database: Database) -> None:
    database.create({"secret_ciphertext": "text"})
    model = ["has_encrypted :secret"]
    before = app(database, ["secret"], model, rows_of({"secret": TEXTS}))
    database.assert_converts({"format": "lockbox"}, [*TEXTS, None], stored="secret_ciphertext")
    assert app(database, ["secret"], model, []) == before
