"""SQLAlchemy's ORM and Core statements on a table that holds both forms."""

import enum
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pytest
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql, sqlite

from harness import KEY, LOOKUP_KEY, NEW_KEY, Database, is_sealed
from migrator_fields import InvalidKeyError, PlaintextError, Policy, UnsupportedError
from migrator_fields.sqlalchemy import Encrypted


class Mood(enum.Enum):
    GLAD = 1


TYPED: dict[str, tuple[Any, Any]] = {
    "born": (sa.Date, date(1990, 1, 2)),
    "seen": (sa.DateTime, datetime(2020, 1, 2, 3, 4, 5, 600)),
    "alarm": (sa.Time, time(6, 30)),
    "waited": (sa.Interval, timedelta(2, 3.5)),
    "balance": (sa.Numeric(10, 2), Decimal("12.50")),
    "weight": (sa.Float, 70.0),
    "points": (sa.Integer, 7),
    "is_ill": (sa.Boolean, True),
    "token": (sa.Uuid, uuid.UUID(int=2**127 + 2**126 + 171)),
    "profile": (sa.JSON().with_variant(postgresql.JSONB(), "postgresql"), {"c": None, "bb": [1.5, "é"]}),
    "photo": (sa.LargeBinary, b"\0\xff"),
    "mood": (sa.Enum(Mood, native_enum=False), Mood.GLAD),
}
VALUES = {name: value for name, (_, value) in TYPED.items()}
FIELDS = {name: {"lookup": {}, "pad": True} for name in TYPED} | {
    "email": {"lookup": {"normalize": ["lowercase"]}},
    "phone": {"lookup": {}},
    "plan": {"lookup": {}, "pad": True},
    "note": {"empty": "keep"},
}


def make_model(policy: Policy | None) -> Any:
    def wrap(kind: Any, name: str) -> Any:
        return Encrypted(kind, policy.field(f"people.{name}")) if policy else kind

    class Base(orm.DeclarativeBase):
        pass

    body = {name: orm.mapped_column(wrap(kind, name)) for name, (kind, _) in TYPED.items()} | {
        "id": orm.mapped_column(sa.Integer, primary_key=True),
        "team": orm.mapped_column(sa.Integer, default=1),
        "email": orm.mapped_column(wrap(sa.String(254), "email"), unique=True),
        "mobile": orm.mapped_column("phone", wrap(sa.String(20), "phone")),
        "plan": orm.mapped_column(wrap(sa.String(20), "plan"), default="free"),
        "note": orm.mapped_column(wrap(sa.Text, "note"), server_default=""),
    }
    table = {"__tablename__": "people", "__table_args__": (sa.UniqueConstraint("team", "phone"),)}
    return type("Person", (Base,), body | table)


@pytest.fixture
def session(database: Database) -> Iterator[orm.Session]:
    """A session on a table with two rows of plaintext."""
    engine = sa.create_engine(database.sqlalchemy, poolclass=sa.NullPool)
    old = make_model(None)
    old.metadata.create_all(engine)
    database.write_policy({"people": {"guard": False, "fields": FIELDS}})
    with orm.Session(engine) as session:
        session.add_all([old(email="ada@x.org", mobile="1", note="hello", **VALUES), old(email="bob@x.org")])
        session.commit()
        yield session


@pytest.fixture
def new(database: Database, session: orm.Session) -> Any:  # noqa: ARG001
    database.migrator("prepare")
    return make_model(database.policy())


def emails(session: orm.Session, model: Any, *conditions: Any) -> list[str]:
    found = sorted(email.split("@")[0] for email in session.scalars(sa.select(model.email).where(*conditions)))
    session.commit()
    return found


def test_every_type_is_read_and_found_in_every_state(database: Database, session: orm.Session) -> None:
    old, new, plain = (make_model(each) for each in (None, database.policy(), database.policy(writes="plaintext")))

    def check(model: Any, expected: list[str]) -> None:
        for row in session.execute(sa.select(*(getattr(model, name) for name in VALUES)).where(model.id != 2)):
            assert repr(tuple(row)) == repr(tuple(VALUES.values()))
        for name, value in VALUES.items() if expected else ():
            assert emails(session, model, getattr(model, name) == value) == expected, name
        session.commit()

    check(new, [])
    database.migrator("prepare")
    late = old(email="late@x.org", **VALUES | {"balance": Decimal("12.5")})
    for person in (late, new(email="new@x.org", **VALUES), plain(email="plain@x.org", **VALUES)):
        session.add(person)
        session.commit()
    assert list(map(is_sealed, database.column("SELECT born FROM people WHERE id > 3 ORDER BY id"))) == [True, False]
    check(new, ["ada", "late", "new", "plain"])
    database.run()
    database.migrator("verify")
    check(new, ["ada", "late", "new", "plain"])
    database.migrator("rollback")
    check(old, ["ada", "late", "new", "plain"])


