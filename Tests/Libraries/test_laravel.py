"""Debian's PHP has no Postgres driver here, so Python carries the values to and from the encrypter."""

import json

import pytest

from harness import HERE, TEXTS, Database, Row, rows_of

# Each column's type, and its values as the strings that PHP would make of them.
COLUMNS = {
    "secret": ("varchar(1000)", [*TEXTS, ""]),
    "count": ("bigint", ["12345678", "0", "-1"]),
    "ratio": ("double precision", ["1.5", "-0.25"]),
    "amount": ("numeric(8,2)", ["12.25", "-0.01"]),
    "flag": ("boolean", ["1", "0"]),
    "day": ("date", ["2024-02-29"]),
    "moment": ("timestamp(0)", ["2024-01-02 03:04:05"]),
    "options": ("json", ['{"b":1,"a":["\\u00e9"]}', "[]"]),
}
ciphers = pytest.mark.parametrize("cipher", ["aes-256-cbc", "aes-256-gcm"])


def php(database: Database, method: str, rows: list[Row], cipher: str = "aes-256-cbc") -> list[Row]:
    return json.loads(database.command("php", HERE / "apps/laravel.php", cipher, method, stdin=json.dumps(rows)))


@ciphers
def test_every_type_in_both_directions(database: Database, cipher: str) -> None:
    database.create({name: column[0] for name, column in COLUMNS.items()})
    rows = rows_of({name: column[1] for name, column in COLUMNS.items()})
    database.insert(rows)
    spellings = database.spellings(COLUMNS)
    database.write_policy({name: {"format": "laravel", "cipher": cipher} for name in COLUMNS})

    database.run()
    assert php(database, "decryptString", database.rows(COLUMNS), cipher) == rows
    database.insert(php(database, "encryptString", rows, cipher), first=100)
    database.assert_rolls_back(spellings * 2)


@ciphers
def test_converts_what_it_wrote(database: Database, cipher: str) -> None:
    database.create({"secret": "text"})
    rows = rows_of({"secret": TEXTS})
    database.insert(php(database, "encryptString", rows, cipher))
    database.assert_converts({"format": "laravel", "cipher": cipher}, [*TEXTS, None])
    assert php(database, "decryptString", database.rows(["secret"]), cipher) == rows


def test_moves_to_a_new_key_among_plaintext_rows(database: Database) -> None:
    database.create({"secret": "text"})
    rows = rows_of({"secret": TEXTS})
    database.insert(php(database, "encryptString", rows) + rows)
    database.keys |= {"OLD_KEY": database.keys["APP_KEY"], "APP_KEY": "base64:" + database.keys["MIGRATOR_KEY"]}
    database.write_policy({"secret": {"format": "laravel", "from": {"format": "laravel", "key_from": "OLD_KEY"}}})
    database.run()
    assert php(database, "decryptString", database.rows(["secret"])) == rows * 2


@pytest.mark.parametrize(
    ("method", "cipher", "advice"),
    [("encrypt", "aes-256-cbc", "Crypt::encrypt"), ("encryptString", "aes-256-gcm", "cipher: aes-256-gcm")],
)
def test_other_settings_block(database: Database, method: str, cipher: str, advice: str) -> None:
    database.create({"secret": "text"})
    database.insert(php(database, method, [{"secret": "ada"}], cipher))
    database.write_policy({"secret": {"format": "laravel"}})
    assert advice in database.migrator("plan", expect=3)


def test_the_example_computes_the_blind_index(database: Database) -> None:
    database.create({"secret": "text"})
    database.insert(rows_of({"secret": ["Zoë@example.com"]}))
    database.write_policy({"secret": {"format": "laravel", "lookup": {}}})
    assert f"blind_index('{database.table}.secret', $secret)" in database.model_lines()[1]
    database.run()
    database.keys["MIGRATOR_LOOKUP_KEY"] = database.migrator("keys", "export", "--lookup")
    script = f"require $argv[1]; echo blind_index('{database.table}.secret', 'Zoë@example.com');"
    index = database.command("php", "-r", script, HERE / "../../examples/blind-index.php")
    assert database.rows(["secret_bidx"])[0] == {"secret_bidx": index}
