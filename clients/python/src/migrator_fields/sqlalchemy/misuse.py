"""Lets a statement fetch and search encrypted columns, and do nothing else with them."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.default import StrCompileDialect
from sqlalchemy.sql.visitors import HasTraverseInternals

from migrator_fields.errors import UnsupportedError

from .searching import AsStored, misuse
from .types import Encrypted, encrypted_columns

_MOST_REMEMBERED = 2000
# Fetched columns have rules of their own, and an encrypted column's assignment is for `Write` to judge.
_NOT_WALKED = (
    "_raw_columns",
    "_returning",
    "_return_defaults_columns",
    "_supplemental_returning",
    "_values",
    "_multi_values",
    "_correlate",
    "_correlate_except",
)

_accepted: set[Any] = set()


def refuse_misuse(statement: Any) -> None:
    """Raise if a statement would sort, group, compare or compute by ciphertext. Each shape is looked at once."""
    shape = statement._generate_cache_key() if hasattr(statement, "_generate_cache_key") else None
    if shape is not None and shape.key in _accepted:
        return
    _Walk(statement).visit(statement)
    if shape is not None:
        if len(_accepted) > _MOST_REMEMBERED:
            _accepted.clear()
        _accepted.add(shape.key)


class _Walk:
    def __init__(self, statement: Any) -> None:
        self._top = getattr(statement, "element", statement)
        self._seen: dict[tuple[int, int], Any] = {}
        # The innermost SELECT around what is being visited. It decides which column a name stands for.
        self._select: Any = None

    def visit(self, element: Any) -> None:
        outer = self._select
        if isinstance(element, sa.Select | sa.CompoundSelect):
            self._select = element
        place = (id(element), id(self._select))
        if place not in self._seen and not isinstance(element, AsStored | sa.TableClause):
            self._seen[place] = element
            self._visit_new(element)
        self._select = outer

    def _visit_new(self, element: Any) -> None:
        if _is_encrypted(element):
            raise misuse(element.type)
        if self._select is not None and (name := _name_in(element)):
            _refuse_name(name, self._select)
        if isinstance(element, sa.Select | sa.CompoundSelect):
            self._visit_select(element)
        if isinstance(element, sa.UpdateBase):
            self._visit_write(element)
        children: list[Any]
        if isinstance(element, sa.ColumnClause):
            children = [] if element.table is None else [element.table]
        else:
            children = list(HasTraverseInternals.get_children(element, omit_attrs=_NOT_WALKED))
        for child in children:
            self.visit(child)

    def _visit_select(self, select: Any) -> None:
        for column in getattr(select, "_raw_columns", ()):
            self._visit_fetched(column)
        selected = list(select.selected_columns)
        is_distinct = getattr(select, "_distinct", False) and not select._distinct_on
        is_set = isinstance(select, sa.CompoundSelect) and select.keyword.value != "UNION ALL"
        for column in filter(_is_encrypted, selected if is_distinct or is_set else ()):
            if not _has_key_beside(column, selected):
                raise misuse(column.type)

    def _visit_write(self, write: Any) -> None:
        if write is not self._top and not write.is_delete and encrypted_columns(write.table):
            raise UnsupportedError(f"{write.table} has encrypted columns, and cannot be written inside a statement")
        for column in write._returning:
            self._visit_fetched(column)
        for value in (getattr(write, "_values", None) or {}).values():
            self.visit(value)
        if getattr(write, "select", None) is not None:
            for column in filter(_is_encrypted, write.select.selected_columns):
                raise misuse(column.type)

    def _visit_fetched(self, column: Any) -> None:
        while isinstance(column, sa.Label):
            column = column.element
        if not _is_encrypted(column):
            self.visit(column)
        elif isinstance(column, sa.ScalarSelect):
            self.visit(column.element)
        elif not isinstance(column, sa.ColumnClause):
            raise misuse(column.type)
        elif column.table is not None:
            self.visit(column.table)


def _is_encrypted(element: Any) -> bool:
    is_expression = isinstance(element, sa.ColumnElement) and not isinstance(element, sa.BindParameter)
    return is_expression and isinstance(element.type, Encrypted)


def _name_in(element: Any) -> str | None:
    """Return the name in `desc("email")`, `over(order_by="email")`, `column("email")` and the like."""
    if getattr(element, "__visit_name__", None) == "textual_label_reference":
        return str(element.element)
    if isinstance(element, sa.ColumnClause) and element.table is None and not element.is_literal:
        return element.name
    return None


def _refuse_name(name: str, select: Any) -> None:
    """Raise if the name could be an encrypted column's. Which of two namesakes wins differs from clause to clause."""
    for columns in [select.selected_columns, *(getattr(source, "columns", {}) for source in _sources(select))]:
        for key, column in columns.items():
            if _is_encrypted(column) and name in (key, column.key, getattr(column, "name", None)):
                raise misuse(column.type)


def _sources(select: Any) -> list[Any]:
    """Return what is in FROM. `get_final_froms` would compile the whole statement, and for the wrong engine."""
    if not isinstance(select, sa.Select):
        return []
    dialect = StrCompileDialect()
    state: Any = select._compile_state_factory(select, dialect.statement_compiler(dialect, None))
    return list(state._get_display_froms())


def _has_key_beside(column: Any, selected: list[Any]) -> bool:
    """Whether the row's primary key is there too, so that rows differ just where their plaintext would."""
    present = {base for each in selected for base in each.base_columns}
    tables = [base.table for base in column.base_columns if isinstance(base, sa.Column)]
    return bool(tables) and all(table.primary_key and present.issuperset(table.primary_key) for table in tables)
