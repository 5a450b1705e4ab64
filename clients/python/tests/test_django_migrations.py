"""`makemigrations` and `migrate`, beside `migrator prepare`."""

from typing import Any

from harness import KEY, Database, is_sealed
from project import NEW_MODELS, OLD_MODELS, Build, add_customers, first_builds

ROWS = "SELECT id, email, born, balance, profile, points FROM shop_customer ORDER BY id"
READ = (
    "from shop.models import Customer as C; c = C.objects.get(email='c2@example.com'); print(repr(c.born), c.balance)"
)


def schema(database: Database) -> list[Any]:
    """What an application can tell apart. The columns' order depends on who adds them."""
    if database.engine == "sqlite":
        columns = """SELECT name, lower(type), "notnull", dflt_value FROM pragma_table_info('shop_customer')"""
        indexes = """SELECT l."unique", i.name FROM pragma_index_list('shop_customer') l, pragma_index_info(l.name) i"""
        return [sorted(database.query(each)) for each in (columns, indexes)]
    queries = [
        """SELECT column_name, data_type, character_maximum_length, numeric_scale, is_nullable, column_default
        FROM information_schema.columns WHERE table_name = 'shop_customer'""",
        "SELECT indexdef FROM pg_indexes WHERE tablename = 'shop_customer'",
        "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'shop_customer'::regclass",
    ]
    return [sorted(database.query(each)) for each in queries]


def test_a_migration_does_what_prepare_does_and_can_be_reversed(database: Database) -> None:
    _, new = first_builds(database)
    add_customers(database, 3)
    original = schema(database), database.query(ROWS)
    assert "schema_changed" in database.migrator("prepare", "--json")
    prepared = schema(database)
    database.migrator("rollback")

    new.manage("migrate", "shop")
    assert schema(database) == prepared
    new.manage("makemigrations", "--check")
    assert "email_bidx" in new.manage("sqlmigrate", "shop", "0002")
    assert "schema_changed" not in database.migrator("prepare", "--json")
    database.run()
    assert "datetime.date(1990, 1, 2) 12.50" in new.manage("shell", "-c", READ, has_key=True)

    assert "holds ciphertext" in new.manage("migrate", "shop", "0001", fails=True)
    database.migrator("verify")
    database.migrator("rollback")
    new.manage("migrate", "shop", "0001")
    assert (schema(database), database.query(ROWS)) == original


def test_migrations_after_a_run_keep_the_ciphertext_and_the_guard(database: Database) -> None:
    _, new = first_builds(database)
    add_customers(database, 3)
    database.run()
    encrypted = "SELECT email, email_bidx, born, balance, profile, points, encryption_version FROM shop_customer"
    before = sorted(database.query(encrypted))
    assert all(is_sealed(row[0]) for row in before)
    new.manage("migrate", "shop")

    # In SQLite, both of these rebuild the table.
    changed = (
        NEW_MODELS.replace("unique=True", "unique=True, max_length=100") + "    age = models.IntegerField(default=1)\n"
    )
    later = Build(database, "later", changed, after=new)
    later.manage("makemigrations", "shop")
    later.manage("migrate", "shop")

    unwrapped = Build(database, "unwrapped", OLD_MODELS, after=later)
    unwrapped.manage("makemigrations", "shop")
    assert "holds ciphertext" in unwrapped.manage("migrate", "shop", fails=True)

    assert sorted(database.query(encrypted)) == before
    database.migrator("verify")
    assert not any(KEY in path.read_text() for path in later.folder.glob("shop/migrations/*.py"))
    database.migrator("rollback")
    unwrapped.manage("migrate", "shop")
    assert database.column("SELECT email FROM shop_customer WHERE id = 1") == ["c1@example.com"]