def test_every_way_to_write_seals_and_indexes(database: Database, session: orm.Session, new: Any) -> None:
    database.run()
    table = new.__table__
    session.get_one(new, 1).email = "flush@x.org"
    session.get_one(new, 2).team = 5
    session.add_all(added := [new(email="add1@x.org", mobile="7"), new(email="add2@x.org")])
    session.flush()
    assert (added[0].plan, added[0].note) == ("free", "")
    session.execute(sa.insert(new), [{"id": 10 + n, "email": f"bulk{n}@x.org", "mobile": f"9{n}"} for n in range(6)])
    session.execute(sa.update(new), [{"id": 10, "email": "bykey@x.org"}, {"id": 11, "mobile": None}])
    session.execute(sa.update(new).where(new.email == "bulk2@x.org").values(email="orm@x.org", mobile="8"))
    session.query(new).filter_by(email="bulk3@x.org").update({new.email: "query@x.org", "mobile": sa.null()})
    by_id = table.update().where(table.c.id == sa.bindparam("row")).values(email=sa.bindparam("address"))
    session.connection().execute(by_id, [{"row": 14, "address": "many1@x.org"}, {"row": 15, "address": "many2@x.org"}])
    session.execute(table.insert().values([{"email": "multi1@x.org"}, {"email": "multi2@x.org"}]))
    assert session.scalars(sa.insert(new).values(id=30, email="back@x.org").returning(new)).one().email == "back@x.org"
    assert session.scalar(sa.update(new).where(new.id == 30).values(points=3).returning(new.points)) == 3
    session.execute(table.update().values(email_bidx="stale"))

    expected = ["add1", "add2", "back", "bob", "bulk1", "bykey", "flush", "many1", "many2", "multi1", "multi2", "orm"]
    expected += ["query"]
    assert emails(session, new, new.email.in_([f"{name}@x.org" for name in expected])) == expected
    assert emails(session, new, new.plan == "free") == expected
    assert set(database.column("SELECT encryption_version FROM people")) == {1}
    database.migrator("verify")


def test_searches_cover_both_forms(database: Database, session: orm.Session, new: Any) -> None:
    session.add(new(email="cy@x.org", mobile="3"))
    assert emails(session, new, new.email.in_(["ada@x.org", "cy@x.org"])) == ["ada", "cy"]
    assert emails(session, new, new.mobile != "3") == emails(session, new, ~(new.mobile == "3")) == ["ada"]
    assert emails(session, new, new.mobile.not_in(["1", "9" * 30])) == ["cy"]
    assert emails(session, new, new.mobile.is_(None)) == emails(session, new, new.mobile == None) == ["bob"]  # noqa: E711
    assert emails(session, new, new.mobile.in_([])) == []
    assert emails(session, new, new.note != "") == ["ada"]
    other = orm.aliased(new)
    assert emails(session, new, new.id == other.id - 1, other.email == "cy@x.org") == ["bob"]
    inner = orm.aliased(new, sa.select(new).subquery())
    assert emails(session, inner, inner.email == "cy@x.org") == ["cy"]
    assert session.query(new).distinct().count() == 3
    session.commit()
    database.query("UPDATE people SET email = 'changed@x.org' WHERE id = 3")
    assert emails(session, new, new.email == "cy@x.org") == []


