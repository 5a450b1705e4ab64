"""Django's queries and writes on a table that holds both forms."""

import sqlite3
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import django
import pytest
from django.conf import settings
from django.core import serializers
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, connections, models, transaction
from django.db.models import Count, F, Max, Q, Subquery
from django.db.models.functions import Lower
from django.forms import modelform_factory
from django.test import override_settings
from django.test.utils import CaptureQueriesContext, isolate_apps

from harness import LOOKUP_KEY, NEW_KEY, Database, is_sealed
from migrator_fields import DamagedError, InvalidKeyError, PlaintextError, PolicyError, UnsupportedError
from migrator_fields.django import encrypted

settings.configure(TIME_ZONE="Asia/Tokyo", DEFAULT_AUTO_FIELD="django.db.models.AutoField", INSTALLED_APPS=["harness"])
django.setup()

TYPED: dict[str, tuple[Any, dict[str, Any], Any]] = {
    "born": (models.DateField, {}, date(1990, 1, 2)),
    "seen": (models.DateTimeField, {}, datetime(2020, 1, 2, 3, 4, 5, 600, UTC)),
    "alarm": (models.TimeField, {}, time(6, 30)),
    "waited": (models.DurationField, {}, timedelta(2, 3.5)),
    "balance": (models.DecimalField, {"max_digits": 10, "decimal_places": 2}, Decimal("12.50")),
    "weight": (models.FloatField, {}, 70.0),
    "points": (models.PositiveIntegerField, {}, 7),
    "is_ill": (models.BooleanField, {}, True),
    "token": (models.UUIDField, {}, uuid.UUID(int=171)),
    "profile": (models.JSONField, {}, {"bb": [1.5, "é"], "c": None}),
    "photo": (models.BinaryField, {}, b"\0\xff"),
    "address": (models.GenericIPAddressField, {}, "10.0.0.1"),
}
VALUES = {name: value for name, (_, _, value) in TYPED.items()}
FIELDS = {name: {"lookup": {}, "pad": True, "checks": "drop"} for name in TYPED} | {
    "email": {"lookup": {"normalize": ["lowercase"]}},
    "phone": {"lookup": {}},
    "note": {"empty": "keep"},
}


def make_model(wrap: Callable[[Any], Any], **options: Any) -> Any:
    fields = {name: kind(null=True, blank=True, **arguments) for name, (kind, arguments, _) in TYPED.items()}
    fields["email"] = models.EmailField(unique=True)
    fields["phone"] = models.CharField(max_length=20, null=True, blank=True)
    fields["note"] = models.TextField(default="", blank=True)
    meta = {"app_label": "harness", "db_table": "people", "unique_together": [("team", "phone")]} | options
    with isolate_apps("harness"):
        body = {"__module__": __name__, "Meta": type("Meta", (), meta), "team": models.IntegerField(default=1)}
        body["friend"] = models.ForeignKey("self", models.SET_NULL, null=True, blank=True)
        return type("Person", (models.Model,), body | {name: wrap(field) for name, field in fields.items()})


@pytest.fixture
def old(database: Database) -> Iterator[Any]:
    """The model with no wrapper, and two rows of it."""
    connections.settings = connections.configure_settings({"default": database.django})
    connections["default"] = connections.create_connection("default")
    model = make_model(lambda field: field)
    with connection.schema_editor() as editor:
        editor.create_model(model)
    model.objects.create(email="ada@example.com", phone="1", note="hello", **VALUES)
    model.objects.create(email="bob@example.com")
    database.write_policy({"people": {"guard": False, "fields": FIELDS}})
    yield model
    connection.close()


@pytest.fixture
def new(database: Database, old: Any) -> Iterator[Any]:  # noqa: ARG001
    """The wrapped model, after `prepare`."""
    database.migrator("prepare")
    with override_settings(MIGRATOR_POLICY=database.policy()):
        yield make_model(encrypted)


def emails(people: Any) -> list[str]:
    return sorted(email.split("@")[0] for email in people.values_list("email", flat=True))


def test_every_type_is_read_and_found_in_every_state(database: Database, old: Any, new: Any) -> None:
    old.objects.create(email="late@example.com", **VALUES | {"balance": Decimal("12.5")})
    new.objects.create(email="new@example.com", **VALUES)
    with override_settings(MIGRATOR_POLICY=database.policy(writes="plaintext")):
        new.objects.create(email="plain@example.com", **VALUES)
    assert list(map(is_sealed, database.column("SELECT born FROM people WHERE id > 3 ORDER BY id"))) == [True, False]
    assert database.column("SELECT encryption_version FROM people WHERE id > 3 ORDER BY id") == [1, 0]

    def check(model: Any) -> None:
        for person in [*model.objects.exclude(pk=2), *model.objects.raw("SELECT * FROM people WHERE id <> 2")]:
            assert repr({name: getattr(person, name) for name in VALUES if name != "profile"}) == repr(
                {name: value for name, value in VALUES.items() if name != "profile"}
            )
            assert person.profile == VALUES["profile"]
        for name, value in VALUES.items():
            assert emails(model.objects.filter(**{name: value})) == ["ada", "late", "new", "plain"], name

    check(new)
    database.run()
    database.migrator("verify")
    check(new)
    database.migrator("rollback")
    check(old)


