"""The policy reader, held to what the binary makes of the same file."""

import json
import re
from pathlib import Path

import pytest
from cryptography.fernet import Fernet

from harness import KEY, PACKAGE, Database
from migrator_fields import Policy, PolicyError, rules

SHAPES = """\
---
version: 1
pad: 16
empty: keep
encrypt: high
format: envelope
tables:
  main.people:
    context: persons
    version_column: none
    fields:
      - no
      - 2024: &searched {lookup: {normalize: [trim, casefold]}, pad: false}
      - null: &unbound {bind: none, pad: 8, empty: encrypt}
      - merged: {<<: [*unbound, *searched], context: elsewhere.first}
      - undone: {<<: *searched, lookup: off}
      - city: {sensitivity: medium}
  notes:
    fields:
      body:
      phone: {lookup: {normalize: digits}, into: phone_sealed}
---
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_every_shape_is_read_as_the_binary_reads_it(tmp_path: Path, encoding: str, newline: str) -> None:
    database = Database("sqlite", tmp_path)
    database.query('CREATE TABLE people (id integer PRIMARY KEY, "no", "2024", "null", merged, undone, city)')
    database.query("CREATE TABLE notes (id integer PRIMARY KEY, body, phone)")
    for value in (" ΟΔΥΣΣΕΥΣ İ É 12\t", ""):
        database.query("INSERT INTO people VALUES (NULL, ?1, ?1, ?1, ?1, ?1, 'x')", value)
        database.query("INSERT INTO notes VALUES (NULL, ?1, ?1)", value)
    database.policy_path.write_text(SHAPES, encoding, newline=newline)
    database.migrator("run", "--no-scrub", "--database", database.url)

    policy = database.policy(plaintext="refuse")
    for name in [f"people.{each}" for each in ("no", "2024", "null", "merged", "undone")] + [
        "notes.body",
        "notes.phone",
    ]:
        field = policy.field(name)
        columns = f'"{field.rules.twin or field.rules.column}", ' + (
            f'"{field.index_column}"' * bool(field.index_column) or "NULL"
        )
        rows = database.query(f"SELECT {columns} FROM {field.rules.table} ORDER BY id")
        for value, (stored, index) in zip((" ΟΔΥΣΣΕΥΣ İ É 12\t", ""), rows, strict=True):
            ours = field.store(value)
            assert (field.open(stored), len(stored), index) == (value, len(ours.value), ours.index), name
    assert policy.field("people.no").rules.version_column is None
    with pytest.raises(PolicyError, match="leaves as plaintext"):
        policy.field("people.city")


def test_a_renamed_field_keeps_its_first_context(database: Database) -> None:
    database.query("CREATE TABLE users (id integer PRIMARY KEY, mail text)")
    database.query("INSERT INTO users VALUES (1, 'ada')")
    database.write_policy({"users": {"fields": {"mail": {"lookup": {}}}}})
    database.run()
    database.query("ALTER TABLE users RENAME TO people")
    database.query("ALTER TABLE people RENAME mail TO email")
    database.query("ALTER TABLE people RENAME mail_bidx TO email_bidx")
    database.write_policy(
        {"people": {"renamed_from": "users", "fields": {"email": {"lookup": {}, "renamed_from": "mail"}}}}
    )
    field = database.policy().field("people.email")
    database.query(
        "INSERT INTO people (id, email, email_bidx, encryption_version) VALUES (2, ?, ?, 1)",
        field.seal("bob"),
        field.index("bob"),
    )
    database.migrator("verify")
    assert [field.open(each) for each in database.column("SELECT email FROM people ORDER BY id")] == ["ada", "bob"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tables: {t: {fields: {a: {format: lockbox}}}}", "format: lockbox"),
        ("format: prisma\ntables: {t: {fields: [a]}}", "format: prisma"),
        ("tables: {t: {fields: {a: {paths: [$.b]}}}}", "`paths`"),
        ("tables: {t: {fields: {a: {format: fernet, key_from: OLD}}}}", "format: fernet"),
        ("tables: {t: {fields: {a: {key_from: OLD}}}}", "has `key_from`"),
        ("keychain: {service: s}\npreferences: {p: {secrets: {path: $.a, account: a}}}", "does not list t.a"),
        ("tables: {t: {key_per: owner, fields: [a]}}", "`key_per`"),
        ("tables: {t: {record: {into: r}, fields: [a]}}", "`record`"),
        ("key_per_tier: true\ntables: {t: {fields: [a]}}", "`key_per_tier`"),
        ("tables: {t: {fields: {a: {renamed_from: a_ciphertext}}}}", "give it the `context`"),
        ("tables: {t: {fields: {a: {padd: 3}}}}", "migrator.yaml:2:33: unknown key `padd`"),
        ("tables: {t: {fields: {a: {pad: 1}}}}", "`pad` must be"),
        ("tables: {t: {fields: {a: {into: null}}}}", "takes a name"),
        ("tables: {t: {fields: {a: {bind: row, bind: none}}}}", "repeated"),
        ("tables: {t: {fields: [a, a]}}", "twice"),
        ("tables: {t: {fields: [!x a]}}", "no YAML tags"),
        ("tables: &t {t: *t}", "no anchor"),
        ("tables: {}\n---\ntables: {}", "second YAML document"),
        ("tables: {x.t: {fields: [a]}, y.t: {fields: [a]}}", "name its schema"),
        ("tables: {t: {fields: [b]}}", "does not list t.a"),
        ("database: 'postgres://u:secret@h", "not valid YAML"),
    ],
)
def test_what_cannot_be_followed_is_refused(tmp_path: Path, text: str, message: str) -> None:
    (tmp_path / "migrator.yaml").write_text(f"version: 1\n{text}")
    with pytest.raises(PolicyError, match=re.escape(message)) as refusal:
        Policy.load(tmp_path / "migrator.yaml", key=KEY).field("t.a")
    assert "secret" not in str(refusal.value)


def test_the_example_policies_load() -> None:
    paths = list((PACKAGE / "../../policies").glob("**/*.yaml"))
    assert paths
    for path in paths:
        with pytest.raises(PolicyError, match="does not list"):
            Policy.load(path).field("no.such")


def test_the_keys_are_those_of_the_schema() -> None:
    schema = json.loads((PACKAGE / "../../policies/schema.json").read_text())
    assert schema["properties"].keys() == rules._POLICY_KEYS  # noqa: SLF001
    assert schema["definitions"]["table"]["properties"].keys() == rules._TABLE_KEYS  # noqa: SLF001
    assert schema["definitions"]["field"]["properties"].keys() == rules._FIELD_KEYS  # noqa: SLF001


def test_a_field_is_refused_while_it_has_from(database: Database, monkeypatch: pytest.MonkeyPatch) -> None:
    old_key = Fernet.generate_key()
    monkeypatch.setenv("OLD_KEY", old_key.decode())
    database.query("CREATE TABLE t (id integer PRIMARY KEY, a text, b text)")
    database.query("INSERT INTO t VALUES (1, ?, 'bob')", Fernet(old_key).encrypt(b"ada").decode())
    database.write_policy({"t": {"fields": {"a": {"from": {"format": "fernet", "key_from": "OLD_KEY"}}, "b": {}}}})
    with pytest.raises(PolicyError, match="has `from`"):
        database.policy().field("t.a")
    database.run()
    assert database.policy().field("t.b").open(*database.column("SELECT b FROM t")) == "bob"
    database.write_policy({"t": {"fields": ["a", "b"]}})
    database.run()
    assert database.policy().field("t.a").open(*database.column("SELECT a FROM t")) == "ada"


@pytest.mark.parametrize(
    ("database", "location"),
    [
        ("postgres", "dbname={name} host={host} user=postgres"),
        ("postgres", " user = postgres host={host} dbname={name}"),
        ("postgres", "postgres+psycopg://postgres@/{name}?host={host}"),
        ("sqlite", "hosts=app.sqlite"),
    ],
    indirect=["database"],
)
def test_the_engine_is_the_one_that_the_binary_opens(database: Database, location: str) -> None:
    written = location.format(**vars(database))
    if database.engine == "sqlite":
        database.url = str(database.folder / written)
    database.query("CREATE TABLE t (id integer PRIMARY KEY, a double precision)")
    database.query("INSERT INTO t VALUES (1, 100.0)")
    database.policy_path.write_text(
        f"version: 1\ndatabase: '{written}'\ntables: {{t: {{fields: [a: {{lookup: true, pad: true}}]}}}}"
    )
    database.run()
    assert database.column("SELECT a_bidx FROM t") == [database.policy().field("t.a").index(100.0)]
