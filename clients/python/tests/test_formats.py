"""The vectors and the classes of stored value in docs/formats.md, and the keys and switches."""

import json
import re
from datetime import date
from pathlib import Path
from typing import Any

import pytest

from harness import KEY, LOOKUP_KEY, NEW_KEY, PACKAGE, is_sealed
from migrator_fields import (
    DamagedError,
    Field,
    ForeignError,
    InvalidKeyError,
    MisplacedError,
    PlaintextError,
    Policy,
    PolicyError,
    Stored,
    UnsupportedError,
)

FORMATS = (PACKAGE / "../../docs/formats.md").read_text()
EMAIL, BY_ROW, UNBOUND, PADDED = re.findall(r'^\{"v":1,.*\}$', FORMATS, re.MULTILINE)[:4]
ADA_INDEX = "8a00d30b7db0b65628045e27f1641a8e5d91d14191428f78b43c691dc455a254"


class Fields:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "migrator.yaml"

    def __call__(self, options: str = "{lookup: {}}", name: str = "customers.email", **arguments: Any) -> Field:
        table, column = name.split(".")
        self.path.write_text(f"version: 1\ntables: {{{table}: {{fields: {{{column}: {options}}}}}}}")
        arguments.setdefault("key", KEY)
        return Policy.load(self.path, **arguments).field(name)


@pytest.fixture
def field(tmp_path: Path) -> Fields:
    return Fields(tmp_path)


def test_the_vectors_open(field: Fields) -> None:
    assert field().open(EMAIL) == "ada@example.com"
    assert field("{bind: row}", "accounts.balance").open(BY_ROW, row=[7, "eu"]) == -42
    assert field("{bind: none}").open(UNBOUND) == ""
    assert field("{pad: true}", "accounts.balance").open(PADDED) == -42
    assert field().index("ada@example.com") == ADA_INDEX
    assert field().index("") == "673c1c1e0605766333fa9fe9e2c4577d1ddc4465dac8528b9ff59a0b4a12bd1e"


def test_what_is_sealed_has_the_shape_of_the_vectors(field: Fields) -> None:
    def shape(envelope: str) -> str:
        return re.sub(r'"(iv|ct|tag)":"([^"]*)"', lambda found: f"{found[1]}:{len(found[2])}", envelope)

    assert shape(field().seal("ada@example.com")) == shape(EMAIL)
    assert shape(field("{bind: row}", "accounts.balance").seal(-42, row=(7, "eu"))) == shape(BY_ROW)
    assert shape(field("{bind: none}").seal("")) == shape(UNBOUND)
    assert shape(field("{pad: true}", "accounts.balance").seal(-42)) == shape(PADDED)


@pytest.mark.parametrize("value", ["é", "\udcff", "", 2**63 - 1, 100.0, b"\0\x80\0", {"a": [1, None]}, [], None])
def test_a_value_comes_back_as_its_type(field: Fields, value: object) -> None:
    for options, row in [("{}", None), ("{bind: none, pad: 2}", None), ("{bind: row, pad: true}", 7)]:
        opened = field(options).open(field(options).seal(value, row=row), row=row and [row])
        assert (opened, type(opened)) == (value, type(value))


def changed(**members: object) -> str:
    return json.dumps({name: value for name, value in (json.loads(EMAIL) | members).items() if value is not None})


@pytest.mark.parametrize("stored", [changed(kid=None), changed(more=1), json.loads(EMAIL), memoryview(EMAIL.encode())])
def test_other_spellings_of_an_envelope_open(field: Fields, stored: object) -> None:
    assert field().open(stored) == "ada@example.com"


@pytest.mark.parametrize(
    ("stored", "error"),
    [
        (UNBOUND, MisplacedError),
        (PADDED, MisplacedError),
        (changed(kid="0" * 16), MisplacedError),
        (changed(t="blob"), MisplacedError),
        (changed(ct="AAAA"), DamagedError),
        (changed(iv=7), DamagedError),
        (changed(v=2), DamagedError),
        (changed(tag=None), DamagedError),
        (changed(alg="AES-GCM-256-PAD"), DamagedError),
        (EMAIL.upper(), DamagedError),
        (f"note: {EMAIL}", DamagedError),
        (json.dumps(EMAIL), DamagedError),
        (json.dumps({"old": EMAIL}), DamagedError),
        (changed(kid="0" * 16, ct="AAAA"), ForeignError),
        ('{"v":9,"alg":"x","iv":"","ct":"","tag":""}', ForeignError),
    ],
)
def test_a_faulty_value_raises_by_its_class(field: Fields, stored: str, error: type[Exception]) -> None:
    with pytest.raises(error, match=r"^customers\.email holds"):
        field().open(stored)