def test_a_column_that_is_not_widened_is_read(database: Database, old: Any) -> None:
    with override_settings(MIGRATOR_POLICY=database.policy()):
        assert make_model(encrypted).objects.values(*VALUES).get(pk=1) == old.objects.values(*VALUES).get(pk=1)


def test_every_way_to_write_seals_and_indexes(database: Database, new: Any) -> None:
    database.run()
    people = new.objects
    ada = people.get(pk=1)
    ada.email = "save@x.org"
    ada.save()
    bob = people.only("team").get(pk=2)
    bob.email = "fields@x.org"
    bob.save(update_fields=["email"])
    people.defer("email").get(pk=2).save()
    made = people.bulk_create([new(email=f"bulk{number}@x.org", points=number) for number in range(4)])
    made[0].email, made[0].points, made[1].points = "bulkupdate@x.org", None, 9
    people.bulk_update(made[:2], ["email", "points"])
    people.filter(email="bulk2@x.org").update(email="update@x.org", points=None)
    upsert = {"update_conflicts": True, "unique_fields": ["id"], "update_fields": ["email"]}
    people.bulk_create([new(pk=made[3].pk, email="upsert@x.org")], **upsert)
    people.get_or_create(email="got@x.org")
    assert not people.update_or_create(email="got@x.org", defaults={"born": date(2000, 1, 1)})[1]
    dump = serializers.serialize("python", [people.create(email="dumped@x.org")])
    assert "email_bidx" not in dump[0]["fields"]
    new(pk=dump[0]["pk"], email="raw@x.org").save_base(raw=True)

    expected = ["bulk1", "bulkupdate", "fields", "got", "raw", "save", "update", "upsert"]
    assert emails(people.filter(email__in=[f"{name}@x.org" for name in expected])) == emails(people) == expected
    assert emails(people.filter(points=9) | people.filter(born=date(2000, 1, 1))) == ["bulk1", "got"]
    assert set(database.column("SELECT encryption_version FROM people")) == {1}
    database.migrator("verify")


def test_a_row_that_is_sealed_in_part_is_finished_by_the_run(database: Database, new: Any) -> None:
    new.objects.filter(pk=1).update(phone="2")
    database.run()
    assert is_sealed(*database.column("SELECT email FROM people WHERE id = 1"))


def test_searches_cover_both_forms(database: Database, old: Any, new: Any) -> None:
    people = new.objects
    people.create(email="Cy@example.com", phone="3", friend_id=1)
    assert emails(people.filter(email__in=["ada@example.com", "Cy@example.com", None])) == ["Cy", "ada"]
    assert emails(people.filter(Q(email__iexact="ADA@example.com") | Q(email__iexact="cY@example.com"))) == [
        "Cy",
        "ada",
    ]
    assert emails(people.exclude(phone="3")) == ["ada", "bob"]
    assert emails(people.exclude(phone__in=["1"])) == ["Cy", "bob"]
    assert emails(people.filter(phone=None)) == emails(people.filter(phone__isnull=True)) == ["bob"]
    assert emails(people.filter(phone__in=[])) == []
    assert emails(people.exclude(note="")) == ["ada"]
    assert emails(people.filter(friend__email="ada@example.com")) == ["Cy"]
    assert emails(people.exclude(person__email="Cy@example.com")) == ["Cy", "bob"]
    assert people.select_related("friend").get(phone="3").friend.born == VALUES["born"]
    assert [person.friends for person in people.annotate(friends=Count("person")).order_by("pk")] == [1, 0, 0]
    assert people.distinct().count() == len(people.filter(pk=1).union(people.all())) == 3

    old.objects.filter(pk=3).update(email="changed@example.com")
    assert not people.filter(email="Cy@example.com").exists()
    database.query("UPDATE people SET born = ? WHERE id = 2", '{"v":1,"alg":"AES-GCM-256","kid":"')
    with pytest.raises(DamagedError):
        people.get(pk=2)


