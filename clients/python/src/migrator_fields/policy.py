"""A policy file, and the keys and switches that go with it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from . import policy_yaml
from .columns import Engine
from .errors import PolicyError
from .field import Field
from .keys import Key, Keys
from .rules import Rules, Settings, read_fields, read_settings, without_schema
from .switches import Switches

_LARGEST_FILE = 1 << 20
# The binary's own rule: a URL, perhaps with a driver's name as SQLAlchemy writes it, or libpq's `host=… dbname=…`.
_POSTGRES_LOCATION = re.compile(
    r" *(postgres(ql)?(\+.*)?://|(host|hostaddr|port|dbname|user|password|service|sslmode) *=)", re.DOTALL
)


class Policy:
    """The fields that migrator encrypts. Make one with `Policy.load`, and share it between threads."""

    def __init__(self, rules: Iterable[Rules], keys: Keys, switches: Switches, engine: Engine | None) -> None:
        self._fields = [Field(each, keys, switches, engine) for each in rules]

    @classmethod
    def load(  # noqa: PLR0913
        cls,
        path: str | os.PathLike[str] = "migrator.yaml",
        *,
        key: Key | None = None,
        earlier_keys: Iterable[Key] | None = None,
        lookup_key: Key | None = None,
        writes: Literal["sealed", "plaintext"] | None = None,
        plaintext: Literal["accept", "refuse"] | None = None,
        engine: Engine | None = None,
    ) -> Self:
        """Read a policy. An argument that is left out comes from the environment: `key` from MIGRATOR_KEY, and so on.

        `engine` decides how floats, dates and the like are spelled. It defaults to that of the database which
        MIGRATOR_DATABASE or the policy names.
        """
        try:
            with Path(path).open("rb") as file:
                source = file.read(_LARGEST_FILE + 1)
        except OSError as error:
            raise PolicyError(f"cannot read the policy {path}: {error.strerror}") from None
        if len(source) > _LARGEST_FILE:
            raise PolicyError(f"{path}: the policy is larger than 1 MB")
        if engine not in (None, "sqlite", "postgres"):
            raise PolicyError("`engine` must be `sqlite` or `postgres`")
        settings = read_settings(policy_yaml.read(source, os.fspath(path)))
        keys = Keys(key, earlier_keys, lookup_key)
        return cls(read_fields(settings), keys, Switches.read(writes, plaintext), engine or _engine(settings))

    def field(self, name: str) -> Field:
        """Return `table.column`. The table needs its schema only where two tables share a name."""
        found = [field for field in self._fields if field.name == name] or [
            field for field in self._fields if f"{without_schema(field.rules.table)}.{field.rules.column}" == name
        ]
        if not found:
            raise PolicyError(f"the policy does not list {name}")
        if len(found) > 1:
            raise PolicyError(f"{name} could be {' or '.join(field.name for field in found)}: name its schema")
        if found[0].rules.refusal:
            raise PolicyError(f"{name} {found[0].rules.refusal}")
        return found[0]


def _engine(settings: Settings) -> Engine | None:
    written = settings["database"].name("`database`") if "database" in settings else ""
    expanded = re.sub(r"\$\{(\w+)\}", lambda found: os.environ.get(found[1]) or found[0], written)
    database = os.environ.get("MIGRATOR_DATABASE") or expanded
    if _POSTGRES_LOCATION.match(database):
        return "postgres"
    return "sqlite" if database and not database.startswith("${") else None
