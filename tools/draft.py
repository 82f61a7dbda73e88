"""Build the paper from a few replicates in build/draft, which is kept so that reruns are short."""

from pathlib import Path

from ruamel.yaml import YAML

from tools.pipeline import reproduce_in_parallel
from tools.project import DRAFT_MARKER, ROOT, run_command
from tools.scratch import copy_sources

MOST = {
    "replicates": 20,
    "observations": 20_000,
    "test_size": 200,
    "positive_steps": 5,
    "negative_steps": 2,
}
BAYES_TOLERANCE = 0.002


def build_draft(root: Path, draft: Path) -> None:
    copy_sources(root, draft, with_compiled_kernels=True)
    (draft / DRAFT_MARKER).touch()
    shrink_studies(draft / "params.yaml")
    reproduce_in_parallel(draft)


def shrink_studies(params_file: Path) -> None:
    yaml = YAML()
    yaml.preserve_quotes = True
    params = yaml.load(params_file)
    for block in params.values():
        if not isinstance(block, dict):
            continue
        # Anything but a whole number is left for the study's own check to refuse.
        for key, most in MOST.items():
            if isinstance(block.get(key), int):
                block[key] = min(block[key], most)
        if "bayes_tolerance" in block:
            block["bayes_tolerance"] = BAYES_TOLERANCE
    yaml.dump(params, params_file)


def main() -> None:
    build_draft(ROOT, ROOT / "build/draft")
    print("The draft is build/draft/paper/paper.pdf and build/draft/paper/paper.html")


if __name__ == "__main__":
    run_command(main)
