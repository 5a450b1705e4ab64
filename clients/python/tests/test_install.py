"""pip installs the package from each place that the manual names."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import PACKAGE

# The build tools and the dependencies are those of this environment, so that no registry is asked.
OFFLINE = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
USE = """
import pathlib, sys, migrator_fields
assert pathlib.Path(migrator_fields.__file__).with_name("py.typed").exists()
assert not {"django", "sqlalchemy"} & sys.modules.keys()
import migrator_fields.django, migrator_fields.sqlalchemy
print(migrator_fields.__file__)
"""


def run(*command: str | Path, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(source: str, tmp_path: Path) -> Path:
    """Return the folder that it is installed in."""
    repository, site = tmp_path / "repository", tmp_path / "site"
    requirement: str | Path = repository / "clients/python"
    shutil.copytree(PACKAGE, requirement, ignore=shutil.ignore_patterns("tests", "build", "*.egg-info", ".*_cache"))
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", *OFFLINE, requirement, folder=tmp_path)
        (requirement,) = tmp_path.glob("migrator_fields-*-py3-none-any.whl")
    if source == "git":
        run("git", "init", "--quiet", folder=repository)
        run("git", "add", ".", folder=repository)
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qmx", folder=repository)
        requirement = f"git+{repository.as_uri()}#subdirectory=clients/python"
    run(
        sys.executable, "-m", "pip", "install", *OFFLINE, "--no-compile", "--target", site, requirement, folder=tmp_path
    )
    return site


@pytest.mark.parametrize("source", ["folder", "wheel", "git"])
def test_pip_installs_it(tmp_path: Path, source: str) -> None:
    site = install(source, tmp_path)
    assert Path(run(sys.executable, "-c", USE, folder=site).strip()).is_relative_to(site)
