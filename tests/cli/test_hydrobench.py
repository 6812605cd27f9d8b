"""What scripts written for HydroBench rely on: lines of the log, and the file STOP."""

import json
import re
import resource
from pathlib import Path

import pytest
from harness import hydro, keys, need


def deck(**values):
    values = {"nx": 16, "ny": 12, "dx": 0.05, **values}
    Path("input.nml").write_text("".join(f"{key}={value}\n" for key, value in values.items()))
    return ["-i", "input.nml"]


def fields(log, word):
    """Of the only line that holds the word."""
    (line,) = (line for line in log.splitlines() if word in line)
    return line.split()


@pytest.mark.parametrize("words", [[], ["-v"], ["--max-time", 0.001]], ids=["plain", "verbose", "stopped"])
def test_the_last_step_has_one_line_however_short_the_run(words):
    if "--max-time" in words:
        need("hdf5")
    done = hydro(*deck(nstepmax=7), *words, "--json", "-")
    steps = [int(step) for step in re.findall(r"^--> step=(\d+),", done.stderr, re.MULTILINE)]
    assert steps[-1] == json.loads(done.stdout)["steps"]
    assert steps == sorted(set(steps))


@pytest.mark.parametrize("stats", [0, 1])
def test_the_last_line_about_a_step_has_its_rate(stats):
    lines = [line for line in hydro(*deck(nstepmax=7, stats=stats)).stdout.splitlines() if "step" in line]
    assert re.fullmatch(r"--> step=7, .* MC/s", lines[-1])


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_closing_lines_have_their_figures_where_scripts_look(ranks):
    done = hydro(*deck(nx=200, ny=200, nstepmax=40), "--threads", 3, "--json", "-", ranks=ranks)
    log, seconds = done.stderr, json.loads(done.stdout)["timing"]["seconds"]
    computations = fields(log, "computations")
    assert float(computations[4]) == pytest.approx(seconds, abs=6e-4)
    assert computations[10] == fields(log, "max threads")[2] == "3"
    assert computations[-3:] == [str(ranks), "MPI", "tasks"]
    *_, clock, total = fields(log, "Hydro ends")
    hours, minutes, rest = map(float, clock.removesuffix("s").split(":"))
    assert float(total.strip("()")) == pytest.approx(3600 * hours + 60 * minutes + rest, abs=2e-3)
    assert float(total.strip("()")) >= float(computations[4])
    assert fields(log, "Average") == log.splitlines()[-1].split()


@pytest.mark.parametrize(
    "values, jobs",
    [
        ({"tend": 0.01}, 1),
        ({"tend": 0.01, "chkpt": 0, "nstepmax": 1000}, 1),
        ({"tend": 100, "nstepmax": 4, "forcestop": 1}, 1),
        ({"tend": 0.01, "chkpt": 1}, 1),
        ({"tend": 100, "nstepmax": 4, "chkpt": 1}, 2),
    ],
)
def test_a_script_that_resubmits_until_stop_ends(values, jobs):
    if values.get("chkpt"):
        need("hdf5")
    for _ in range(jobs):
        assert not Path("STOP").exists()
        hydro(*deck(**values))
    assert Path("STOP").read_text().startswith("reached ")


def test_other_runs_leave_no_stop():
    hydro(*deck(tend=100, nstepmax=4))
    hydro(*deck(tend=0.01, problem="sod"))
    hydro(*keys(tend=0.01))
    assert not Path("STOP").exists()


def test_a_run_that_was_stopped_leaves_no_stop():
    need("hdf5")
    hydro(*deck(tend=100, forcestop=1), "--max-time", 0.001)
    assert not Path("STOP").exists()


def test_the_stop_of_a_plain_run_holds_no_later_run():
    need("hdf5")
    hydro(*deck(tend=0.01))
    for values in ({}, {"chkpt": 1}):
        assert "Average MC/s" in hydro(*deck(tend=0.01, **values)).stdout


@pytest.mark.parametrize("forcestop, status", [(0, 0), (1, 1)])
def test_a_stop_that_cannot_be_written_fails_only_a_run_that_asked_for_it(forcestop, status):
    def forbid_writing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = hydro(*deck(tend=0.01, forcestop=forcestop), status=status, preexec_fn=forbid_writing)
    assert "cannot write STOP" in done.stderr
