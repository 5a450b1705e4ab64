"""Prints the names of those cases of an acceptance check that use Postgres."""

import inspect
import runpy
import sys
from pathlib import Path


def main() -> None:
    """Load the check that the first argument names, without running it."""
    check = Path(sys.argv[1])
    sys.path.insert(0, str(check.parent))
    runpy.run_path(str(check))
    for name, case in sys.modules["harness"].CASES.items():
        if not name.endswith("-sqlite") and "postgres" in (name + inspect.getsource(case)).lower():
            print(name)


if __name__ == "__main__":
    main()
