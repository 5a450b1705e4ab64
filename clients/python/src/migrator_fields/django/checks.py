"""System checks for the constraints that cannot follow a field into its blind index."""

from typing import Any

from django.core import checks
from django.db import models


def unique_groups(model: Any) -> list[tuple[str, ...]]:
    """Return the names of the fields in each plain unique key of a model's table."""
    meta = model._meta.concrete_model._meta
    groups = [(field.name,) for field in meta.local_fields if field.unique]
    groups += [tuple(names) for names in meta.unique_together]
    groups += [constraint.fields for constraint in meta.constraints if _is_plain_unique(constraint)]
    return list(dict.fromkeys(tuple(meta.get_field(name).name for name in _known(meta, names)) for names in groups))


def check_constraints(field: Any) -> list[checks.Error]:
    """Return an error for each promise about an encrypted field that the database would stop keeping."""
    meta = field.model._meta
    errors = []
    if not field.policy_field.index_column and any(field.name in names for names in unique_groups(field.model)):
        hint = "Add `lookup: {}` to it in the policy, and its blind index is made unique."
        errors.append(checks.Error("This field is unique, and has no blind index.", hint, field, "migrator.E001"))
    for rule in [*meta.constraints, *meta.indexes]:
        if not _is_plain_unique(rule) and field.name in _names_read(rule):
            hint = "Remove it, or make it a plain unique key; `normalize` in the policy can stand in for Lower()."
            errors.append(checks.Error(f"{rule.name} would see only ciphertext.", hint, field, "migrator.E002"))
    for relation in meta.related_objects:
        if field.name in (getattr(relation.field, "to_fields", None) or ()):
            hint = "Have it refer to the primary key."
            errors.append(checks.Error(f"{relation.field} would join by ciphertext.", hint, field, "migrator.E003"))
    return errors


def _known(meta: Any, names: tuple[str, ...]) -> tuple[str, ...]:
    """Leave a key that names no field to Django's own checks."""
    known = {name for field in meta.local_fields for name in (field.name, field.attname)}
    return names if known.issuperset(names) else ()


def _is_plain_unique(rule: Any) -> bool:
    if not isinstance(rule, models.UniqueConstraint):
        return False
    return bool(rule.fields) and not rule.condition and not rule.deferrable and rule.nulls_distinct is not False


def _names_read(rule: Any) -> set[str]:
    names = set(rule.fields) if isinstance(rule, models.UniqueConstraint) else set()
    # An exclusion constraint pairs each expression with an operator.
    terms = [term[0] if isinstance(term, tuple) else term for term in getattr(rule, "expressions", ())]
    for term in [*terms, getattr(rule, "condition", None)]:
        if isinstance(term, str):
            names.add(term)
        elif term is not None:
            names |= models.Q(term).referenced_base_fields
    return names
