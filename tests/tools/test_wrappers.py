"""The shell scripts tools/python and tools/check-python."""

import os
import subprocess
import sys

from tools.project import ROOT, VENV

WHICH_TOY = ["-c", "import importlib.util as u; print(u.find_spec('toy').origin)"]


def run(*command, **environment):
    bare = {"PATH": os.defpath, **environment}
    return subprocess.run(command, env=bare, capture_output=True, text=True)


def test_python_runs_its_own_trees_code_without_activation(toy_pipeline):
    finished = run(toy_pipeline / "tools/python", *WHICH_TOY)
    assert finished.stdout == f"{toy_pipeline}/src/toy.py\n"


def test_python_without_a_set_up_borrows_dvcs_checkout_or_says_so(toy_pipeline):
    (toy_pipeline / ".venv").unlink()
    borrowed = run(toy_pipeline / "tools/python", *WHICH_TOY, DVC_ROOT=str(VENV.parent))
    assert borrowed.stdout == f"{toy_pipeline}/src/toy.py\n"

    alone = run(toy_pipeline / "tools/python", *WHICH_TOY)
    assert alone.returncode == 1
    assert "make setup" in alone.stderr


def test_a_missing_python_gets_a_plain_message():
    assert run(ROOT / "tools/check-python", sys.executable).returncode == 0
    missing = run(ROOT / "tools/check-python", "no-such-python")
    assert missing.returncode == 1
    assert "Install Python 3.11 or later" in missing.stderr
