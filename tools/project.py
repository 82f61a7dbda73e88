"""Where things are, and how a tool reports a failure."""

import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Found from the running Python, because a temporary copy of the tree has no set-up of its own.
VENV = Path(sys.prefix)
TOOLS = VENV.parent / ".tools"
# A tree that holds this file is rendered as a draft.
DRAFT_MARKER = ".draft"


class BuildError(Exception):
    """A failure that the user can mend, with a message that says how."""


def run_command(main: Callable[[], None]) -> None:
    """Run a tool, ending with a plain message in place of a traceback."""
    try:
        main()
    except BuildError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command can be run again.")