def test_what_ciphertext_cannot_answer_raises(database: Database, session: orm.Session, new: Any) -> None:
    insert: Any = sqlite.insert if database.engine == "sqlite" else postgresql.insert
    other = orm.aliased(new)
    misuses: list[Callable[[], Any]] = [
        lambda: sa.select(new).where(new.email.like("a%")),
        lambda: sa.select(new).where(new.points > 1),
        lambda: sa.select(new).where(new.note == "hello"),
        lambda: sa.select(new).where(new.email == new.mobile),
        lambda: sa.select(new).where(new.email == sa.bindparam("address", "a")),
        lambda: sa.select(new).where(new.team == new.points),
        lambda: sa.select(new).where(new.is_ill),
        lambda: sa.select(new).where(sa.func.lower(new.email) == "a"),
        lambda: sa.select(new).where(new.team.in_(sa.select(new.points))),
        lambda: sa.select(new).order_by(new.email),
        lambda: sa.select(new).order_by(sa.desc(new.email)),
        lambda: sa.select(new.id).order_by("email"),
        lambda: sa.select(new.id).order_by(sa.desc("phone")),
        lambda: sa.select(new.id).order_by(sa.desc("points")),
        lambda: sa.select(new.id).order_by(sa.asc("points").nulls_last()),
        lambda: sa.select(new.id).order_by(sa.column("points")),
        lambda: sa.select(new.points.label("score")).order_by(sa.desc("score")),
        lambda: sa.select(new.id, sa.func.rank().over(order_by="points")),
        lambda: sa.select(new.id, sa.func.rank().over(partition_by="points")),
        lambda: sa.select(new.id, sa.func.rank(1).within_group("points")),
        lambda: sa.select(sa.func.count()).select_from(new).group_by("points"),
        lambda: sa.select(sa.func.count()).where(new.team == 1).group_by("points"),
        lambda: sa.select(sa.func.count()).select_from(sa.select(new).subquery()).group_by("points"),
        lambda: sa.select(sa.literal(1)).join_from(new, other, new.id == other.id).order_by(sa.desc("points")),
        lambda: sa.select(sa.select(new.id).order_by(sa.desc("points")).limit(1).subquery()),
        lambda: sa.union_all(sa.select(new.points), sa.select(new.points)).order_by(sa.desc("points")),
        lambda: sa.select(new.email).group_by(new.email),
        lambda: sa.select(new.email).distinct(),
        lambda: sa.union(sa.select(new.email), sa.select(new.email)),
        lambda: sa.select(sa.func.max(new.points)),
        lambda: sa.select(sa.select(sa.func.sum(new.points)).subquery()),
        lambda: sa.update(new).values(points=new.points + 1),
        lambda: sa.update(new).values(points=new.team),
        lambda: sa.update(new).values(team=new.points),
        lambda: sa.delete(new).where(sa.func.length(new.email) > 3),
        lambda: sa.insert(new).values(email=sa.func.lower("A")),
        lambda: sa.insert(new).from_select(["email"], sa.select(sa.literal("a"))),
        lambda: insert(new).values(id=1).on_conflict_do_update(index_elements=["id"], set_={"email": "a"}),
        lambda: sa.select(sa.insert(new).values(email="a").returning(new.id).cte()),
    ]
    for misuse in misuses:
        with pytest.raises(UnsupportedError):
            session.execute(misuse())


def test_a_duplicate_of_a_row_with_no_index_is_refused(session: orm.Session, new: Any) -> None:
    session.add(new(email="cy@x.org", team=2, mobile="1"))
    session.commit()
    for duplicate in [
        sa.insert(new).values(email="ada@x.org"),
        sa.insert(new).values(email="ADA@x.org"),
        sa.insert(new).values(email="cy@x.org"),
        sa.insert(new).values(email="other@x.org", mobile="1"),
        sa.update(new).where(new.id == 3).values(email="bob@x.org"),
        sa.update(new).where(new.id == 3).values(team=new.team - 1),
    ]:
        with pytest.raises(sa.exc.IntegrityError):
            session.execute(duplicate)
        session.rollback()
    session.get_one(new, 3).email = "bob@x.org"
    with pytest.raises(sa.exc.IntegrityError):
        session.commit()
    session.rollback()
    session.execute(sa.update(new).where(new.id == 1).values(email="Ada@x.org"))
    assert emails(session, new) == ["Ada", "bob", "cy"]


def test_once_plaintext_is_refused_none_reaches_the_database(database: Database, session: orm.Session) -> None:
    database.migrator("prepare")
    strict = make_model(database.policy(plaintext="refuse"))
    with pytest.raises(PlaintextError):
        session.get(strict, 1)
    session.rollback()
    database.run()
    sent: list[Any] = []
    sa.event.listen(session.get_bind(), "before_cursor_execute", lambda *arguments: sent.append(arguments[2:4]))
    session.add(strict(email="cy@x.org"))
    assert emails(session, strict, strict.email == "ada@x.org") == ["ada"]
    assert sent
    assert "@x.org" not in str(sent)


def test_create_all_leaves_nothing_for_prepare_to_do(database: Database) -> None:
    database.write_policy({"people": {"fields": FIELDS | {"seen": {}}}})
    policy = database.policy()
    model = make_model(policy)
    table = model.__table__
    sa.Index("later", table.c.born, table.c.team, unique=True)
    model.metadata.create_all(sa.create_engine(database.sqlalchemy, poolclass=sa.NullPool))
    assert "schema_changed" not in database.migrator("prepare", "--json")
    with pytest.raises(UnsupportedError, match="server_default"):
        sa.Table(
            "t", sa.MetaData(), sa.Column("a", Encrypted(sa.Text, policy.field("people.email")), server_default="x")
        )


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_time_with_a_zone_is_indexed_in_utc(database: Database) -> None:
    database.query("CREATE TABLE t (id integer PRIMARY KEY, at timestamptz)")
    database.query("INSERT INTO t VALUES (1, '2020-01-02 09:00+09')")
    database.write_policy({"t": {"fields": {"at": {"lookup": {}}}}})
    database.run()
    at: sa.Column[datetime] = sa.Column("at", Encrypted(sa.DateTime(timezone=True), database.policy().field("t.at")))
    sa.Table("t", sa.MetaData(), at)
    moment = datetime(2020, 1, 2, tzinfo=UTC)
    with sa.create_engine(database.sqlalchemy, poolclass=sa.NullPool).connect() as connection:
        assert connection.scalar(sa.select(at).where(at == moment)) == moment


