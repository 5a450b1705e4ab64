"""Real databases, and the real binary that the variable MIGRATOR names. Each test has one table, `people`."""

import json
import os
import sqlite3
import subprocess
import uuid
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg

HERE = Path(__file__).parent
KEYS = {
    "MIGRATOR_KEY": "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=",
    "ACTIVE_RECORD_ENCRYPTION_PRIMARY_KEY": "primary",
    "ACTIVE_RECORD_ENCRYPTION_DETERMINISTIC_KEY": "deterministic",
    "ACTIVE_RECORD_ENCRYPTION_KEY_DERIVATION_SALT": "salt",
    "APP_KEY": "base64:QEFCQ0RFRkdISUpLTE1OT1BRUlNUVVZXWFlaW1xdXl8=",
    "FIELD_ENCRYPTION_KEY": "YGFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6e3x9fn8=",
    "LOCKBOX_MASTER_KEY": "ab" * 32,
    "SALT_KEY": "salt",
    "SECRET_KEY": "django-secret",
}
TEXTS = ["ada@example.com", "Zoë 🙂 \"quoted\" \\ 'a'\n", " ", "007", "long " * 200]
Row = dict[str, Any]


def rows_of(columns: dict[str, list[Any]]) -> list[Row]:
    """Lay each column's values out in rows. The last row is all NULL."""
    count = max(map(len, columns.values())) + 1
    return [{name: values[n] if n < len(values) else None for name, values in columns.items()} for n in range(count)]


class Database:
    """An empty database, and a folder for its policy."""

    def __init__(self, engine: str, folder: Path) -> None:
        self.engine = engine
        self.folder = folder
        self.keys = dict(KEYS)
        self.table = "people"
        if engine == "sqlite":
            self.url = str(folder / "app.sqlite")
            self.connection = {"database": self.url}
            return
        host, name = os.environ["MIGRATOR_TEST_PGHOST"], f"libraries_{uuid.uuid4().hex}"
        self.url = f"postgresql://postgres@/{name}?host={host}"
        self.connection = {"database": name, "host": host}
        with psycopg.connect(host=host, user="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")

    def query(self, sql: str, *values: Any) -> list[Any]:
        """Run one statement, with `?` for each value."""
        if self.engine == "sqlite":
            with closing(sqlite3.connect(self.url, isolation_level=None)) as lite:
                return lite.execute(sql, values).fetchall()
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql.replace("?", "%s"), values or None)
            return cursor.fetchall() if cursor.description else []

    def create(self, types: dict[str, str]) -> None:
        columns = ", ".join(f'"{name}" {declared}' for name, declared in types.items())
        self.query(f"CREATE TABLE {self.table} (id integer PRIMARY KEY, {columns})")

    def insert(self, rows: list[Row], first: int = 1) -> None:
        for key, row in enumerate(rows, first):
            names = ", ".join(f'"{name}"' for name in row)
            self.query(f"INSERT INTO {self.table} (id, {names}) VALUES (?{', ?' * len(row)})", key, *row.values())

    def rows(self, names: Iterable[str], cell: str = '"{0}"') -> list[Row]:
        names = list(names)
        found = self.query(f"SELECT {', '.join(map(cell.format, names))} FROM {self.table} ORDER BY id")
        return [dict(zip(names, row, strict=True)) for row in found]

    def spellings(self, names: Iterable[str]) -> list[Row]:
        """Give each value as the database spells it, with its type."""
        if self.engine == "sqlite":
            return self.rows(names, 'quote("{0}")')
        return self.rows(names, 'pg_typeof("{0}") || \' \' || "{0}"::text')

    def write_policy(self, fields: dict[str, Any]) -> None:
        policy = {"version": 1, "database": self.url, "tables": {self.table: {"fields": fields}}}
        (self.folder / "migrator.yaml").write_text(json.dumps(policy))

    def command(self, *arguments: str | Path, stdin: str = "", expect: int | tuple[int, ...] = 0) -> str:
        done = subprocess.run(
            arguments,
            cwd=self.folder,
            env=os.environ | self.keys,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        allowed = expect if isinstance(expect, tuple) else (expect,)
        assert done.returncode in allowed, f"{arguments[1:]} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    def migrator(self, *arguments: str, stdin: str = "", expect: int = 0) -> str:
        return self.command(os.environ["MIGRATOR"], *arguments, stdin=stdin, expect=expect)

    def model_lines(self) -> list[str]:
        (table,) = json.loads(self.migrator("plan", "--json"))["tables"]
        return [line for field in table["fields"] for line in field["model"]]

    def is_blocked(self) -> bool:
        return bool(json.loads(self.command(os.environ["MIGRATOR"], "plan", "--json", expect=(0, 3)))["blockers"])

    def run(self) -> None:
        """Encrypt. The scrub takes most of a run's time, and concerns no library."""
        self.migrator("run", "--no-scrub")

    def assert_sealed(self, names: Iterable[str], start: str) -> None:
        """Rule out plaintext, which some libraries would read all the same."""
        for row in self.rows(names):
            assert all(value is None or value.startswith(start) for value in row.values()), row

    def assert_rolls_back(self, expected: list[Row]) -> None:
        self.migrator("verify")
        self.migrator("rollback")
        assert self.spellings(expected[0]) == expected

    def assert_converts(self, source: dict[str, Any], texts: list[str | None], stored: str = "secret") -> None:
        """Convert a library's ciphertext to the envelope, read it, and convert it back."""
        self.write_policy({stored: {"from": source}})
        self.run()
        self.assert_sealed([stored], '{"v":1,')
        for row, text in zip(self.rows([stored]), texts, strict=True):
            if text is not None:
                assert self.migrator("decrypt", "--field", f"people.{stored}", stdin=row[stored]) in {text, text + "\n"}
        self.migrator("verify")
        self.migrator("rollback")
