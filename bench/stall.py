"""Measures the longest time for which a command holds up one write of the application's."""

import random
import threading
import time
from collections.abc import Callable

from databases import Database, Workload, loaded
from product import Product


def longest_write(database: Database, rows: int, work: Callable[[], object]) -> float:
    """Update one row after another while `work` runs, and give the seconds that the slowest took."""
    done = threading.Event()
    longest = 0.0

    def write() -> None:
        nonlocal longest
        connection = database.connect()
        # The disk's own delays are not ours.
        connection.execute("SET synchronous_commit = off")
        while not done.wait(0.005):
            start = time.perf_counter()
            connection.execute("UPDATE customers SET owner = 0 WHERE id = %s", [random.randint(1, rows)])
            longest = max(longest, time.perf_counter() - start)
        connection.close()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        work()
    finally:
        done.set()
        writer.join()
    return longest


def stalls(rows: int) -> dict[str, float]:
    """Measure a run, its scrub with pg_repack, its rollback, and a plain VACUUM FULL."""
    with loaded(Workload("postgres", rows)) as database:
        database.run("CREATE EXTENSION pg_repack")
        product = Product(database)
        works: dict[str, Callable[[], object]] = {
            "run": lambda: product("run", "--no-scrub", "--max-lock", "2"),
            "scrub": lambda: product("run", "--max-lock", "2"),
            "rollback": lambda: product("rollback"),
            "VACUUM FULL": lambda: database.run("VACUUM FULL customers"),
        }
        return {
            f"seconds of stall, {name}, {rows:,} rows": longest_write(database, rows, work)
            for name, work in works.items()
        }
