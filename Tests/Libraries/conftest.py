import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import Database  # noqa: E402


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if name.startswith("MIGRATOR_") and not name.startswith("MIGRATOR_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request: pytest.FixtureRequest, tmp_path: Path) -> Database:
    return Database(request.param, tmp_path)
