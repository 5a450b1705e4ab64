"""Measures migrator; `make bench` runs it beside a throwaway Postgres. See docs/performance.md."""

import argparse
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import peers
from databases import BATCH, SHAPES, Database, Workload, administer, loaded, postgres_url
from live import beside_a_writer
from network import SlowLink
from product import Product
from stall import stalls

Figures = dict[str, float]
SHOWN_WHOLE_FROM = 1000
RATIOS = [
    ("encrypt", "floor"),
    ("encrypt, 2 jobs", "floor"),
    ("run", "script"),
    ("run", "lockbox"),
    ("run", "pgcrypto"),
    ("rollback", "run"),
]


def peer(work: Callable[[Database, int], None], workload: Workload) -> Figures:
    """Time one of the alternatives on a fresh database."""
    with loaded(workload) as database:
        start = time.perf_counter()
        work(database, workload.rows)
        return {work.__name__: workload.rows / (time.perf_counter() - start)}


def lockbox(engine: str) -> Figures:
    """Time Lockbox on its sample."""
    with loaded(Workload(engine, peers.LOCKBOX_ROWS)) as database:
        return {"lockbox": peers.LOCKBOX_ROWS / peers.lockbox_seconds(database)}


def migrator(workload: Workload, label: str = "") -> Figures:
    """Time a run, its phases and its rollback."""
    with loaded(workload) as database:
        product = Product(database, shape=workload.shape)
        run = product("run")
        database.require(workload.rows, "encryption_version = 1 AND email LIKE '{%'")
        rollback = product("rollback")
        database.require(workload.rows, "email LIKE 'user%'")
    seconds = {**run.phases, "run": run.seconds, "rollback": rollback.seconds}
    del seconds["prepare"]
    speeds = {name + label: workload.rows / value for name, value in seconds.items()}
    return speeds | {f"peak MB{label}": max(run.megabytes, rollback.megabytes)}


def two_jobs(workload: Workload) -> Figures:
    """Time the encryption with two connections."""
    with loaded(workload) as database:
        return {"encrypt, 2 jobs": workload.rows / Product(database)("run", "--jobs", "2").phases["encrypt"]}


def delayed(workload: Workload, jobs: int) -> Figures:
    """Time a run and a rollback over a slow link, and count their round trips."""
    with loaded(workload) as database:
        link = SlowLink(database.folder, os.environ["MIGRATOR_TEST_PGHOST"], delay=0.001)
        product = Product(database, location=postgres_url("bench", str(database.folder)))
        figures: Figures = {}
        for command in ("run", "rollback"):
            link.round_trips = 0
            figures[f"{command}, {jobs} job(s)"] = workload.rows / product(command, "--jobs", str(jobs)).seconds
            figures[f"{command}, {jobs} job(s): round trips a batch"] = link.round_trips * BATCH / workload.rows
        return figures


def wide_plan(engine: str) -> Figures:
    """Time a plan of many tables."""
    tables = [f"table_{number}" for number in range(500)]
    with Database(engine) as database:
        columns = "id integer PRIMARY KEY, email varchar(80), ssn text, notes text"
        database.run("".join(f"CREATE TABLE {name} ({columns});" for name in tables))
        return {"seconds to plan 500 tables": Product(database, tables)("plan").seconds}


def library() -> Figures:
    """Run the Swift library's own benchmark."""
    program = Path(__file__).parent.parent / ".build/bench/release/LibraryBench"
    with Database("sqlite") as database:
        database.run(
            "CREATE TABLE customers (id integer PRIMARY KEY, email text);"
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000) "
            "INSERT INTO customers SELECT i, 'user' || i || '@example.com' FROM n"
        )
        lines = subprocess.check_output([program, database.location], text=True).splitlines()
    figures = {name: float(figure) for name, figure in map(str.split, lines)}
    launch = {"ms for a launch with nothing to do": figures.pop("launch") / 1000}
    return {f"µs to {name} a short value": figure for name, figure in figures.items()} | launch


def contenders(part: str, engine: str, rows: int) -> list[Callable[[], Figures]]:
    """List the measurements of one part."""
    workload = Workload(engine, rows)
    if part == "peers":
        both = [
            partial(peer, peers.floor, workload),
            partial(migrator, workload),
            partial(peer, peers.script, workload),
        ]
        own = [partial(peer, peers.pgcrypto, workload), partial(two_jobs, workload)] if engine == "postgres" else []
        return [*both, *own, partial(lockbox, engine)]
    if part == "scale":
        return [
            partial(migrator, Workload(engine, count, shape), f", {count:,} rows, {shape}")
            for shape in SHAPES
            for count in (rows, 10 * rows)
        ]
    if part == "live":
        loads = [Workload(engine, 3 * rows, shape) for shape in ("plain", "unique lookup")]
        return [partial(beside_a_writer, load) for load in loads if engine == "sqlite"]
    if part == "stall":
        return [partial(stalls, count) for count in (rows, 30 * rows)] if engine == "postgres" else []
    if part == "delay":
        return [partial(delayed, workload, jobs) for jobs in (1, 4)] if engine == "postgres" else []
    return [partial(wide_plan, engine)]


def report(title: str, rounds: int, measures: list[Callable[[], Figures]]) -> None:
    """Print medians. The contenders take turns, so that a slow minute on the machine falls on them all."""
    samples: dict[str, list[float]] = {}
    for measure in measures * rounds:
        for name, value in measure().items():
            samples.setdefault(name, []).append(value)
    medians = {name: statistics.median(values) for name, values in samples.items()}
    medians |= {f"{a} / {b}": medians[a] / medians[b] for a, b in RATIOS if a in medians and b in medians}
    print(f"\n{title}: medians of {rounds}; rows a second unless named")
    for name, value in medians.items():
        print(f"  {name:48}{value:>12,.{0 if value >= SHOWN_WHOLE_FROM else 2}f}", flush=True)


def main() -> None:
    """Measure the parts that the arguments name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["peers", "scale", "live", "stall", "delay", "plan", "library"]
    for flag, choices in (("--engine", ["sqlite", "postgres"]), ("--part", parts)):
        parser.add_argument(flag, nargs="+", choices=choices, default=choices)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    administer("ALTER SYSTEM SET fsync = on", "SELECT pg_reload_conf()")
    for part in arguments.part:
        if part == "library":
            report("FieldCrypto", arguments.rounds, [library])
            continue
        for engine in arguments.engine:
            if measures := contenders(part, engine, arguments.rows):
                report(f"{engine}, {part}", arguments.rounds, measures)


if __name__ == "__main__":
    main()