def test_what_ciphertext_cannot_answer_raises(new: Any) -> None:
    people = new.objects
    misuses: list[Callable[[], Any]] = [
        lambda: people.filter(email__contains="a"),
        lambda: people.filter(born__year=1990),
        lambda: people.filter(profile__bb=1),
        lambda: people.filter(points__gt=1),
        lambda: people.filter(phone__iexact="a"),
        lambda: people.filter(note="hello"),
        lambda: people.filter(email=F("phone")),
        lambda: people.filter(team=F("points")),
        lambda: people.filter(team__in=people.values("points")),
        lambda: people.filter(email__in=people.values("email")),
        lambda: people.filter(team=Subquery(people.values("points")[:1])),
        lambda: people.order_by("email"),
        lambda: people.order_by("friend__email"),
        lambda: people.values("email").order_by("-email"),
        lambda: people.values("phone").distinct(),
        lambda: people.values("phone").union(people.values("phone")),
        lambda: people.values("phone").annotate(Count("pk")),
        lambda: people.annotate(lower=Lower("email")),
        lambda: people.aggregate(Max("points")),
        lambda: people.all()[:2].aggregate(Max("points")),
        lambda: people.dates("born", "year"),
        lambda: people.update(points=F("points") + 1),
        lambda: people.update(team=F("points")),
        lambda: people.update(email_bidx="x"),
        lambda: people.create(email=Lower(models.Value("X"))),
        lambda: people.bulk_create([new()], update_conflicts=True, unique_fields=["email"], update_fields=["team"]),
    ]
    for misuse in misuses:
        with pytest.raises(UnsupportedError):
            list(misuse())


def test_a_duplicate_of_a_row_with_no_index_is_refused(new: Any) -> None:
    people = new.objects
    cy = people.create(email="cy@example.com", team=2, phone="1")
    duplicates: list[Callable[[], Any]] = [
        lambda: people.create(email="ada@example.com"),
        lambda: people.create(email="ADA@example.com"),
        lambda: people.create(email="cy@example.com"),
        lambda: people.create(email="other@example.com", phone="1"),
        lambda: people.bulk_create([new(email="other@example.com"), new(email="bob@example.com")]),
        lambda: people.bulk_update([new(pk=cy.pk, email="bob@example.com")], ["email"]),
        lambda: people.filter(pk=cy.pk).update(email="bob@example.com"),
        lambda: people.filter(pk=cy.pk).update(team=F("team") - 1),
        lambda: people.create(email="other@example.com", points=-1),
    ]
    for duplicate in duplicates:
        with pytest.raises(IntegrityError):
            duplicate()
    people.bulk_create([new(email="ada@example.com"), new(email="di@example.com")], ignore_conflicts=True)
    people.get(pk=1).save()
    assert emails(people) == ["ada", "bob", "cy", "di"]
    if connection.vendor == "postgresql":
        with pytest.raises(DataError, match="too long"):
            people.update(phone="1" * 21)


def test_forms_validate_as_before(old: Any, new: Any) -> None:
    form = modelform_factory(new, fields="__all__")
    kinds = {name: type(field) for name, field in modelform_factory(old, fields="__all__").base_fields.items()}
    assert {name: type(field) for name, field in form.base_fields.items()} == kinds
    assert form({"email": "cy@example.com", "team": 1, "born": "2000-01-02"}).save().born == date(2000, 1, 2)
    for taken in ("ada@example.com", "cy@example.com"):
        assert "already exists" in str(form({"email": taken, "team": 1}).errors["email"])
    assert "points" in form({"email": "di@example.com", "team": 1, "points": -1}).errors
    new.objects.get(email="cy@example.com").full_clean()
    with pytest.raises(ValidationError, match="Team and Phone"):
        new(email="di@example.com", phone="1").full_clean()


def test_once_plaintext_is_refused_none_reaches_the_database(database: Database, new: Any) -> None:
    with override_settings(MIGRATOR_POLICY=database.policy(plaintext="refuse")):
        with pytest.raises(PlaintextError):
            new.objects.get(pk=1)
        database.run()
        with CaptureQueriesContext(connection) as queries:
            new.objects.create(email="cy@example.com")
            assert new.objects.get(email__iexact="ada@example.com").pk == 1
    assert "@example" not in str(queries.captured_queries)


def test_constraints_move_to_the_blind_index_or_are_errors(tmp_path: Path) -> None:
    database = Database("sqlite", tmp_path)
    database.write_policy({"people": {"fields": FIELDS}})
    constraints = [
        models.UniqueConstraint(fields=["born", "team"], name="plain"),
        models.UniqueConstraint(fields=["note"], name="no_lookup"),
        models.UniqueConstraint(Lower("email"), name="lower"),
        models.UniqueConstraint(fields=["phone"], condition=Q(team=1), name="partial"),
        models.CheckConstraint(condition=Q(points__lt=9), name="small"),
    ]
    with override_settings(MIGRATOR_POLICY=database.policy()):
        meta = make_model(encrypted, constraints=constraints)._meta  # noqa: SLF001
        errors = {
            (field.name, error.id[-4:]) for field in meta.fields for error in field.check() if "migrator" in error.id
        }
    assert errors == {("note", "E001"), ("email", "E002"), ("phone", "E002"), ("points", "E002")}
    mirrored = {each.fields for each in meta.constraints if getattr(each, "unique", False)}
    assert mirrored == {("email_bidx",), ("team", "phone_bidx"), ("born_bidx", "team")}


