"""Real databases, and the real binary that the variable MIGRATOR names."""

import os
import sqlite3
import subprocess
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg
import yaml

from migrator_fields import Policy
from migrator_fields.columns import Engine

KEY = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
NEW_KEY = "ICEiIyQlJicoKSorLC0uLzAxMjM0NTY3ODk6Ozw9Pj8="
LOOKUP_KEY = "897375fc5fe2831269d3658759f8c30f59d6ee0ca71f6c49f28f590324d455a1"
PACKAGE = Path(__file__).parent.parent


class Database:
    """An empty database, and a folder for its policy."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine = engine
        self.folder = folder
        self.policy_path = folder / "migrator.yaml"
        if engine == "sqlite":
            self.name = self.url = str(folder / "app.sqlite")
            return
        self.host = os.environ["MIGRATOR_TEST_PGHOST"]
        self.name = f"client_{uuid.uuid4().hex}"
        self.url = f"postgresql://postgres@/{self.name}?host={self.host}"
        with psycopg.connect(host=self.host, user="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {self.name}")

    def query(self, sql: str, *values: Any) -> list[Any]:
        """Run one statement, with `?` for each value."""
        if self.engine == "sqlite":
            with closing(sqlite3.connect(self.url, isolation_level=None)) as lite:
                return lite.execute(sql, values).fetchall()
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql.replace("?", "%s"), values or None)
            return cursor.fetchall() if cursor.description else []

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.query(sql, *values)]

    def write_policy(self, tables: dict[str, Any]) -> None:
        self.policy_path.write_text(yaml.safe_dump({"version": 1, "database": self.url, "tables": tables}))

    def policy(self, **options: Any) -> Policy:
        return Policy.load(self.policy_path, **{"key": KEY} | options)

    def migrator(self, *arguments: str, key: str = KEY, stdin: str = "", expect: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            [os.environ["MIGRATOR"], *arguments],
            cwd=self.folder,
            env=os.environ | {"MIGRATOR_KEY": key},
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode in expect, f"migrator {arguments} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    def run(self) -> None:
        """Encrypt. The scrub takes most of a run's time, and concerns no client."""
        self.migrator("run", "--no-scrub")

    def rotate(self) -> None:
        """Move from KEY to NEW_KEY."""
        (self.folder / "new.key").touch(0o600)
        (self.folder / "new.key").write_text(NEW_KEY)
        self.migrator("rotate", "--new-key-file", "new.key", "--no-scrub")

    def add_role(self, table: str) -> str:
        """Return a Postgres role that may use one table, and not the state."""
        role = f"{self.name}_app"
        self.query(f"CREATE ROLE {role} LOGIN")
        self.query(f"GRANT ALL ON {table}, {table}_id_seq TO {role}")
        return role

    @property
    def django(self) -> dict[str, Any]:
        if self.engine == "sqlite":
            return {"ENGINE": "django.db.backends.sqlite3", "NAME": self.name}
        return {"ENGINE": "django.db.backends.postgresql", "NAME": self.name, "HOST": self.host, "USER": "postgres"}

    @property
    def sqlalchemy(self) -> str:
        return f"sqlite:///{self.url}" if self.engine == "sqlite" else self.url.replace(":", "+psycopg:", 1)


def is_sealed(stored: object) -> bool:
    return isinstance(stored, str) and stored.startswith('{"v":1,"alg":"AES-GCM-256')
