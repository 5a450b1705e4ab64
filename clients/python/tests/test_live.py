"""A Django application on Postgres serves its customers throughout a rollout, a rotation and a rollback."""

import hashlib
from pathlib import Path

from harness import KEY, NEW_KEY, Database, is_sealed
from project import Build, add_customers, first_builds
from traffic import PASSWORD, Account, Traffic

CUSTOMERS = 400
# Slow enough that many requests meet each half-converted table.
PACED = ("--batch-size", "20", "--max-rate", "1500")


def test_no_login_fails_no_account_doubles_and_no_write_is_lost(tmp_path: Path) -> None:
    database = Database("postgres", tmp_path)
    old, new = first_builds(database)
    salt = "s" * 22
    add_customers(database, CUSTOMERS, f"md5${salt}${hashlib.md5((salt + PASSWORD).encode()).hexdigest()}")  # noqa: S324
    values = {"born": "1990-01-02", "balance": "12.50", "profile": {"a": 1}}
    accounts = [Account(n, f"c{n}@example.com", values | {"points": n}) for n in range(1, CUSTOMERS + 1)]

    traffic = Traffic(old, accounts)
    try:
        traffic.go_on()
        roll_out(database, traffic, new)
        variables = rotate(database, traffic, new)
        roll_back(database, traffic, (old, new), variables)
    finally:
        traffic.stop()

    print(dict(traffic.counts))
    assert not traffic.faults
    rows = database.query("SELECT id, email, born, balance, profile, points FROM shop_customer ORDER BY id")
    assert [
        Account(row, email, {"born": born.isoformat(), "balance": f"{balance:f}", "profile": profile, "points": points})
        for row, email, born, balance, profile, points in rows
    ] == sorted((account for own in traffic.accounts for account in own), key=lambda account: account.id)


def roll_out(database: Database, traffic: Traffic, new: Build) -> None:
    traffic.step = "prepare"
    database.migrator("prepare")
    new.manage("migrate", "shop")
    traffic.go_on()

    # The old build cannot read a sealed row, so the new one writes none while the two serve side by side.
    traffic.step = "deploy"
    traffic.deploy(new, MIGRATOR_KEY=KEY, MIGRATOR_WRITES="plaintext")
    traffic.deploy(new, MIGRATOR_KEY=KEY)

    traffic.step = "run"
    database.migrator("run", *PACED)
    database.migrator("verify")
    assert all(map(is_sealed, database.column("SELECT email FROM shop_customer")))
    traffic.go_on()


def rotate(database: Database, traffic: Traffic, new: Build) -> dict[str, str]:
    traffic.step = "rotate"
    lookup = {"MIGRATOR_LOOKUP_KEY": database.migrator("keys", "export", "--lookup")}
    traffic.deploy(new, MIGRATOR_KEY=KEY, MIGRATOR_EARLIER_KEYS=NEW_KEY, MIGRATOR_PLAINTEXT="refuse", **lookup)
    traffic.deploy(new, MIGRATOR_KEY=NEW_KEY, MIGRATOR_EARLIER_KEYS=KEY, MIGRATOR_PLAINTEXT="refuse", **lookup)
    key_file = database.folder / "new.key"
    key_file.touch(mode=0o600)
    key_file.write_text(NEW_KEY)
    database.migrator("rotate", "--new-key-file", str(key_file), *PACED)
    database.migrator("verify", key=NEW_KEY)
    # From here on plaintext is accepted again, as the rollback needs.
    variables = {"MIGRATOR_KEY": NEW_KEY, **lookup}
    traffic.deploy(new, **variables)
    return variables


def roll_back(database: Database, traffic: Traffic, builds: tuple[Build, Build], variables: dict[str, str]) -> None:
    old, new = builds
    traffic.step = "first rollback --keep-schema"
    # The application is still sealing, so this one may stop with work left.
    database.migrator("rollback", "--keep-schema", *PACED, key=NEW_KEY, expect=(0, 4))
    traffic.step = "second rollback --keep-schema"
    traffic.deploy(new, MIGRATOR_WRITES="plaintext", **variables)
    database.migrator("rollback", "--keep-schema", key=NEW_KEY)
    assert not any(map(is_sealed, database.column("SELECT email FROM shop_customer")))
    traffic.step = "deploy the old build"
    traffic.deploy(old)
    traffic.step = "rollback"
    database.migrator("rollback", key=NEW_KEY)
    traffic.go_on()
