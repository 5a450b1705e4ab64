"""Read, write and search the columns that migrator encrypts."""

from .errors import (
    DamagedError,
    ForeignError,
    InvalidKeyError,
    MigratorError,
    MisplacedError,
    PlaintextError,
    PolicyError,
    StoredValueError,
    UnfitValueError,
    UnsupportedError,
)
from .field import Field, Stored
from .policy import Policy

__all__ = [
    "DamagedError",
    "Field",
    "ForeignError",
    "InvalidKeyError",
    "MigratorError",
    "MisplacedError",
    "PlaintextError",
    "Policy",
    "PolicyError",
    "Stored",
    "StoredValueError",
    "UnfitValueError",
    "UnsupportedError",
]
