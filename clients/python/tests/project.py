"""Builds of the application in `shop`, each in a folder of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import KEY, PACKAGE, Database

FIELDS = {
    "email": {"lookup": {"normalize": ["trim", "lowercase"]}},
    "born": {"lookup": {}},
    "balance": {"pad": True, "lookup": {}},
    "profile": {"pad": 64},
    "points": {"pad": True, "checks": "drop"},
}
OLD_MODELS = (Path(__file__).parent / "shop/models.py").read_text()
NEW_MODELS = "from migrator_fields.django import encrypted\n" + re.sub(
    r"= (models\..*)", r"= encrypted(\1)", OLD_MODELS
)


class Build:
    def __init__(self, database: Database, name: str, models: str, after: "Build | None" = None) -> None:
        self.folder = database.folder / name
        shutil.copytree(after.folder / "shop" if after else Path(__file__).parent / "shop", self.folder / "shop")
        shutil.copy(database.policy_path, self.folder)
        (self.folder / "shop/models.py").write_text(models)
        connection = database.django | {"CONN_MAX_AGE": None}
        if database.engine == "postgres":
            connection["OPTIONS"] = {"server_side_binding": True, "prepare_threshold": 1}
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "shop.settings",
            "PYTHONPATH": str(PACKAGE / "src"),
            "SHOP_DATABASE": json.dumps(connection),
        }

    def manage(self, *arguments: str, has_key: bool = False, fails: bool = False) -> str:
        done = subprocess.run(
            [sys.executable, "-m", "django", *arguments],
            cwd=self.folder,
            env=self.environment | ({"MIGRATOR_KEY": KEY} if has_key else {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr


def first_builds(database: Database) -> tuple[Build, Build]:
    """Return the old build, whose table is made, and the new one, whose migration is only written."""
    database.write_policy({"shop_customer": {"fields": FIELDS}})
    old = Build(database, "old", OLD_MODELS)
    old.manage("makemigrations", "shop")
    old.manage("migrate", "shop")
    new = Build(database, "new", NEW_MODELS, after=old)
    new.manage("makemigrations", "shop")
    return old, new


def add_customers(database: Database, count: int, password: str = "") -> None:
    database.query(
        f"WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) "
        "INSERT INTO shop_customer (password, email, born, balance, profile, points) "
        """SELECT ?, 'c' || i || '@example.com', '1990-01-02', 12.5, '{"a": 1}', i FROM n""",
        password,
    )
