"""Gives each connection its check of the lookup key."""

from typing import Any

import sqlalchemy as sa

from migrator_fields.lookup_key_check import LookupKeyCheck

from .searching import Form
from .types import Encrypted


def check_lookup_key(conn: sa.Connection, context: Any, **_: Any) -> None:
    """Raise if a statement would index or search under another key than the database's.

    It goes by the compiled parameters, since only they include what the ORM adds, such as a relationship's criteria.
    """

    def query(sql: str) -> list[Any]:
        return list(conn.exec_driver_sql(sql, execution_options={"no_parameters": True}))

    compiled = getattr(context, "compiled", None)
    for parameter in getattr(compiled, "bind_names", ()):
        kind = parameter.type.encrypted if isinstance(parameter.type, Form) else parameter.type
        if isinstance(kind, Encrypted):
            if LookupKeyCheck not in conn.info:
                conn.info[LookupKeyCheck] = LookupKeyCheck(conn.dialect.name)
            conn.info[LookupKeyCheck].require(kind.field, query)
