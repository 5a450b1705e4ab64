"""Where this package joins Django.

A field alone cannot see `QuerySet.update`, an ORDER BY or a migration. So the compilers and the schema editor each get
a mixin, which does nothing for a model with no encrypted field.
"""

import importlib
import importlib.util
from collections.abc import Callable
from functools import cache
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.operations import BaseDatabaseOperations
from django.db.backends.signals import connection_created
from django.db.models.signals import class_prepared

from .companions import add_companions
from .lookup_key import start_check
from .reading import ReadingCompiler
from .schema import CarefulSchemaEditor
from .writing import InsertCompiler, UpdateCompiler

_COMPILERS = {"SQLInsertCompiler": InsertCompiler, "SQLUpdateCompiler": UpdateCompiler}


def install() -> None:
    """Put the mixins in place, for every connection."""
    find_compiler = BaseDatabaseOperations.compiler

    def compiler(self: BaseDatabaseOperations, compiler_name: str) -> type:
        base: Any = find_compiler(self, compiler_name)
        return _mixed(_COMPILERS.get(compiler_name, ReadingCompiler), base)

    def schema_editor(self: BaseDatabaseWrapper, *args: Any, **kwargs: Any) -> Any:
        return _mixed(CarefulSchemaEditor, self.SchemaEditorClass)(self, *args, **kwargs)

    BaseDatabaseOperations.compiler = compiler  # type: ignore[method-assign]
    BaseDatabaseWrapper.schema_editor = schema_editor  # type: ignore[method-assign]
    class_prepared.connect(add_companions)
    connection_created.connect(start_check)
    if importlib.util.find_spec("_sqlite3"):
        _let_envelopes_past_sqlite_converters()


@cache
def _mixed(mixin: type, base: type) -> type:
    return type(base.__name__, (mixin, base), {})


def _let_envelopes_past_sqlite_converters() -> None:
    """Django has the driver parse columns by their declared type, which would turn an envelope into None or False."""
    driver = importlib.import_module("django.db.backends.sqlite3.base").Database

    def sparing_envelopes(convert: Callable[[bytes], Any]) -> Callable[[bytes], Any]:
        return lambda data: data.decode(errors="surrogateescape") if b'"' in data else convert(data)

    for name in ("BOOL", "DATE", "TIME", "DATETIME", "TIMESTAMP"):
        driver.register_converter(name, sparing_envelopes(driver.converters[name]))