def test_a_write_inside_another_construct_is_indexed(database: Database, session: orm.Session, new: Any) -> None:
    database.run()
    table = new.__table__

    def rename(row: int, email: str) -> None:
        session.execute(sa.lambda_stmt(lambda: table.update().where(table.c.id == row).values(email=email)))

    rename(1, "first@x.org")
    rename(2, "second@x.org")
    inner = sa.insert(new).values(email="third@x.org").returning(new)
    assert session.scalars(sa.select(new).from_statement(inner)).one().email == "third@x.org"
    expected = ["first", "second", "third"]
    assert emails(session, new, new.email.in_([f"{name}@x.org" for name in expected])) == expected
    database.migrator("verify")


def test_relationships_load_encrypted_columns(database: Database, session: orm.Session, new: Any) -> None:
    team: Any = type(
        "Team",
        new.__bases__,
        {
            "__tablename__": "teams",
            "id": orm.mapped_column(sa.Integer, primary_key=True),
            "members": orm.relationship(new, primaryjoin="Team.id == foreign(Person.team)"),
        },
    )
    new.metadata.create_all(session.get_bind())
    database.query("INSERT INTO teams VALUES (1)")
    database.run()
    for load in (orm.lazyload, orm.joinedload, orm.selectinload, orm.subqueryload):
        session.expunge_all()
        query = sa.select(team).where(team.members.any(new.email == "bob@x.org")).options(load(team.members))
        found = session.scalars(query.order_by(sa.desc("id")).limit(1)).unique().one()
        assert {member.email for member in found.members} == {"ada@x.org", "bob@x.org"}
    with pytest.raises(UnsupportedError):
        session.execute(sa.select(team).join(team.members).order_by(sa.desc("points")))


def test_a_plain_column_may_be_named_by_a_string(session: orm.Session, new: Any) -> None:
    assert session.scalars(sa.select(new).order_by(sa.desc("id"))).first().email == "bob@x.org"
    assert session.scalar(sa.select(sa.func.count()).select_from(new).group_by("team")) == 2
    inner = sa.select(new.id.label("points")).subquery()
    assert session.scalars(sa.select(inner).order_by(sa.desc("points"))).all() == [2, 1]


@pytest.mark.parametrize(
    ("database", "sees_state"), [("sqlite", True), ("postgres", True), ("postgres", False)], indirect=["database"]
)
@pytest.mark.usefixtures("new")
def test_a_wrong_lookup_key_is_refused(database: Database, *, sees_state: bool) -> None:
    url = sa.make_url(database.sqlalchemy)
    engine = sa.create_engine(
        url if sees_state else url.set(username=database.add_role("people")), poolclass=sa.NullPool
    )

    def add_and_find(name: str, **keys: Any) -> None:
        model = make_model(database.policy(**keys))
        with orm.Session(engine) as session:
            session.add(model(email=f"{name}@x.org"))
            assert emails(session, model, model.email.in_(["ada@x.org", f"{name}@x.org"])) == ["ada", name]

    def refuse(**keys: Any) -> None:
        model = make_model(database.policy(plaintext="refuse", **keys))
        with orm.Session(engine) as session:
            for statement in [
                sa.select(model).where(model.email == "ada@x.org"),
                sa.select(model).options(orm.with_loader_criteria(model, model.email == "ada@x.org")),
                sa.insert(model).values(email="ada@x.org"),
                sa.insert(model).values([{"email": "ada@x.org"}, {"email": "bob@x.org"}]),
                sa.update(model).where(model.id == 2).values(email="ada@x.org"),
            ]:
                with pytest.raises(InvalidKeyError, match="keys export --lookup"):
                    session.execute(statement)
            session.add_all([model(email="ada@x.org"), model(email="bob@x.org")])
            with pytest.raises(InvalidKeyError):
                session.commit()

    add_and_find("before")
    database.run()
    add_and_find("between")
    refuse(key=NEW_KEY)
    database.rotate()
    refuse(key=NEW_KEY)
    if sees_state:
        refuse(key=NEW_KEY, lookup_key=KEY)
    add_and_find("later", key=NEW_KEY, lookup_key=LOOKUP_KEY)
    database.migrator("verify", key=NEW_KEY)
