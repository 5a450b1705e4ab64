from base64 import b64decode, b64encode
from typing import Any

from tink import aead, json_proto_keyset_format, secret_key_access

from harness import TEXTS, Database, Row, rows_of

NEW_KEY = "ICEiIyQlJicoKSorLC0uLzAxMjM0NTY3ODk6Ozw9Pj8="
aead.register()


class App:
    def __init__(self, database: Database, *flags: str) -> None:
        keyset = database.migrator("keys", "export", "--tink", *flags)
        self.cipher = json_proto_keyset_format.parse(keyset, secret_key_access.TOKEN).primitive(aead.Aead)

    def open(self, rows: list[Row]) -> list[Row]:
        return each(rows, lambda stored, context: self.cipher.decrypt(b64decode(stored), context))

    def seal(self, rows: list[Row]) -> list[Row]:
        return each(rows, lambda value, context: b64encode(self.cipher.encrypt(value, context)).decode())


def each(rows: list[Row], change: Any) -> list[Row]:
    return [
        {name: None if value is None else change(value, f"people.{name}".encode()) for name, value in row.items()}
        for row in rows
    ]


def encoded(rows: list[Row]) -> list[Row]:
    return each(rows, lambda value, _: value if isinstance(value, bytes) else value.encode())


def with_texts(database: Database) -> list[Row]:
    database.create({"secret": "text"})
    rows = rows_of({"secret": TEXTS})
    database.insert(rows)
    database.write_policy({"secret": {"format": "tink"}})
    database.run()
    return encoded(rows)


def test_every_type_in_both_directions(database: Database) -> None:
    is_postgres = database.engine == "postgres"
    columns = {
        "secret": ("text", [*TEXTS, ""]),
        "count": ("bigint", ["12345678", "0", "-1"]),
        "ratio": ("double precision", ["1.5", "-0.25"]),
        "amount": ("numeric(8,2)", ["12.25"]),
        "flag": ("boolean", ["t", "f"] if is_postgres else ["1", "0"]),
        "day": ("date", ["2024-02-29"]),
        "moment": ("timestamp", ["2024-01-02 03:04:05"]),
        "options": ("jsonb", ['{"a": [1, "é"]}']),
        "photo": ("bytea" if is_postgres else "blob", [b"\xff\x00a", b""]),
    }
    database.create({name: column[0] for name, column in columns.items()})
    rows = rows_of({name: column[1] for name, column in columns.items()})
    database.insert(rows)
    spellings = database.spellings(columns)
    database.write_policy({name: {"format": "tink"} for name in columns})

    database.run()
    app = App(database)
    assert app.open(database.rows(columns)) == encoded(rows)
    database.insert(app.seal(encoded(rows)), first=100)
    database.assert_rolls_back(spellings * 2)


def test_one_keyset_serves_throughout_a_rotation(database: Database) -> None:
    rows = with_texts(database)
    (database.folder / "new.key").touch(mode=0o600)
    (database.folder / "new.key").write_text(NEW_KEY)
    both = App(database, "--new-key-file", "new.key")
    rotate = ["rotate", "--new-key-file", "new.key", "--no-scrub"]

    database.migrator(*rotate, "--batch-size", "2", "--max-batches", "1", expect=4)
    database.insert(both.seal(rows), first=100)
    assert both.open(database.rows(["secret"])) == rows * 2
    database.migrator(*rotate)
    assert both.open(database.rows(["secret"])) == rows * 2

    database.keys["MIGRATOR_KEY"] = NEW_KEY
    assert App(database).open(database.rows(["secret"])) == rows * 2
    database.migrator("verify")


def test_a_change_of_format_converts_what_it_wrote(database: Database) -> None:
    rows = with_texts(database)
    app = App(database)
    database.insert(app.seal(rows), first=100)
    database.write_policy({"secret": {}})
    database.run()
    database.assert_sealed(["secret"], '{"v":1,')
    database.migrator("rollback")
    assert app.open(database.rows(["secret"])) == rows * 2


def test_converts_what_it_wrote(database: Database) -> None:
    rows = with_texts(database)
    app = App(database)
    database.migrator("rollback")
    database.query("DELETE FROM people")
    database.insert(app.seal(rows))
    database.assert_converts({"format": "tink"}, [*TEXTS, None])
    assert app.open(database.rows(["secret"])) == rows
