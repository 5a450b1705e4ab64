"""The two settings that change in the course of a rollout."""

import os
from dataclasses import dataclass
from typing import Self

from .errors import PolicyError


@dataclass(frozen=True)
class Switches:
    """What is written, and whether plaintext is still expected."""

    writes_plaintext: bool
    accepts_plaintext: bool

    @classmethod
    def read(cls, writes: str | None, plaintext: str | None) -> Self:
        """Take each from its argument, or else from the environment."""
        writes = _choose(writes, "MIGRATOR_WRITES", ("sealed", "plaintext"))
        plaintext = _choose(plaintext, "MIGRATOR_PLAINTEXT", ("accept", "refuse"))
        if writes == "plaintext" and plaintext == "refuse":
            raise PolicyError("plaintext cannot be both written and refused: unset MIGRATOR_PLAINTEXT")
        return cls(writes_plaintext=writes == "plaintext", accepts_plaintext=plaintext == "accept")


def _choose(given: str | None, variable: str, choices: tuple[str, str]) -> str:
    word = given or os.environ.get(variable) or choices[0]
    if word not in choices:
        raise PolicyError(f"{variable}, or the argument in its place, must be `{choices[0]}` or `{choices[1]}`")
    return word
