import json
import sys
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import pytest

from harness import HERE, TEXTS, Database, Row, rows_of

PACKAGES = {"encrypted_model_fields": {}, "encrypted_fields": {"derive": "django"}}
DECIMAL = "max_digits=12, decimal_places=2"
COLUMNS = {
    "text": ("TextField()", [*TEXTS, ""]),
    "count": ("BigIntegerField()", [12345678, -1, 2**63 - 1, None, None, 0]),
    "ratio": ("FloatField()", [1.5, 100.0, 0.0, 1e15, 1234567890123456.0, 1e16, -1e-5]),
    "amount": (f"DecimalField({DECIMAL})", ["12.50", "100.00", "-0.01"]),
    "flag": ("BooleanField()", [True, False]),
    "day": ("DateField()", ["2024-02-29"]),
    "moment": ("DateTimeField()", ["2024-01-02 03:04:05", "2024-07-02 03:04:05.120000"]),
}


def amounts(rows: list[Row]) -> list[Any]:
    """Each `Decimal('…')` by its value, and anything else as it was printed."""
    printed = [row["amount"] for row in rows]
    return [Decimal(text.split("'")[1]) if text.startswith("Decimal(") else text for text in printed]


@dataclass
class App:
    database: Database
    package: str
    settings: dict[str, Any] = field(default_factory=lambda: {"USE_TZ": True, "TIME_ZONE": "UTC"})

    def __call__(self, model: list[str], rows: list[Row], first: int = 1) -> list[Row]:
        request = {"connection": self.database.connection, "package": self.package, "settings": self.settings}
        stdin = json.dumps(request | {"model": model, "rows": rows, "first": first})
        return json.loads(self.database.command(sys.executable, HERE / "apps/django_app.py", stdin=stdin))

    def check(self, names: list[str], *, may_block: bool = False, **options: Any) -> None:
        """With `may_block`, a plan that refuses the columns is as good as one that gets them right."""
        database = self.database
        rows = rows_of({name: COLUMNS[name][1] for name in names})
        if self.settings["USE_TZ"]:
            rows = [row | {"moment": row["moment"] + "+00:00"} if row.get("moment") else row for row in rows]
        before = self([f"{name} = models.{COLUMNS[name][0]}" for name in names], rows)
        spellings = database.spellings(names)
        database.write_policy({name: {"format": "fernet"} | PACKAGES[self.package] | options for name in names})
        if may_block and database.is_blocked():
            return
        model = [line.replace("DecimalField(…)", f"DecimalField({DECIMAL})") for line in database.model_lines()]
        model = [line.replace("…", "") for line in model]

        database.run()
        database.assert_sealed(names, "gAAAA")
        kept = [n for n, row in enumerate(rows) if self.can_write(row)]
        after, expected = self(model, [rows[n] for n in kept], first=100), before + [before[n] for n in kept]
        if database.engine == "sqlite" and names == ["amount"]:
            after, expected = amounts(after), amounts(expected)
        assert after == expected
        database.assert_rolls_back(spellings + [spellings[n] for n in kept])

    def can_write(self, row: Row) -> bool:
        """One package stores NULL for 0, False and "". The other raises on any integer with psycopg 3."""
        if self.package == "encrypted_fields":
            return all(value is None or value for value in row.values())
        return self.database.engine == "sqlite" or row.get("count") is None


@pytest.fixture(params=PACKAGES)
def app(request: pytest.FixtureRequest, database: Database) -> App:
    return App(database, request.param)


def test_text_and_numbers_in_both_directions(app: App) -> None:
    app.check(["text", "count", "ratio"])


def test_booleans_and_dates_in_both_directions(app: App) -> None:
    """Django's SQLite driver parses a value by its column's declared type, before any field sees it."""
    app.check(["flag", "day"], may_block=app.database.engine == "sqlite")


def test_decimals_in_both_directions(app: App) -> None:
    """SQLite has 12.5 for 12.50, and Django restores the places of a plain field alone."""
    app.check(["amount"])


@pytest.mark.parametrize("use_tz", [True, False])
def test_times_in_both_directions(app: App, *, use_tz: bool) -> None:
    app.settings = {"USE_TZ": use_tz, "TIME_ZONE": "America/Chicago"}
    app.check(["moment"], use_tz=use_tz, may_block=app.database.engine == "sqlite" or not use_tz)


def test_converts_what_it_wrote(app: App) -> None:
    model = ["secret = EncryptedTextField()"]
    before = app(model, rows_of({"secret": TEXTS}))
    app.database.assert_converts({"format": "fernet"} | PACKAGES[app.package], [*TEXTS, None])
    app.database.assert_sealed(["secret"], "gAAAA")
    assert app(model, []) == before
