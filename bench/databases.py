"""Fresh databases that hold the workload: three fields a row, of about 25, 11 and 200 bytes."""

import os
import random
import sqlite3
import string
import sys
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psycopg

FIELDS = ("email", "ssn", "notes")
BATCH = 100


# What each shape of table adds to its policy.
SHAPES: dict[str, dict[str, Any]] = {
    "plain": {},
    "UUID key": {},
    "unique lookup": {"fields": [{"email": {"lookup": {}}}, "ssn", "notes"]},
    "key_per": {"key_per": "owner"},
}
ROWS_PER_OWNER = 20


@dataclass(frozen=True)
class Workload:
    """What to load, and into which engine."""

    engine: str
    rows: int
    shape: str = "plain"
    """One of SHAPES."""

    def schema(self) -> str:
        """Give the SQL of the empty tables."""
        key = "integer" if self.shape != "UUID key" else "text" if self.engine == "sqlite" else "uuid"
        unique = "UNIQUE" if self.shape == "unique lookup" else ""
        return f"""
            CREATE TABLE customers (
              id {key} PRIMARY KEY, email text {unique}, ssn text, notes text, owner integer, created_at timestamp,
              encryption_version integer NOT NULL DEFAULT 0);
            CREATE TABLE checkpoint (last_id bigint);
            INSERT INTO checkpoint VALUES (0);"""

    def records(self) -> Iterator[tuple[Any, ...]]:
        """Yield the same rows every time."""
        dice = random.Random(1)
        prose = "".join(dice.choices(string.ascii_lowercase + "     ", k=1 << 20))
        for number in range(1, self.rows + 1):
            key = str(uuid.UUID(int=dice.getrandbits(128))) if self.shape == "UUID key" else number
            offset = dice.randrange(len(prose) - 250)
            notes = prose[offset : offset + dice.randint(150, 250)] if number % 10 else None
            email, ssn = f"user{number:09}@example.com", f"{dice.randrange(10**11):011}"
            yield key, email, ssn, notes, dice.randrange(1 + self.rows // ROWS_PER_OWNER), "2024-01-02 03:04:05", 0


class Database:
    """An empty database and a folder, both gone when the `with` block ends."""

    def __init__(self, engine: str) -> None:
        """Create both."""
        self.is_sqlite = engine == "sqlite"
        self._folder = tempfile.TemporaryDirectory(prefix="migrator-bench.")
        self.folder = Path(self._folder.name)
        self.location = str(self.folder / "bench.sqlite") if self.is_sqlite else postgres_url("bench")
        if not self.is_sqlite:
            administer("DROP DATABASE IF EXISTS bench WITH (FORCE)", "CREATE DATABASE bench")

    def __enter__(self) -> Self:
        """Begin the block."""
        return self

    def __exit__(self, *_: object) -> None:
        """Delete the folder."""
        self._folder.cleanup()

    def connect(self) -> Any:  # noqa: ANN401 - the two drivers share no type
        """Open a connection that commits each statement."""
        if not self.is_sqlite:
            return psycopg.connect(self.location, autocommit=True)
        connection = sqlite3.connect(self.location, isolation_level=None)
        connection.execute("PRAGMA secure_delete = OFF")
        return connection

    def run(self, script: str) -> None:
        """Run any number of statements."""
        connection = self.connect()
        (connection.executescript if self.is_sqlite else connection.execute)(script)
        connection.close()

    def require(self, rows: int, condition: str) -> None:
        """Stop unless that many customers meet an SQL condition."""
        connection = self.connect()
        (count,) = connection.execute(f"SELECT count(*) FROM customers WHERE {condition}").fetchone()
        connection.close()
        if count != rows:
            sys.exit(f"{count} rows have {condition}, not {rows}")


def loaded(workload: Workload) -> Database:
    """Make a database that holds the workload, and is at rest."""
    database = Database(workload.engine)
    database.run(workload.schema())
    connection = database.connect()
    if database.is_sqlite:
        connection.execute("BEGIN")
        connection.executemany("INSERT INTO customers VALUES (?, ?, ?, ?, ?, ?, ?)", workload.records())
        connection.execute("COMMIT")
        connection.execute("PRAGMA journal_mode = WAL")
    else:
        with connection.cursor().copy("COPY customers FROM STDIN") as copy:
            for record in workload.records():
                copy.write_row(record)
        connection.execute("VACUUM (FREEZE, ANALYZE) customers")
        connection.execute("CHECKPOINT")
    connection.close()
    return database


def postgres_url(name: str, socket_folder: str | None = None) -> str:
    """Give the URL of a database on the throwaway server."""
    return f"postgresql://postgres@/{name}?host={socket_folder or os.environ['MIGRATOR_TEST_PGHOST']}"


def administer(*statements: str) -> None:
    """Run statements outside the measured database."""
    with psycopg.connect(postgres_url("postgres"), autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)
