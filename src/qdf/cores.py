"""How many cores there are to work with."""

import os


def available_cores() -> int:
    """The cores that this process may use, which a batch system may have restricted."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
