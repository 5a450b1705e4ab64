"""YAML as migrator reads it: scalars stay text, and the setting that reads one decides what it means."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from .errors import PolicyError

_DEEPEST = 64
_TAGS = (None, "tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# libyaml is the parser that migrator uses. Only its events are read, so no object is ever constructed.
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True)
class Node:
    """A value with its aliases and merges resolved. `is_plain` is false for text in quotes."""

    content: "str | list[Node] | dict[str, Node]" = field(repr=False)
    location: str
    is_plain: bool = False

    @property
    def is_null(self) -> bool:
        """Whether it is nothing, or a word for nothing."""
        return self.is_plain and self.content in ("", "~", "null", "Null", "NULL")

    @property
    def flag(self) -> bool | None:
        """True or false, if it is a word for either."""
        return _FLAGS.get(str(self.content).lower()) if self.is_plain else None

    @property
    def integer(self) -> int | None:
        """The number, if it is one."""
        digits = self.content.replace("_", "").removeprefix("+") if isinstance(self.content, str) else ""
        return int(digits) if digits.isascii() and digits.isdigit() else None

    @property
    def items(self) -> "list[Node]":
        """The items of a list. Any other value stands for a list of one."""
        return self.content if isinstance(self.content, list) else [self]

    def error(self, message: str) -> PolicyError:
        """Return an error that points here."""
        return PolicyError(f"{self.location}: {message}")

    def name(self, subject: str) -> str:
        """Read a name where nothing else could stand."""
        if not isinstance(self.content, str) or not self.content:
            raise self.error(f"{subject} must be a name")
        return self.content

    def name_setting(self, subject: str) -> str:
        """Read a name as a setting's whole value, where a bare `null` or `no` more likely means none."""
        if self.is_null or self.flag is not None:
            raise self.error(f"{subject} takes a name: remove the setting, or put the name in quotes")
        return self.name(subject)

    def word(self, subject: str, choices: Collection[str]) -> str:
        """Read one of `choices`."""
        if not isinstance(self.content, str) or self.content not in choices:
            raise self.error(f"{subject} must be one of {', '.join(choices)}")
        return self.content

    def mapping(self, subject: str, keys: Collection[str] | None = None) -> "dict[str, Node]":
        """Read a mapping, with no key that is not among `keys`."""
        if not isinstance(self.content, dict):
            raise self.error(f"{subject} must be a mapping")
        for key, value in self.content.items():
            if keys is not None and key not in keys:
                raise value.error(f"unknown key `{key}` in {subject}: correct it, or upgrade migrator_fields")
        return self.content


def read(source: bytes, file: str) -> Node:
    """Return the one document in a file's bytes."""
    try:
        documents = _Composer(yaml.parse(source, Loader=_PARSER), file).documents()
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a database's password.
        mark = getattr(error, "problem_mark", None)
        location = f"{file}:{mark.line + 1}:{mark.column + 1}" if mark else file
        raise PolicyError(f"{location}: this is not valid YAML; `migrator plan` says why") from None
    if not documents:
        raise PolicyError(f"{file}: the policy is empty")
    if len(documents) > 1:
        raise documents[1].error("a second YAML document starts here")
    return documents[0]


class _Composer:
    def __init__(self, events: Iterator[Any], file: str) -> None:
        self._events = events
        self._file = file
        self._anchors: dict[str, Node] = {}

    def documents(self) -> list[Node]:
        roots = [self._next(depth=0) for event in self._events if isinstance(event, yaml.DocumentStartEvent)]
        return [root for root in roots if root is not None and not root.is_null]

    def _next(self, depth: int) -> Node | None:
        """Return None at the end of the enclosing list or mapping."""
        event = next(self._events)
        if isinstance(event, yaml.CollectionEndEvent):
            return None
        location = f"{self._file}:{event.start_mark.line + 1}:{event.start_mark.column + 1}"
        if event.__class__ is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise PolicyError(f"{location}: no anchor of this name ends before the alias")
            return self._anchors[event.anchor]
        if event.tag not in _TAGS:
            raise PolicyError(f"{location}: a policy has no YAML tags")
        if depth > _DEEPEST:
            raise PolicyError(f"{location}: the policy is nested more than {_DEEPEST} levels deep")

        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, location, is_plain=not event.style and event.tag is None)
        else:
            children = list(iter(lambda: self._next(depth + 1), None))
            node = Node(children if isinstance(event, yaml.SequenceStartEvent) else _entries(children), location)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node


def _entries(children: list[Node]) -> dict[str, Node]:
    own: dict[str, Node] = {}
    merged: dict[str, Node] = {}
    seen = set()
    for key, value in zip(children[::2], children[1::2], strict=True):
        name = key.name("a key")
        if name in seen:
            raise key.error(f"`{name}` is repeated")
        seen.add(name)
        if name == "<<" and key.is_plain:
            # An earlier source wins over a later one, and the mapping's own keys over both.
            for source in value.items:
                merged = source.mapping("what `<<` merges") | merged
        else:
            own[name] = value
    return merged | own
