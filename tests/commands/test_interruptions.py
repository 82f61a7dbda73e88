"""Real processes, stopped part of the way, and then the same command."""

import resource
import signal

import pytest


def assert_resumes(qdf, long_run):
    saved = sum(len(range(*map(int, path.stem.split("-")))) for path in long_run.checkpoints())
    assert 0 < saved < 12_000
    assert not (long_run.out / "summary.csv").exists()
    assert f"({12_000 - saved:,} computed, {saved:,} reused)" in qdf(*long_run.arguments).stdout
    long_run.assert_as_unbroken()
    assert list(long_run.out.rglob("*.partial")) == []


def accept_interrupts():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore them.


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)]
)
def test_a_signal_loses_only_the_work_in_flight(qdf, start, long_run, stop, status):
    process = start("qdf", *long_run.arguments, preexec_fn=accept_interrupts)
    long_run.wait_for_checkpoints(process, 3)
    process.send_signal(stop)
    output, _ = process.communicate()
    assert process.returncode == status
    assert "Traceback" not in output
    assert ("the same command resumes" in output) == (stop == signal.SIGINT)
    assert_resumes(qdf, long_run)


def test_a_full_disk_loses_only_the_work_in_flight(qdf, start, long_run):
    room = (long_run.unbroken / ".qdf" / "counts.npy").stat().st_size // 2
    process = start(
        "qdf",
        *long_run.arguments,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    output, _ = process.communicate()
    assert process.returncode == 2
    assert "Free some space" in output
    assert "Traceback" not in output
    assert_resumes(qdf, long_run)


def test_a_second_run_into_the_folder_is_refused_and_harms_nothing(qdf, start, long_run):
    first = start("qdf", *long_run.arguments)
    long_run.wait_for_checkpoints(first, 1)
    first.send_signal(signal.SIGSTOP)
    second = qdf(*long_run.arguments)
    first.send_signal(signal.SIGCONT)
    assert second.returncode == 2
    assert "Another run is using" in second.stderr
    first.communicate()
    assert first.returncode == 0
    long_run.assert_as_unbroken()
