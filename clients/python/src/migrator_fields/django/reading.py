"""Lets a query fetch encrypted columns, and do nothing else with them."""

from typing import TYPE_CHECKING, Any

from django.db.models.expressions import Col, Ref

from .lookups import SealedCol

if TYPE_CHECKING:
    from django.db.models.sql.compiler import SQLCompiler as _Compiler
else:
    _Compiler = object


class ReadingCompiler(_Compiler):
    """A mixin for each of Django's compilers."""

    _is_in_select_list = False

    def compile(self, node: Any) -> Any:
        """Accept an encrypted column only as a whole item of the select list."""
        if isinstance(node, SealedCol) and self._is_in_select_list:
            return node.stored_sql(self), []
        # ORDER BY and an outer query name a selected column without compiling it again.
        if isinstance(node, Ref) and isinstance(source := _source(node), SealedCol):
            raise source.misuse()
        was_in_select_list, self._is_in_select_list = self._is_in_select_list, False
        try:
            return super().compile(node)
        finally:
            self._is_in_select_list = was_in_select_list

    def get_select(self, *args: Any, **kwargs: Any) -> Any:
        """Refuse a select list whose ciphertext would be compared: with another row's, or by an outer query."""
        self._is_in_select_list = True
        try:
            result = super().get_select(*args, **kwargs)
        finally:
            self._is_in_select_list = False
        query: Any = self.query
        is_set = query.combinator and not query.combinator_all
        if query.subquery or is_set or (query.distinct and not query.distinct_fields):
            selected = [expression for expression, _, _ in result[0]]
            for expression in selected:
                if isinstance(expression, SealedCol) and not _has_key_beside(expression, selected):
                    raise expression.misuse()
        return result

    def collapse_group_by(self, expressions: Any, having: Any) -> Any:
        """Leave out the encrypted columns of rows that are grouped by their key anyway."""
        sources = [_source(expression) for expression in expressions]
        kept = [
            expression
            for expression, source in zip(expressions, sources, strict=True)
            if not (isinstance(source, SealedCol) and _has_key_beside(source, sources))
        ]
        return super().collapse_group_by(kept, having)

    def get_converters(self, expressions: Any) -> Any:
        """Open each value before the backend's own converters see it."""
        converters: Any = super().get_converters(expressions)
        for position, expression in enumerate(expressions):
            field = getattr(expression, "output_field", None)
            if hasattr(field, "plain_class"):
                converters[position] = ([field.read], expression)  # type: ignore[union-attr]
        return converters


def _source(expression: Any) -> Any:
    return expression.get_source_expressions()[0] if isinstance(expression, Ref) else expression


def _has_key_beside(column: SealedCol, expressions: list[Any]) -> bool:
    """Whether the row's primary key is there too, so that rows differ just where their plaintext would."""
    present = {each.target for each in expressions if isinstance(each, Col) and each.alias == column.alias}
    meta: Any = column.target.model._meta
    return present.issuperset(meta.pk_fields)
