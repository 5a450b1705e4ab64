"""A value as an envelope holds it: a type, and bytes."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from .errors import UnfitValueError

TYPES = ("text", "int", "real", "blob", "json")


@dataclass(frozen=True)
class Plaintext:
    """One of `TYPES`, and the bytes that are sealed and indexed."""

    type: str
    data: bytes = field(repr=False)

    @classmethod
    def of_text(cls, text: str, type_name: str = "text") -> Self:
        """Encode text. Stored text need not be UTF-8: its other bytes travel as surrogates, as in file names."""
        try:
            return cls(type_name, text.encode(errors="surrogateescape"))
        except UnicodeError:
            raise UnfitValueError("the text has a lone surrogate") from None

    @property
    def text(self) -> str:
        """The bytes as text."""
        return self.data.decode(errors="surrogateescape")

    @property
    def is_empty_text(self) -> bool:
        """Whether it is what `empty: keep` leaves alone."""
        return self.type == "text" and not self.data

    def value(self) -> Any:
        """Return the Python value that the type says."""
        try:
            match self.type:
                case "int":
                    return int(self.data)
                case "real":
                    return float(self.data)
                case "json":
                    return json.loads(self.data)
                case "blob":
                    return self.data
                case _:
                    return self.text
        except ValueError:
            raise UnfitValueError(f"the value was sealed as {self.type}, and is not one") from None