def test_no_cut_or_changed_envelope_passes_for_plaintext(field: Fields) -> None:
    email = field()
    cuts = [EMAIL[:length] for length in range(15, len(EMAIL))]
    for stored in cuts + [f"{EMAIL[:at]}#{EMAIL[at + 1 :]}" for at in range(len(EMAIL))]:
        try:
            opened = email.open(stored)
        except (DamagedError, MisplacedError, ForeignError):
            continue
        assert opened == "ada@example.com"


@pytest.mark.parametrize("stored", ["ada", 7, 1.5, b"\xff", "{", '{"v":1}', "AES-GCM-256", json.dumps({"log": PADDED})])
def test_plaintext_passes_until_it_is_refused(field: Fields, stored: object, monkeypatch: pytest.MonkeyPatch) -> None:
    assert field().open(stored) == stored
    monkeypatch.setenv("MIGRATOR_PLAINTEXT", "refuse")
    with pytest.raises(PlaintextError):
        field().open(stored)


def test_a_row_is_needed_just_where_the_field_is_bound_to_it(field: Fields) -> None:
    bound = field("{bind: row}")
    with pytest.raises(MisplacedError):
        bound.open(bound.seal("a", row=7), row=8)
    with pytest.raises(UnsupportedError, match="pass the row's key"):
        bound.seal("a")
    with pytest.raises(UnsupportedError, match="leave out"):
        field().seal("a", row=7)


def test_a_kept_empty_string_has_no_envelope_and_no_index(field: Fields) -> None:
    kept = field("{empty: keep, lookup: {}}", plaintext="refuse")
    assert (kept.seal(""), kept.index(""), kept.open("")) == ("", None, "")


def test_plaintext_writes_keep_their_index(field: Fields, monkeypatch: pytest.MonkeyPatch) -> None:
    assert is_sealed(field().store("ada@example.com").value)
    monkeypatch.setenv("MIGRATOR_WRITES", "plaintext")
    assert field().store("ada@example.com") == Stored("ada@example.com", ADA_INDEX, 0)
    with pytest.raises(PolicyError, match="both written and refused"):
        field(plaintext="refuse")
    monkeypatch.setenv("MIGRATOR_WRITES", "plain")
    with pytest.raises(PolicyError, match="MIGRATOR_WRITES"):
        field()


def test_a_spelling_that_depends_on_the_engine_is_never_guessed(field: Fields) -> None:
    assert field().open(field().seal(date(1990, 1, 2))) == "1990-01-02"
    assert field(engine="postgres").index(100.0) == field().index("100")
    assert field(engine="sqlite").index(100.0) == field().index("100.0")
    with pytest.raises(UnsupportedError, match="`engine`"):
        field().index(100.0)


@pytest.mark.parametrize("key", [bytes(range(32)), bytes(range(32)).hex(), f"\ufeff {KEY[:-1]}\n", KEY.encode()])
def test_a_key_has_several_spellings(field: Fields, key: str | bytes) -> None:
    assert field(key=key).open(EMAIL) == "ada@example.com"


def test_a_rotation_needs_only_the_environment(field: Fields, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("MIGRATOR_KEY", NEW_KEY)
    with pytest.raises(ForeignError):
        field(key=None).open(EMAIL)
    monkeypatch.setenv("MIGRATOR_EARLIER_KEYS", KEY)
    assert field(key=None).open(EMAIL) == "ada@example.com"
    assert field(key=NEW_KEY, earlier_keys=[]).open(field(key=None).seal("a")) == "a"
    with pytest.raises(InvalidKeyError, match="MIGRATOR_LOOKUP_KEY"):
        field(key=None).index("ada@example.com")
    monkeypatch.setenv("MIGRATOR_LOOKUP_KEY", LOOKUP_KEY)
    assert field(key=None).index("ada@example.com") == ADA_INDEX


def test_no_message_or_repr_holds_a_key_or_a_value(field: Fields) -> None:
    with pytest.raises(InvalidKeyError) as malformed:
        field(key=KEY[:-4]).seal("a")
    email = field(writes="plaintext")
    shown = f"{malformed.value!r} {vars(email)} {email.store('secret')} {email.unseal(EMAIL)}"
    assert not re.search(f"{KEY[:12]}|secret|ada@", shown)
