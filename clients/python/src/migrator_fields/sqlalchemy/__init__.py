"""Encrypted columns for SQLAlchemy: `mapped_column(Encrypted(String(254), policy.field("users.email")))`.

The table gains the index and version columns. Reading gives the column's own type, from either form. Writing sets the
blind index and the version too, and raises on an SQL expression or on a value that the column's old type would refuse.
`ON CONFLICT` and `INSERT ... SELECT` on the table raise.

Searches match sealed rows after `normalize`, and plaintext rows exactly. A duplicate of a row that has no blind index
yet raises IntegrityError, and with `normalize` that check reads every such row.
"""

from .hooks import install
from .types import Encrypted

__all__ = ["Encrypted"]

install()
