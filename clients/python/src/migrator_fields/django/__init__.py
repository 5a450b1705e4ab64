"""Encrypted fields for Django: `email = encrypted(models.EmailField(unique=True))`.

The setting MIGRATOR_POLICY is the policy's path, or a `Policy`. By default it is `migrator.yaml` in BASE_DIR.

Reading gives the field's own type, from either form. Writing sets the blind index and the version too, and raises on an
SQL expression or on a value that the column's old type would refuse. Searches match sealed rows after `normalize`, and
plaintext rows exactly; `iexact` works where `normalize` has `lowercase` or `casefold`. A duplicate of a row that has no
blind index yet raises IntegrityError, and with `normalize` that check reads every such row.

`makemigrations` needs no key. `migrate` skips what `migrator prepare` has done, and keeps the guard through SQLite's
table rebuilds. While a column holds ciphertext, it refuses to drop it or unwrap it. Conditional, deferred and
expression constraints on the field are system check errors. The admin cannot sort by it, and searches it as "=email".
"""

from .companions import BlindIndex, BlindIndexField, VersionField
from .fields import encrypted
from .hooks import install

__all__ = ["BlindIndex", "BlindIndexField", "VersionField", "encrypted"]

install()
