"""docs/tutorial.md, followed to the letter with the package's wheel, away from the checkout."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import PACKAGE
from test_install import install

PROGRAMS = [Path(os.environ["MIGRATOR"]).parent, Path(sys.executable).parent, os.environ["PATH"]]


class Reader:
    """Somebody with two terminals, one of them for the server."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "project"
        self.folder.mkdir()
        self.environment = {
            "HOME": str(home),
            "PATH": ":".join(map(str, PROGRAMS)),
            "PYTHONPATH": str(install("wheel", home)),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        self.server: subprocess.Popen[bytes] | None = None
        self.port = 0

    def enter(self, command: str) -> str:
        if "runserver" in command:
            self.serve(command)
            return ""
        if exported := re.fullmatch(r"export (\w+)=(.*)", command):
            self.environment[exported[1]] = self.enter(f"printf %s {exported[2]}")
            return ""
        command = command.replace("localhost:8000", f"127.0.0.1:{self.port}")
        script = ["bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}"]
        done = subprocess.run(
            script, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, text=True, check=False
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        return done.stdout

    def serve(self, command: str) -> None:
        self.stop()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        words = [*command.replace("8000", str(self.port)).split(), "--noreload"]
        self.server = subprocess.Popen(words, cwd=self.folder, env=self.environment)
        while True:
            assert self.server.poll() is None
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)

    def stop(self) -> None:
        if self.server:
            self.server.terminate()
            self.server.wait()


@pytest.fixture
def reader(tmp_path: Path) -> Iterator[Reader]:
    reader = Reader(tmp_path)
    yield reader
    reader.stop()


def test_each_command_prints_what_the_tutorial_shows(reader: Reader) -> None:
    tutorial = (PACKAGE / "../../docs/tutorial.md").read_text()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL):
        if language != "console":
            (reader.folder / block.splitlines()[0].removeprefix("# ")).write_text(block)
            continue
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = step.splitlines()
            printed = reader.enter(command)
            pattern = "".join("(?:.*\n)*" if line == "…" else re.escape(line) + "\n" for line in shown)
            assert re.fullmatch(pattern, printed), f"{command}\n{printed}"
    stored = b"".join(file.read_bytes() for file in reader.folder.glob("db.sqlite3*") if file.is_file())
    assert b"AES-GCM-256" in stored
    assert b"asthma" not in stored
    assert b"@example.com" not in stored
