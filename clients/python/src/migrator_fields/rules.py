"""What a policy says about each of its fields."""

from collections.abc import Iterator
from dataclasses import dataclass

from .blind_index import STEPS
from .policy_yaml import Node

Settings = dict[str, Node]

_INHERITED_KEYS = {"format", "encoding", "digest", "pad", "empty"}
_INHERITED_KEYS |= {"container", "key_references", "derive", "use_tz", "cipher", "peer"}
_POLICY_KEYS = _INHERITED_KEYS | {"version", "database", "batch_size", "encrypt", "tables", "key_per_tier"}
_POLICY_KEYS |= {"preferences", "keychain"}
_TABLE_KEYS = {
    "fields",
    "key",
    "key_per",
    "version_column",
    "when",
    "guard",
    "context",
    "renamed_from",
    "record",
    "first",
}
_LIBRARY_KEYS = {"encoding", "digest", "type", "deterministic", "downcase", "key_from"}
_FIELD_KEYS = {"sensitivity", "bind", "foreign", "when", "lookup", "into", "renamed_from", "context", "checks"}
_FIELD_KEYS |= _INHERITED_KEYS | _LIBRARY_KEYS | {"paths", "as", "from"}
_TIERS = ("low", "medium", "high")
_USUAL_PAD = 32
_PADS = range(2, 65537)


@dataclass(frozen=True)
class Rules:
    """How one field is stored."""

    table: str
    column: str
    context: str
    bind: str
    pad: int | None
    # None where the field has no `lookup`.
    normalize: tuple[str, ...] | None
    keeps_empty: bool
    twin: str | None
    version_column: str | None
    has_condition: bool
    # Why this package cannot serve the field. It is raised on use, so that the policy's other fields still work.
    refusal: str | None

    @property
    def name(self) -> str:
        """The field as the policy names it."""
        return f"{self.table}.{self.column}"


def read_settings(root: Node) -> Settings:
    """Return the top level of a policy."""
    version = root.mapping("the policy").get("version")
    if version is None or version.integer != 1:
        raise (version or root).error("the policy must say `version: 1`")
    settings = root.mapping("the policy", _POLICY_KEYS)
    if "tables" not in settings and "preferences" not in settings:
        raise root.error("the policy lists no `tables`")
    return settings


def read_fields(policy: Settings) -> Iterator[Rules]:
    """Yield every field that a policy lists. One for `preferences` has none."""
    if "tables" not in policy:
        return
    for name, node in policy["tables"].mapping("`tables`").items():
        table = node.mapping(f"table {name}", _TABLE_KEYS)
        if "fields" not in table:
            raise node.error(f"table {name} lists no `fields`")
        for column, options in _fields(table["fields"]).items():
            yield _rules(name, column, policy, table, options)


def without_schema(table: str) -> str:
    """Return the table in `schema.table`."""
    return table.split(".", 1)[-1]


def _fields(node: Node) -> dict[str, Settings]:
    if isinstance(node.content, str):
        raise node.error("`fields` must be a list or a mapping")
    fields: dict[str, Settings] = {}
    for item in node.items:
        if isinstance(item.content, dict):
            entries = {name: _options(name, options) for name, options in item.content.items()}
        else:
            entries = {item.name("a field"): {}}
        if item is not node and len(entries) != 1:
            raise item.error("an item of `fields` names one field: indent its options further")
        if fields.keys() & entries.keys():
            raise item.error("this field is listed twice")
        fields |= entries
    return fields


def _options(name: str, node: Node) -> Settings:
    return {} if node.is_null else node.mapping(f"the options of field {name}", _FIELD_KEYS)


def _rules(table_name: str, column: str, policy: Settings, table: Settings, field: Settings) -> Rules:
    inherited = policy | field
    return Rules(
        table=table_name,
        column=column,
        context=_context(table_name, column, table, field),
        bind=_word(field, "bind", ("column", "row", "none"), default="column"),
        pad=_pad(inherited.get("pad")),
        normalize=_normalize(field.get("lookup")),
        keeps_empty=_word(inherited, "empty", ("keep", "encrypt"), default="encrypt") == "keep",
        twin=_name(field, "into"),
        version_column=_version_column(table.get("version_column")),
        has_condition="when" in table or "when" in field,
        refusal=_refusal(column, policy, table, field),
    )


def _context(table_name: str, column: str, table: Settings, field: Settings) -> str:
    """Values stay bound to the names of their first run."""
    first_table = _name(table, "context") or without_schema(_name(table, "renamed_from") or table_name)
    first_column = _name(field, "renamed_from") or column
    return _name(field, "context") or f"{first_table}.{first_column}"


def _refusal(column: str, policy: Settings, table: Settings, field: Settings) -> str | None:
    tier = _word(field, "sensitivity", _TIERS, default="high")
    if _TIERS.index(tier) < _TIERS.index(_word(policy, "encrypt", _TIERS[1:], default="medium")):
        return f"has `sensitivity: {tier}`, which this policy leaves as plaintext"
    unsupported = [*field.keys() & {"paths", "as", *_LIBRARY_KEYS}, *table.keys() & {"key_per", "record"}]
    if "key_per_tier" in policy and policy["key_per_tier"].flag is not False:
        unsupported.append("key_per_tier")
    if (format_name := _name(policy | field, "format")) not in (None, "envelope"):
        unsupported = [f"format: {format_name}"]
    if unsupported:
        return f"has `{min(unsupported)}`, which migrator_fields does not support"
    if "from" in field:
        return "has `from`, so it may hold ciphertext that would pass for plaintext: take `from` out after the run"
    # A twin that has become the field keeps the context of the plaintext column, and not its own former name.
    if "context" not in field and (_name(field, "renamed_from") or "").startswith(f"{column}_"):
        return "may have been renamed from its twin: give it the `context` that it was first encrypted under"
    return None


def _pad(node: Node | None) -> int | None:
    if node is None or node.flag is False:
        return None
    if node.flag:
        return _USUAL_PAD
    if node.integer not in _PADS:
        raise node.error(f"`pad` must be true, false, or a number from {_PADS[0]} to {_PADS[-1]}")
    return node.integer


def _normalize(lookup: Node | None) -> tuple[str, ...] | None:
    if lookup is None or lookup.flag is False:
        return None
    steps = None if lookup.flag else lookup.mapping("`lookup`", {"normalize"}).get("normalize")
    return tuple(step.word("a step of `normalize`", STEPS) for step in steps.items) if steps else ()


def _version_column(node: Node | None) -> str | None:
    if node is None:
        return "encryption_version"
    name = node.name_setting("`version_column`")
    return None if name.lower() == "none" else name


def _word(settings: Settings, key: str, choices: tuple[str, ...], default: str) -> str:
    return settings[key].word(f"`{key}`", choices) if key in settings else default


def _name(settings: Settings, key: str) -> str | None:
    return settings[key].name_setting(f"`{key}`") if key in settings else None
