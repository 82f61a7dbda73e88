"""Run the DVC pipeline of a scratch copy."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import networkx
from dvc.exceptions import DvcException
from dvc.repo import Repo

from tools.project import BuildError

LANES = 3  # One more than two cores, since a lane often waits for DVC or for the others.


def run_dvc(tree: Path, *arguments: str) -> None:
    # Inherited from an outer DVC, this would name the wrong tree.
    environment = {name: value for name, value in os.environ.items() if name != "DVC_ROOT"}
    command = [str(tree / "tools/python"), "-m", "dvc", *arguments]
    if subprocess.run(command, cwd=tree, env=environment).returncode:
        raise BuildError("The pipeline stopped; the reason is printed above.")


def stale_stages(tree: Path) -> set[str]:
    """The stages whose own inputs, parameters or outputs have changed."""
    # DVC names stages relative to the working directory.
    with chdir(tree), Repo() as repo:
        return set(repo.status())


def reproduce_in_parallel(tree: Path) -> None:
    """What `dvc repro` does, with independent stages side by side.

    That pays when stages are so small that most of their time goes on imports.
    """
    try:
        waves = _waves(tree, stale_stages(tree))
    except DvcException as error:
        raise BuildError(f"DVC cannot read the pipeline: {error}") from error

    def run_lane(stages: list[str]) -> None:
        run_dvc(tree, "--wait-for-lock", "repro", "--single-item", *stages)

    with ThreadPoolExecutor(LANES) as pool:
        for wave in waves:
            list(pool.map(run_lane, filter(None, (wave[lane::LANES] for lane in range(LANES)))))


def _waves(tree: Path, stale: set[str]) -> list[list[str]]:
    """The stale stages and all that follow them, in groups that need only earlier groups."""
    with chdir(tree), Repo() as repo:
        # DVC's edges point from a stage to the stages that it needs.
        graph = networkx.relabel_nodes(repo.index.graph.reverse(), lambda stage: stage.addressing)
    affected = stale.union(*(networkx.descendants(graph, stage) for stage in stale))
    return [sorted(wave) for wave in networkx.topological_generations(graph.subgraph(affected))]
