"""Opens and seals migrator's envelopes under the key in MIGRATOR_KEY. docs/formats.md is their specification.

`unseal` opens any type, binding and padding. It returns a value that is not encrypted as it is, and fails on one
that only looks encrypted. For a field with `paths`, pass it each selected member of the document.
`seal` writes text; give it `pad` where the policy has one (32 for `true`).

`field` is the context, as in "customers.email", or None for `bind: none`. `row` has the values of the row's key, for
`bind: row`. The cipher gets the associated data that these imply, and not the envelope's, so a moved value fails.
"""

import base64
import json
import os
import re

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF


def unbase64(text):
    return base64.b64decode(text.rstrip("=") + "=" * (-len(text.rstrip("=")) % 4), b"-_", validate=True)


WRITTEN_KEY = os.environ["MIGRATOR_KEY"].lstrip("\ufeff").strip()
KEY = bytes.fromhex(WRITTEN_KEY) if len(WRITTEN_KEY) == 64 else unbase64(WRITTEN_KEY)
KID = HKDF(SHA256(), 8, None, b"migrator key id").derive(KEY).hex()
MARKS = re.compile(f'AES-GCM-256|{KID}|^{{"v":1,"alg":"A')
TYPES = {"text": bytes.decode, "int": int, "real": float, "blob": bytes, "json": json.loads}


def binding(field, kind, row):
    if field is None:
        return kind.encode() if kind.endswith("+pad") else b""
    return "\0".join([field, kind, *map(str, row)]).encode()


def unseal(stored, field, row=()):
    text = json.dumps(stored) if isinstance(stored, dict) else stored
    if isinstance(text, bytes | memoryview):
        text = bytes(text).decode("latin-1")
    if not isinstance(text, str) or not MARKS.search(text):
        return stored
    envelope = json.loads(text)
    kind = envelope.get("t", "text")
    is_padded = kind.endswith("+pad")
    algorithm = "AES-GCM-256-PAD" if is_padded else "AES-GCM-256"
    if (envelope["v"], envelope["alg"], envelope.get("kid", KID)) != (1, algorithm, KID):
        raise ValueError("not an envelope under this key")
    iv, ct, tag = (unbase64(envelope[name]) for name in ("iv", "ct", "tag"))
    value = AESGCM(KEY).decrypt(iv, ct + tag, binding(field, kind, row))
    if is_padded:
        value = value.rstrip(b"\0")
        if not value.endswith(b"\x80"):
            raise ValueError("bad padding")
        value = value[:-1]
    return TYPES[kind.removesuffix("+pad")](value)


def seal(text, field, row=(), pad=0):
    if text is None:
        return None
    value, envelope = text.encode(), {"v": 1, "alg": "AES-GCM-256", "kid": KID}
    if pad:
        value += b"\x80" + bytes(-(len(value) + 1) % pad)
        envelope |= {"alg": "AES-GCM-256-PAD", "t": "text+pad"}
    iv, aad = os.urandom(12), binding(field, envelope.get("t", "text"), row)
    sealed = AESGCM(KEY).encrypt(iv, value, aad)
    parts = {"iv": iv, "ct": sealed[:-16], "tag": sealed[-16:]} | ({"aad": aad} if aad else {})
    envelope |= {name: base64.urlsafe_b64encode(part).decode().rstrip("=") for name, part in parts.items()}
    return json.dumps(envelope, separators=(",", ":"))
