"""Ending a command with a message, not a traceback, when the fault is not the program's."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from qdf.errors import InputError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        _stop(str(error), 2)
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", 2)
    except KeyboardInterrupt:
        _stop("interrupted.", 130)


def _stop(message: str, status: int) -> None:
    print(f"qdf: {message}", file=sys.stderr)
    raise SystemExit(status)
