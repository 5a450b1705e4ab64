"""A run on SQLite beside an application that keeps writing."""

import sqlite3
import threading
import time

from databases import Workload, loaded
from product import Product


def beside_a_writer(workload: Workload) -> dict[str, float]:
    """Time a run while another connection commits a row every 5 ms, and time those commits."""
    waits: list[float] = []
    is_over = threading.Event()
    with loaded(workload) as database:

        def write() -> None:
            connection = sqlite3.connect(database.location, timeout=600, isolation_level=None)
            while not is_over.wait(0.005):
                start = time.perf_counter()
                connection.execute("UPDATE checkpoint SET last_id = last_id + 1")
                waits.append(time.perf_counter() - start)
            connection.close()

        writer = threading.Thread(target=write)
        writer.start()
        try:
            run = Product(database, shape=workload.shape)("run")
        finally:
            is_over.set()
            writer.join()
        database.require(workload.rows, "email LIKE '{%'")
    waits.sort()
    figures = {"run": run.seconds, "99th percentile of writes": waits[len(waits) * 99 // 100], "slowest": waits[-1]}
    return {f"{workload.shape}, seconds: {name}": figure for name, figure in figures.items()}
