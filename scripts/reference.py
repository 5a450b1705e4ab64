"""Prints docs/reference.md, from the program that is its argument and the policy's schema. See `make reference`."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

SCHEMA = json.loads((Path(__file__).parent.parent / "policies/schema.json").read_text(encoding="utf-8"))
DEFINITIONS = SCHEMA["definitions"]
LEVELS = {
    "At the top": SCHEMA,
    "In a table": DEFINITIONS["table"],
    "In a field": DEFINITIONS["field"],
    "In `lookup`": DEFINITIONS["lookup"],
    "In `keychain`": SCHEMA["properties"]["keychain"],
    "In a preference": DEFINITIONS["preference"],
    "In a secret": DEFINITIONS["secret"],
}


def spelled(value: object) -> str:
    """Return a value as a policy has it."""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def row(key: str, level: dict[str, Any]) -> str:
    """Return the line of a table that describes one key."""
    rule = level["properties"][key]
    is_shared = "$ref" in rule
    if is_shared:
        rule = DEFINITIONS[rule["$ref"].rsplit("/", 1)[1]]
    meaning = rule["description"]
    if "enum" in rule:
        meaning += f" One of {', '.join(map(spelled, rule['enum']))}."
    if "maximum" in rule:
        meaning += f" From {rule['minimum']:,} to {rule['maximum']:,}."
    if is_shared and level is SCHEMA:
        meaning = "The default for the fields' key of this name."
    default = spelled(rule["default"]) if "default" in rule else ""
    return f"| `{key}` | {'required' if key in level.get('required', []) else default} | {meaning} |"


def main() -> None:
    """Print the page."""
    command = [sys.argv[1], "manual", "--markdown"]
    reference = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout  # noqa: S603
    lines = ["<!-- Written by `make reference`. Edit the source, and not this page. -->", "", reference]
    lines.append("## Policy keys")
    for title, level in LEVELS.items():
        lines += ["", f"### {title}", "", "| key | default | meaning |", "|---|---|---|"]
        lines += [row(key, level) for key in level["properties"]]
    sys.stdout.buffer.write("".join(line + "\n" for line in lines).encode())


if __name__ == "__main__":
    main()
