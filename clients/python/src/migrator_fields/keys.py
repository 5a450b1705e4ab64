"""The data keys and the lookup key."""

import base64
import os
import re
from collections.abc import Iterable
from functools import cached_property

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from .errors import InvalidKeyError

KEY_SIZE = 32
LOOKUP_KEY_ADVICE = "set MIGRATOR_LOOKUP_KEY or `lookup_key` to what `migrator keys export --lookup` prints"

Key = str | bytes


def derive(key: bytes, label: str) -> bytes:
    """Return the key for one use of another."""
    return HKDF(SHA256(), KEY_SIZE, salt=None, info=label.encode()).derive(key)


def key_id(key: bytes) -> str:
    """Return the name by which envelopes know a key."""
    return derive(key, "migrator key id")[:8].hex()


def parse_key(written: Key, subject: str) -> bytes:
    """Read 32 bytes, given as they are or as base64, base64url or hex."""
    if isinstance(written, bytes):
        if len(written) == KEY_SIZE:
            return written
        written = written.decode(errors="replace")
    text = written.removeprefix("\ufeff").strip()
    if re.fullmatch(r"[0-9a-fA-F]{64}", text):
        return bytes.fromhex(text)
    if re.fullmatch(r"[A-Za-z0-9+/_-]{43}={0,2}", text):
        return base64.urlsafe_b64decode(text.rstrip("=") + "=")
    raise InvalidKeyError(f"{subject} is not 32 bytes in base64 or hex")


class Keys:
    """Each key comes from its argument, or else from the environment.

    They are read at first use, so that models can be imported, and migrations made, with no key.
    """

    def __init__(self, key: Key | None, earlier_keys: Iterable[Key] | None, lookup_key: Key | None) -> None:
        if isinstance(earlier_keys, str | bytes):
            earlier_keys = [earlier_keys]
        self._key = key
        self._earlier_keys = None if earlier_keys is None else list(earlier_keys)
        self._lookup_key = lookup_key

    @cached_property
    def current_id(self) -> str:
        """The id of the key that seals."""
        return key_id(self._current)

    @cached_property
    def ciphers(self) -> dict[str, AESGCM]:
        """Every key that opens values, by its id."""
        return {key_id(key): AESGCM(key) for key in [self._current, *self._earlier]}

    @property
    def is_lookup_given(self) -> bool:
        """Whether the lookup key was given. One that is derived is right only until the first rotation."""
        return self._given_lookup is not None

    @cached_property
    def lookup(self) -> bytes:
        """The key of the blind indexes, which a rotation leaves as it is."""
        if self._given_lookup is not None:
            return self._given_lookup
        # It comes from the first data key. A wrong guess at which that was would find no rows, and raise nothing.
        if len(self.ciphers) > 1:
            raise InvalidKeyError(f"with more than one key, the lookup key must be given: {LOOKUP_KEY_ADVICE}")
        return derive(self._current, "migrator lookup")

    @cached_property
    def _given_lookup(self) -> bytes | None:
        if self._lookup_key is not None:
            return parse_key(self._lookup_key, "`lookup_key`")
        if written := os.environ.get("MIGRATOR_LOOKUP_KEY"):
            return parse_key(written, "MIGRATOR_LOOKUP_KEY")
        return None

    @cached_property
    def _current(self) -> bytes:
        if self._key is not None:
            return parse_key(self._key, "`key`")
        if written := os.environ.get("MIGRATOR_KEY"):
            return parse_key(written, "MIGRATOR_KEY")
        raise InvalidKeyError("there is no key: set MIGRATOR_KEY, or pass `key`")

    @property
    def _earlier(self) -> list[bytes]:
        if self._earlier_keys is not None:
            return [parse_key(key, "one of `earlier_keys`") for key in self._earlier_keys]
        written = os.environ.get("MIGRATOR_EARLIER_KEYS", "").replace(",", " ").split()
        return [parse_key(key, "one of MIGRATOR_EARLIER_KEYS") for key in written]
