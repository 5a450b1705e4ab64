"""Values frozen from libraries that Debian and PyPI lack. The README says how they were made."""

import json
from pathlib import Path
from typing import Any

import pytest

from harness import HERE, Database, Row

Vector = dict[str, Any]


def vectors(name: str) -> pytest.MarkDecorator:
    cases = json.loads((HERE / "vectors" / f"{name}.json").read_text())
    return pytest.mark.parametrize("vector", cases.values(), ids=list(cases))


def with_plaintext(vector: Vector, tmp_path: Path) -> tuple[Database, list[Row]]:
    database = Database(vector["engine"], tmp_path)
    database.keys |= vector.get("keys", {})
    database.table = vector.get("table", "people")
    if "." in database.table:
        database.query(f"CREATE SCHEMA {database.table.split('.')[0]}")
    database.create(vector["types"])
    database.insert(
        [
            {name: bytes.fromhex(value["hex"]) if isinstance(value, dict) else value for name, value in row.items()}
            for row in vector["plain"]
        ]
    )
    database.write_policy(vector["fields"])
    return database, database.spellings(vector["fields"])


@vectors("rails")
def test_rails(vector: Vector, tmp_path: Path) -> None:
    database, spellings = with_plaintext(vector, tmp_path)
    database.run()
    if all(field["deterministic"] for field in vector["fields"].values()):
        assert database.rows(vector["fields"]) == vector["stored"]
    database.insert(vector["stored"], first=100)
    database.assert_rolls_back(spellings * 2)


@vectors("rails-settings")
def test_other_rails_settings_block(vector: Vector, tmp_path: Path) -> None:
    database = Database("sqlite", tmp_path)
    database.create({"secret": "text"})
    database.write_policy({"secret": vector["field"]})
    assert vector["advice"] in database.migrator("plan", "--sample", "people.secret", stdin=vector["stored"], expect=3)
    database.insert([{"secret": vector["stored"]}])
    assert vector["advice"] in database.migrator("plan", expect=3)


@vectors("lockbox")
def test_lockbox(vector: Vector, tmp_path: Path) -> None:
    database, spellings = with_plaintext(vector, tmp_path)
    database.run()
    database.migrator("finalize", "--yes", "--no-scrub")
    database.insert(vector["stored"], first=100)
    database.assert_rolls_back(spellings * 2)


@vectors("prisma")
def test_prisma(vector: Vector, tmp_path: Path) -> None:
    database, spellings = with_plaintext(vector, tmp_path)
    database.run()
    for ours, theirs in zip(database.rows(["email", "emailHash"]), vector["stored"], strict=True):
        assert ours["emailHash"] == theirs["emailHash"]
        # The library picks its key by this fingerprint, which a missing `=` changes.
        assert ours["email"].split(".")[2] == theirs["email"].split(".")[2]
    database.insert(vector["stored"], first=100)
    database.assert_rolls_back(spellings * 2)
