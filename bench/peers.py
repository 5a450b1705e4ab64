"""What migrator is measured against. Each function does its work on a loaded database."""

import base64
import os
import subprocess
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from databases import BATCH, FIELDS, Database

# Lockbox is slow enough for a sample to do.
LOCKBOX_ROWS = 3000


class Sealer:
    """Writes the envelopes of one field."""

    def __init__(self, key: bytes, field: str) -> None:
        """Prepare all that is the same for every value."""
        self.cipher = AESGCM(key)
        self.aad = f"customers.{field}\0text".encode()
        self.template = '{"v":1,"alg":"AES-GCM-256","kid":"0123456789abcdef","iv":"%s","ct":"%s","tag":"%s","aad":"'
        self.template += self.encode(self.aad) + '"}'

    @staticmethod
    def encode(data: bytes) -> str:
        """Spell bytes as base64url."""
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    def seal(self, text: str | None) -> str | None:
        """Write one envelope."""
        if text is None:
            return None
        nonce = os.urandom(12)
        box = self.cipher.encrypt(nonce, text.encode(), self.aad)
        return self.template % (self.encode(nonce), self.encode(box[:-16]), self.encode(box[-16:]))


def floor(database: Database, rows: int) -> None:
    """Have the database grow each value to its envelope's size, in the same batches, with no cipher or transfer."""
    padding = "x" * 512

    def grown(field: str) -> str:
        overhead = len(Sealer(bytes(32), field).seal("") or "")
        if database.is_sqlite:
            size = f"{overhead} + (length(CAST({field} AS blob)) * 4 + 2) / 3"
            return f"{field} = CAST(substr(CAST('{padding}' AS blob), 1, {size}) AS text)"
        size = f"{overhead} + (octet_length({field}) * 4 + 2) / 3"
        return f"{field} = convert_from(substr('{padding}'::bytea, 1, {size}), 'SQL_ASCII')"

    update = f"UPDATE customers SET {', '.join(map(grown, FIELDS))}, encryption_version = 1 WHERE"
    connection = database.connect()
    if database.is_sqlite:
        connection.execute("PRAGMA synchronous = NORMAL")
        for end in range(BATCH, rows + BATCH, BATCH):
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(f"{update} id > ? AND id <= ?", (end - BATCH, end))
            connection.execute("UPDATE checkpoint SET last_id = ?", (end,))
            connection.execute("COMMIT")
    else:
        connection.execute("SET synchronous_commit = off")
        connection.execute(f"""
            DO $$ BEGIN FOR top IN {BATCH}..{rows + BATCH - 1} BY {BATCH} LOOP
              {update} id > top - {BATCH} AND id <= top;
              UPDATE checkpoint SET last_id = top;
              COMMIT;
            END LOOP; END $$""")
    connection.close()


def script(database: Database, rows: int) -> None:
    """Do as a competent one-off would: the same envelopes, batches and checkpoint; no snapshot, validation or scrub."""
    key = os.urandom(32)
    sealers = [Sealer(key, field) for field in FIELDS]
    mark, lock = ("?", "") if database.is_sqlite else ("%s", "FOR UPDATE")
    read = f"SELECT id, email, ssn, notes FROM customers WHERE id > {mark} AND encryption_version = 0 ORDER BY id"
    write = "UPDATE customers SET email = {}, ssn = {}, notes = {}, encryption_version = 1"
    connection = database.connect()
    cursor = 0
    while cursor < rows:
        connection.execute("BEGIN IMMEDIATE" if database.is_sqlite else "BEGIN")
        page = connection.execute(f"{read} LIMIT {BATCH} {lock}", (cursor,)).fetchall()
        edits = [(*map(Sealer.seal, sealers, row[1:]), row[0]) for row in page]
        if database.is_sqlite:
            connection.executemany(write.format(*"???") + " WHERE id = ?", edits)
        else:
            source = "FROM unnest(%b::text[], %b::text[], %b::text[], %b::int[]) AS edit (a, b, c, key) WHERE id = key"
            connection.execute(
                f"{write.format(*'abc')} {source}", [list(column) for column in zip(*edits, strict=True)]
            )
        cursor = page[-1][0]
        connection.execute(f"UPDATE checkpoint SET last_id = {mark}", (cursor,))
        connection.execute("COMMIT")
    connection.close()


def pgcrypto(database: Database, _rows: int) -> None:
    """Run one UPDATE in the server, with its fastest settings. It is not GCM, cannot resume, and is sent the key."""
    settings = "cipher-algo=aes256, s2k-mode=0, compress-algo=0"
    values = (f"{field} = encode(pgp_sym_encrypt({field}, 'key', '{settings}'), 'base64')" for field in FIELDS)
    database.run(f"CREATE EXTENSION pgcrypto; UPDATE customers SET {', '.join(values)}")


def lockbox_seconds(database: Database) -> float:
    """Time `Lockbox.migrate` alone, without Ruby's start."""
    command = ["ruby", "-W0", str(Path(__file__).with_name("lockbox.rb")), database.location]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