@pytest.mark.parametrize("options", [{"bind": "row"}, {"when": "team = 1"}, {"into": "twin"}])
def test_a_setting_that_needs_the_row_is_refused(tmp_path: Path, options: dict[str, str]) -> None:
    database = Database("sqlite", tmp_path)
    database.write_policy({"people": {"fields": FIELDS | {"note": options}}})
    with override_settings(MIGRATOR_POLICY=database.policy()), pytest.raises(PolicyError, match="no ORM field"):
        make_model(encrypted)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_rebuild_does_not_drop_a_twin_that_the_model_lacks(database: Database, old: Any) -> None:
    database.write_policy({"people": {"fields": {"note": {"into": "twin"}}}})
    database.run()
    field: Any = models.IntegerField(default=1)
    field.set_attributes_from_name("age")
    with pytest.raises(UnsupportedError, match="would drop twin"), connection.schema_editor() as editor:
        editor.add_field(old, field)


def test_an_inherited_field_is_written_in_its_own_table(database: Database, new: Any) -> None:
    def subclass(name: str, **options: Any) -> Any:
        meta = type("Meta", (), {"app_label": "harness", "apps": new._meta.apps, **options})  # noqa: SLF001
        return type(name, (new,), {"__module__": __name__, "Meta": meta})

    child, proxy = subclass("Child"), subclass("Proxy", proxy=True)
    with connection.schema_editor() as editor:
        editor.create_model(child)
    child.objects.create(email="cy@example.com")
    child.objects.filter(email="cy@example.com").update(email="di@example.com")
    proxy.objects.filter(email="bob@example.com").update(email="ed@example.com")
    assert emails(child.objects.filter(email="di@example.com")) == ["di"]
    assert emails(proxy.objects.filter(email="ed@example.com")) == ["ed"]
    assert list(map(is_sealed, database.column("SELECT email FROM people ORDER BY id"))) == [False, True, True]
    for model in (child, proxy):
        with pytest.raises(IntegrityError):
            model.objects.filter(email="di@example.com").update(email="ada@example.com")


def test_a_migration_fills_a_new_field_only_where_no_index_is_needed(database: Database, new: Any) -> None:
    def add(name: str) -> None:
        field: Any = encrypted(models.CharField(max_length=9, default="none"), name=f"people.{name}")
        field.set_attributes_from_name(f"{name}2")
        field.model = new
        with connection.schema_editor() as editor:
            editor.add_field(new, field)

    with pytest.raises(UnsupportedError, match="without its blind index"):
        add("phone")
    add("note")
    assert list(map(is_sealed, database.column("SELECT note2 FROM people"))) == [True, True]


@pytest.mark.parametrize(
    ("database", "sees_state"), [("sqlite", True), ("postgres", True), ("postgres", False)], indirect=["database"]
)
def test_a_wrong_lookup_key_is_refused(database: Database, new: Any, *, sees_state: bool) -> None:
    if not sees_state:
        connection.settings_dict["USER"] = database.add_role("people")

    def add_and_find(name: str, **keys: Any) -> None:
        connection.close()
        with override_settings(MIGRATOR_POLICY=database.policy(**keys)), transaction.atomic():
            new.objects.create(email=f"{name}@example.com")
            assert emails(new.objects.filter(email__in=["ada@example.com", f"{name}@example.com"])) == ["ada", name]

    add_and_find("before")
    database.run()
    add_and_find("between")
    database.rotate()
    with override_settings(MIGRATOR_POLICY=database.policy(key=NEW_KEY)):
        assert new.objects.get(pk=1).email == "ada@example.com"
        for attempt in [
            lambda: new.objects.filter(email="ada@example.com").exists(),
            lambda: new.objects.create(email="ada@example.com"),
            lambda: new.objects.bulk_create([new(email="ada@example.com")]),
            lambda: new.objects.filter(pk=2).update(email="ada@example.com"),
        ]:
            with pytest.raises(InvalidKeyError, match="keys export --lookup"):
                attempt()
    add_and_find("later", key=NEW_KEY, lookup_key=LOOKUP_KEY)
    database.migrator("verify", key=NEW_KEY)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_first_write_still_waits_for_the_lock(database: Database, new: Any) -> None:
    database.run()
    connection.close()
    with closing(sqlite3.connect(database.url, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.3, other.rollback)
        release.start()
        with transaction.atomic():
            new.objects.create(email="cy@example.com")
        release.join()
