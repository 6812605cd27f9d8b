"""Signals and the wall-time limit."""

import json
import os
import shlex
import signal
import time
from pathlib import Path

import pytest
from harness import hydro, keys, need, result
from long_runs import attributes, endless, names, rank_processes, running, unbroken_hash, waves


@pytest.fixture(autouse=True)
def with_state_files():
    need("hdf5")


def check_goes_on(path, *words, **more):
    """The state at `path` leads to the bits of an unbroken run."""
    end = int(attributes(path)["step"]) + 5
    resumed = result(*waves(nstepmax=end, **more), *words)
    assert resumed["timing"]["steps"] == 5
    assert resumed["state_hash"] == unbroken_hash(end)


@pytest.mark.parametrize(
    "number, status, backend",
    [
        (signal.SIGUSR1, 0, "cpu"),
        (signal.SIGTERM, 143, "cpu"),
        (signal.SIGINT, 130, "cpu"),
        (signal.SIGUSR1, 0, "opencl"),
        (signal.SIGTERM, 143, "cuda"),
    ],
)
def test_a_signal_stops_a_chain_in_good_order(number, status, backend):
    with running(*endless(chkpt=1, forcestop=1), "--json", "result.json", backend=backend) as job:
        job.send_signal(number)
        assert job.wait(120) == status
    stopped = json.loads(Path("result.json").read_text())
    assert stopped["status"] == "stopped" and number.name in stopped["reason"]
    assert stopped["steps"] == attributes("Continue.h5")["step"]
    assert "STOP" not in names()
    check_goes_on("Continue.h5", chkpt=1)


@pytest.mark.parametrize("number, status", [(signal.SIGUSR1, 0), (signal.SIGTERM, 143)])
def test_a_signal_to_one_rank_stops_all(number, status):
    with running(*endless(chkpt=1), ranks=3) as job:
        os.kill(max(rank_processes(job)), number)
        assert job.wait(120) == status
    check_goes_on("Continue.h5", chkpt=1)


def test_a_plain_run_leaves_no_file():
    hydro(*waves(nstepmax=5))
    hydro(*waves(nstepmax=5), "--max-time", 1000)
    hydro(*waves(nstepmax=5, chkpt=1, noutput=1), "--output-dir", "out", "--dry-run")
    assert names() == []


def test_a_plain_run_saves_on_a_signal_and_says_how_to_go_on():
    with running(*endless(), "--output-dir", "it's here") as job:
        job.send_signal(signal.SIGTERM)
        assert job.wait(120) == 143
        advice = job.log.read_text().split("run the same command with ")[1].splitlines()[0]
    words = shlex.split(advice.removesuffix("."))
    assert [Path(words[1]).name] == names("it's here")
    check_goes_on(words[1], *words)


def test_a_stopped_run_overwrites_no_file():
    Path("Continue.h5").write_text("mine")
    Path("Stopped_000002.h5").write_text("mine")
    # The time is up at once, so the run takes its first pair of steps and no more.
    assert "--load Stopped_000002_2.h5" in hydro(*endless(), "--max-time", 0.001, "-q").stdout
    assert Path("Continue.h5").read_text() == Path("Stopped_000002.h5").read_text() == "mine"
    check_goes_on("Stopped_000002_2.h5", "--load", "Stopped_000002_2.h5")


@pytest.mark.parametrize(
    "words, state", [([], "Stopped_*"), (["--save", "last.h5"], "last.h5"), (keys(chkpt=1), "Continue.h5")]
)
def test_the_time_limit_stops_a_run(words, state):
    stopped = result(*endless(), *words, "--max-time", 1)
    assert stopped["status"] == "stopped" and "time limit" in stopped["reason"]
    (path,) = Path().glob(state)
    assert set(names()) <= {path.name, "Continue.previous.h5", "Hydro.ledger"}
    assert attributes(path)["checksum"].decode() == stopped["state_hash"]


def test_a_chain_of_short_jobs_reaches_the_end():
    places = [{"ranks": 2}, {}, {}, {}, {}]
    words = [*waves(chkpt=1, forcestop=1, nstepmax=9), "--max-time", 0.001]
    results = [result(*words, **place) for place in places]
    assert [one["status"] for one in results] == ["stopped"] * 4 + ["ok"]
    assert results[-1]["state_hash"] == unbroken_hash(9)
    assert "STOP" in names()


def limit_line(*words, **env):
    log = hydro(*endless(), *words, "--dry-run", env=env).stdout
    return next((line for line in log.splitlines() if line.startswith("time limit")), None)


def test_the_order_of_the_limits():
    env = {"SLURM_JOB_END_TIME": str(int(time.time()) + 10**6)}
    assert limit_line(**env).endswith("from Slurm")
    for seconds, name in enumerate(["BRIDGE_MSUB_MAXTIME", "BRIDGE_MPRUN_MAXTIME", "HYDROC_MAXTIME"], 700):
        env[name] = str(seconds)
        assert limit_line(**env).endswith(f" {seconds} s, from {name}")
    assert limit_line("--max-time", 60, **env).endswith(" 60 s, from --max-time")
    assert limit_line() is None


def test_the_limit_counts_from_the_start_time():
    env = {"HYDROC_MAXTIME": "3600", "HYDROC_START_TIME": str(int(time.time()) - 3600)}
    stopped = result(*endless(), env=env)
    assert (stopped["status"], stopped["steps"]) == ("stopped", 2)


@pytest.mark.parametrize("value", ["1:30:00", "-5", "0", "nan", "10 min"])
def test_a_limit_that_is_no_number_of_seconds_is_refused(value):
    assert "HYDROC_MAXTIME" in hydro(*endless(), env={"HYDROC_MAXTIME": value}, status=2).stderr
    assert "--max-time" in hydro(*endless(), f"--max-time={value}", status=2).stderr


@pytest.mark.parametrize(
    "answer, status, warns",
    [("date +%s", "stopped", False), ("echo NONE", "ok", False), ("exit 1", "ok", True)],
)
def test_an_older_slurm_is_asked_through_squeue(answer, status, warns):
    squeue = Path("squeue")
    squeue.write_text(f'#!/bin/sh\necho "$SLURM_TIME_FORMAT $*" > asked\n{answer}\n')
    squeue.chmod(0o755)
    env = {"SLURM_JOB_ID": "41", "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    done = hydro(*waves(nstepmax=10), "--json", "-", env=env)
    assert json.loads(done.stdout)["status"] == status
    assert ("squeue did not tell" in done.stderr) == warns
    assert Path("asked").read_text() == "%s -h -j 41 -o %e\n"
