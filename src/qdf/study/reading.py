"""Reading a study file, with errors that name the key and the remedy."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from qdf.errors import InputError
from qdf.study.cells import Study, expand
from qdf.study.design import Population, schema
from qdf.study.feasibility import check_cells, check_populations
from qdf.study.size import measure

MAX_FILE_BYTES = 5_000_000


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's keys, by YAML 1.2, in which an unquoted 1:2:3 is text."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Is it a study file?")
    try:
        content = YAML(typ="safe", pure=True).load(str(from_bytes(path.read_bytes()).best()))
    except (YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines of `key: value`, such as `replicates: 1000`.")
    return content


def checked_study(block: dict[str, Any]) -> Study:
    """The study that a block of keys describes, if it can run."""
    model = schema()
    try:
        design = model.model_validate(block)
    except ValidationError as error:
        problems = {}  # The first for each key: later ones follow from it.
        for problem in reversed(error.errors()):
            problems[problem["loc"][:1]] = _explain(problem, list(model.model_fields))
        raise InputError("\n".join(reversed(problems.values()))) from None
    check_populations(design)
    study = expand(design)
    measure(study)
    check_cells(study)
    return study


def _explain(problem: ErrorDetails, keys: list[str]) -> str:
    names = [part for part in problem["loc"] if isinstance(part, str)]
    where = ": ".join(names) or "study"
    if problem["type"] == "extra_forbidden":
        if len(names) > 1:
            keys = list(Population.model_fields)
        elif isinstance(problem["input"], dict):
            return f"{where}: unknown key. A study file holds one block's keys, without its name."
        close = get_close_matches(names[-1], keys, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(keys)}."
        return f"{where}: unknown key. {hint}"
    if problem["type"] == "missing":
        return f"{where}: missing. Add it."
    remedy = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    remedy = remedy.replace("Tuple", "it").replace("tuple", "list")
    return f"{where}: cannot use {problem['input']!r:.60}; {remedy}."
