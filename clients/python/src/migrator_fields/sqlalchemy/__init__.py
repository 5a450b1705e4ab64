"""Encrypted columns for SQLAlchemy: `mapped_column(Encrypted(String(254), policy.field("users.email")))`."""

from .hooks import install
from .types import Encrypted

__all__ = ["Encrypted"]

install()
