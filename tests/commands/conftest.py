import subprocess
import sys
import time
from pathlib import Path

import pytest

from qdf import cli

# Many tasks, so that a run can be caught part of the way through.
LONG_STUDY = """
replicates: 12000
bayes_tolerance: 0.01
structure: correlated
p: 4
ratio: 1:1:1
n1: [30, 600]
delta: [1, 2]
"""


@pytest.fixture
def qdf(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in an empty folder, to spare the cost of starting up."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["qdf", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def start(tmp_path):
    """Starts a program of this environment, and kills it after the test."""
    started = []

    def start_program(program, *arguments, **options):
        command = [Path(sys.executable).with_name(program), *map(str, arguments)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True, **streams | options))
        return started[-1]

    yield start_program
    for process in started:
        process.kill()
        process.wait()


class LongRun:
    def __init__(self, folder, study, unbroken):
        self.out, self.unbroken = folder / "out", unbroken
        self.arguments = ["run", study, "--out", self.out, "--no-figures", "--workers", 1]

    def checkpoints(self):
        return sorted(self.out.rglob("*.npz"))

    def wait_for_checkpoints(self, process, count):
        self.wait(process, lambda: len(self.checkpoints()) >= count)

    @staticmethod
    def wait(process, condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def assert_as_unbroken(self):
        for name in ("summary.csv", "contrasts.csv", "run.json", ".qdf/counts.npy"):
            assert (self.out / name).read_bytes() == (self.unbroken / name).read_bytes(), name


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "study.yaml").write_text(LONG_STUDY)
    arguments = ["run", f"{folder}/study.yaml", "--out", str(folder), "--no-figures"]
    cli.app(arguments, standalone_mode=False)
    return folder


@pytest.fixture
def long_run(unbroken, tmp_path):
    return LongRun(tmp_path, unbroken / "study.yaml", unbroken)
