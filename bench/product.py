"""Runs the release binary."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from databases import FIELDS, SHAPES, Database

BINARY = Path(os.environ.get("MIGRATOR", ".build/release/migrator")).resolve()


@dataclass
class Cost:
    """What one command took."""

    seconds: float
    phases: dict[str, float]
    megabytes: float


class Product:
    """The binary, with a policy and a key for one database."""

    def __init__(
        self, database: Database, tables: list[str] | None = None, location: str | None = None, shape: str = "plain"
    ) -> None:
        """Write the policy."""
        self.folder = database.folder
        policy = {
            "version": 1,
            "tables": {name: {"fields": FIELDS} | SHAPES[shape] for name in tables or ["customers"]},
        }
        (self.folder / "migrator.yaml").write_text(json.dumps(policy))
        self.environment = os.environ | {
            "MIGRATOR_DATABASE": location or database.location,
            "MIGRATOR_KEY": os.urandom(32).hex(),
        }

    def __call__(self, *arguments: str) -> Cost:
        """Run a command, which has to succeed."""
        if arguments[0] == "run" and "--max-lock" not in arguments:
            # No application is waiting, so the scrub may take as long as it needs.
            arguments += ("--max-lock", "1h")
        # GNU time is small, so the peak that it reports is the child's own and not a copy of this process.
        memory = self.folder / "memory"
        command = ["time", "--format=%M", f"--output={memory}", str(BINARY), *arguments, "--json"]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, env=self.environment, check=True, stdout=subprocess.PIPE)
        seconds = time.perf_counter() - start
        phases: dict[str, float] = {}
        for event in (json.loads(line) for line in done.stdout.splitlines() if b'"phase_finished"' in line):
            phases[event["phase"]] = phases.get(event["phase"], 0) + event["seconds"]
        return Cost(seconds, phases, int(memory.read_text()) * 1024 / 1e6)
