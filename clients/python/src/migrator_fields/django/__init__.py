"""Encrypted fields for Django: `email = encrypted(models.EmailField(unique=True))`.

The setting MIGRATOR_POLICY is the policy's path, or a `Policy`.
"""

from .companions import BlindIndex, BlindIndexField, VersionField
from .fields import encrypted
from .hooks import install

__all__ = ["BlindIndex", "BlindIndexField", "VersionField", "encrypted"]

install()
