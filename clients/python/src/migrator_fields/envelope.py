"""The envelope, as docs/formats.md specifies it."""

import base64
import json
import os
import re
from dataclasses import dataclass
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from .errors import DamagedError, ForeignError, MisplacedError
from .keys import Keys
from .plaintext import TYPES, Plaintext

ALGORITHM = "AES-GCM-256"
PADDED_ALGORITHM = "AES-GCM-256-PAD"
# For SQL's LIKE, which has no key, and so goes by a value's shape.
LIKE_PATTERN = '{%"alg"%"AES-GCM-256%"ct"%'

_NONCE_SIZE = 12
_TAG_SIZE = 16
_HEADER = b'{"v":1,"alg":"AES-GCM-256'
_SHORTEST_CUT = 15
_KEY_ID_PLACE = slice(34, 50)
_MEMBERS = {"v", "alg", "iv", "ct", "tag"}
# These find a member wherever it lies: among other text, escaped in a JSON string, or in capitals.
_GAP = rb'[\\"\s]{0,8}:[\\"\s]{0,8}'
_KEY_ID_TRACE = re.compile(rb'"kid' + _GAP + rb"([0-9a-f]{16})", re.IGNORECASE)
_ALGORITHM_TRACE = re.compile(rb'"alg' + _GAP + rb"AES-GCM-256", re.IGNORECASE)
_CIPHERTEXT_TRACE = re.compile(rb'"ct' + _GAP, re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """Where a value belongs. `context` is None for `bind: none`, and `row` is None unless it is `bind: row`."""

    name: str
    context: str | None
    row: bytes | None

    def associated_data(self, type_name: str) -> bytes:
        """Return what a value of this type is bound to here."""
        if self.context is None:
            return type_name.encode() if type_name.endswith("+pad") else b""
        data = f"{self.context}\0{type_name}".encode()
        return data if self.row is None else data + b"\0" + self.row


def seal(plaintext: Plaintext, place: Place, pad: int | None, keys: Keys) -> str:
    """Return the envelope of a value."""
    data, type_name = plaintext.data, plaintext.type
    if pad:
        data += b"\x80" + bytes(-(len(data) + 1) % pad)
        type_name += "+pad"
    nonce = os.urandom(_NONCE_SIZE)
    associated_data = place.associated_data(type_name)
    sealed = keys.ciphers[keys.current_id].encrypt(nonce, data, associated_data)
    members = {
        "v": 1,
        "alg": PADDED_ALGORITHM if pad else ALGORITHM,
        "kid": keys.current_id,
        "iv": _encode(nonce),
        "ct": _encode(sealed[:-_TAG_SIZE]),
        "tag": _encode(sealed[-_TAG_SIZE:]),
    }
    if associated_data:
        members["aad"] = _encode(associated_data)
    if type_name != "text":
        members["t"] = type_name
    return json.dumps(members, separators=(",", ":"))


def unseal(stored: bytes, place: Place, keys: Keys) -> Plaintext | None:
    """Return what a sealed value holds, or None for plaintext. Every other class of value raises."""
    document = _parse(stored)
    if isinstance(document, dict) and document.keys() >= _MEMBERS:
        return _open(document, place, keys)
    if _is_remnant(stored, document, place, keys):
        raise DamagedError(f"{place.name} holds a damaged value")
    return None


def _open(members: dict[str, Any], place: Place, keys: Keys) -> Plaintext:
    label = members.get("kid")
    named = keys.ciphers.get(label) if isinstance(label, str) else None
    for cipher in [named] if named else keys.ciphers.values():
        data = _decrypt(members, cipher)
        if data is None:
            continue
        # The tag covers neither `kid` nor `t`, and an envelope carries its own associated data wherever it is moved.
        suffix = "+pad" if members["alg"] == PADDED_ALGORITHM else ""
        type_name = members.get("t", "text")
        is_in_place = (
            (named is not None or label is None)
            and type_name in [name + suffix for name in TYPES]
            and _decode(members.get("aad", "")) == place.associated_data(type_name)
        )
        if not is_in_place:
            raise MisplacedError(f"{place.name} holds a value that was sealed for another place")
        return Plaintext(type_name.removesuffix("+pad"), data)
    if named:
        raise DamagedError(f"{place.name} holds a damaged value")
    raise ForeignError(f"{place.name} holds a value under another key: add that key to MIGRATOR_EARLIER_KEYS")


def _decrypt(members: dict[str, Any], cipher: AESGCM) -> bytes | None:
    if members["v"] != 1 or members["v"] is True or members["alg"] not in (ALGORITHM, PADDED_ALGORITHM):
        return None
    try:
        nonce, ciphertext, tag, associated_data = (_decode(members.get(n, "")) for n in ("iv", "ct", "tag", "aad"))
        if len(nonce) != _NONCE_SIZE or len(tag) != _TAG_SIZE:
            return None
        data = cipher.decrypt(nonce, ciphertext + tag, associated_data)
    except (InvalidTag, ValueError):
        return None
    if members["alg"] == ALGORITHM:
        return data
    data = data.rstrip(b"\0")
    return data[:-1] if data.endswith(b"\x80") else None


def _is_remnant(stored: bytes, document: object, place: Place, keys: Keys) -> bool:
    """Whether something that is no envelope is what is left of one."""
    named = [found.decode().lower() for found in _KEY_ID_TRACE.findall(stored)]
    in_place = stored[_KEY_ID_PLACE].decode("latin-1").lower()
    has_members = bool(_ALGORITHM_TRACE.search(stored) and _CIPHERTEXT_TRACE.search(stored))
    if document is None:
        is_cut = len(stored) >= _SHORTEST_CUT and _HEADER.startswith(stored[: len(_HEADER)])
        return is_cut or has_members or any(label in keys.ciphers for label in [in_place, *named])
    if not any(label in keys.ciphers for label in named):
        return False
    if named == [in_place] or (isinstance(document, dict) and document.get("kid") in list(keys.ciphers)):
        return True
    # A log of other fields' envelopes is a value like any other. A document around this field's own is not.
    return has_members and _names_field(stored, place)


def _names_field(stored: bytes, place: Place) -> bool:
    if place.context is None:
        return False
    starts = [f"{place.context}\0{name}".encode() for name in TYPES]
    # Three bytes make four characters, whatever follows them.
    return any(_encode(start[: len(start) // 3 * 3]).encode() in stored for start in starts)


def _parse(stored: bytes) -> object:
    """Return a JSON object or array, or None for anything else."""
    if not stored.lstrip().startswith((b"{", b"[")):
        return None
    try:
        return json.loads(stored.decode())
    except (ValueError, RecursionError):
        return None


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decode(member: object) -> bytes:
    if not isinstance(member, str) or not re.fullmatch(r"[A-Za-z0-9_-]*={0,2}", member):
        raise ValueError("not base64url")
    return base64.urlsafe_b64decode(member + "==")
