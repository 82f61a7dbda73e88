"""Typeset both formats at once, each in a temporary folder, and publish them together."""

import json
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.project import DRAFT_MARKER, TOOLS, BuildError
from tools.render.interactive import interactive_html
from tools.render.manuscript import assemble
from tools.render.quarto import run_quarto

PRODUCTS = {"html": "paper.html", "typst": "paper.pdf"}
KATEX = TOOLS / "katex/lib/node_modules/katex/dist"
# What theme/checks.lua reports, and the warnings after which Quarto prints source text.
PROBLEM = re.compile(
    r"(?<=^PROBLEM ).*|Unable to resolve crossref.*|Could not convert TeX math.*(?:\n +.*)*",
    re.MULTILINE,
)


def render(root: Path) -> None:
    """Write paper/paper.html and paper/paper.pdf under root, or neither."""
    paper = root / "paper"
    for needed in (paper / "generated/numbers.json", KATEX):
        if not needed.exists():
            raise BuildError(f"{needed} is missing. Run: make paper")
    numbers = json.loads((paper / "generated/numbers.json").read_text(encoding="utf-8"))
    numbers["tools"] = {"quarto": run_quarto("--version", folder=root)}
    manuscript = assemble(paper / "paper.qmd", numbers)

    with ThreadPoolExecutor() as pool:
        html, pdf = pool.map(lambda to: _typeset(root, manuscript, to), PRODUCTS)
    # Added last, because Pandoc would spend seconds parsing megabytes of script.
    page, end, rest = html.rpartition(b"</body>")
    html = page + interactive_html(root).encode() + end + rest

    with tempfile.TemporaryDirectory(dir=paper) as beside:
        for name, content in zip(PRODUCTS.values(), (html, pdf), strict=True):
            Path(beside, name).write_bytes(content)
        for name in PRODUCTS.values():
            Path(beside, name).replace(paper / name)
    print("Wrote paper/paper.html and paper/paper.pdf")


def _typeset(root: Path, manuscript: str, to: str) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Quarto expects plain paths below the manuscript, and Typst can read no others.
        shutil.copytree(root / "paper/theme", folder / "theme")
        for file in ("_quarto.yml", "references.bib"):
            shutil.copy(root / "paper" / file, folder)
        (folder / "figures").symlink_to(root / "figures")
        (folder / "katex").symlink_to(KATEX)
        (folder / "paper.qmd").write_text(manuscript, encoding="utf-8")

        draft = ["--metadata", "draft-mark:true"] if (root / DRAFT_MARKER).exists() else []
        try:
            log = run_quarto("render", "paper.qmd", "--to", to, *draft, folder=folder)
        except BuildError as error:
            _refuse_problems(str(error))
            raise BuildError(f"Quarto could not make {PRODUCTS[to]}:\n{error}") from None
        _refuse_problems(log)
        return (folder / PRODUCTS[to]).read_bytes()


def _refuse_problems(log: str) -> None:
    if problems := dict.fromkeys(PROBLEM.findall(log)):
        raise BuildError("\n  ".join(["The manuscript cannot be rendered:", *problems]))
