"""--profile, the ranges for the GPU makers' profilers, and the source lines in the program."""

import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from harness import HYDRO, execute, hydro, keys, result
from made import compare, files, rows
from suite import SHORT, conforming
from support import ONE_TILE, error_of, waves

BACKENDS = ["cpu", "opencl", "cuda", "hip"]
PHASES = ["interior", "rim", "packing", "copies", "halo_wait", "reduction", "output"]
# Wide and tall enough for each rank to have an interior.
ROOMY = [*waves(200, 24, nstepmax=7), *ONE_TILE]


def medians(lines):
    return {name: line["median_s"] for name, line in lines.items()}


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_phases_add_up_and_the_bits_stay(backend):
    run = conforming(result(*ROOMY, "--self-exchange", "--profile", backend=backend))
    assert run["state_hash"] == result(*ROOMY)["state_hash"]
    profile = run["profile"]
    phases, kernels = medians(profile["phases"]), medians(profile["kernels"])
    assert list(phases) == PHASES
    assert (phases.pop("copies") > 0) == (backend != "cpu")
    assert min(phases.values()) > 0
    total, rest = profile["total"]["median_s"], profile["unaccounted"]["median_s"]
    assert total == pytest.approx(run["timing"]["seconds"] + phases["output"])
    assert rest > 0
    assert sum(phases.values()) + rest == pytest.approx(total)
    if backend == "cpu":
        assert not kernels
    else:
        assert kernels.pop("pack") + kernels.pop("unpack") == pytest.approx(phases["packing"])
        assert set(kernels) == {"step_even", "step_odd"}
        assert sum(kernels.values()) == pytest.approx(phases["interior"] + phases["rim"])


def test_any_order_of_the_streams_gives_a_profile():
    expected = result(*ROOMY)["state_hash"]
    for seed in "123":
        run = result(*ROOMY, "--self-exchange", "--profile", backend="cuda", env={"STAND_IN_SEED": seed})
        assert run["state_hash"] == expected
        assert run["profile"]["unaccounted"]["least_s"] > 0


@pytest.mark.parametrize("backend, kernels", [("cpu", set()), ("cuda", {"graph", "step_even"})])
def test_a_graph_is_timed_as_a_whole(backend, kernels):
    run = result(*ROOMY, "--schedule", "graph", "--profile", backend=backend)
    assert run["state_hash"] == result(*ROOMY)["state_hash"]
    assert set(run["profile"]["kernels"]) == kernels
    assert run["profile"]["phases"]["interior"]["least_s"] > 0


def test_ranks_give_the_least_the_median_and_the_most():
    done = hydro(*ROOMY, "--profile", "--json", "a.json", ranks=3)
    assert re.search(r"^phase +median s .* least s +most s +on rank$", done.stdout, re.M)
    line = conforming(json.loads(Path("a.json").read_text()))["profile"]["phases"]["halo_wait"]
    assert 0 < line["least_s"] <= line["median_s"] <= line["most_s"]
    assert line["least_s"] < line["most_s"]
    row = re.search(r"^halo_wait +(\S+) +\S+% +\S+ +(\S+) +(\S+) +(\d)$", done.stdout, re.M).groups()
    expected = [line[key] for key in ("median_s", "least_s", "most_s", "rank_with_most")]
    assert [float(cell) for cell in row] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_bench_profiles_only_the_timed_repeats(backend):
    bench = conforming(result("--size", 40, *SHORT, "--profile", command="bench", backend=backend))
    assert bench["verified"]
    assert bench["profile"]["total"]["most_s"] == pytest.approx(bench["timing"]["seconds"])
    assert bench["profile"]["unaccounted"]["most_s"] > 0
    assert bench["profile"]["phases"]["output"]["most_s"] == 0


def test_the_key_stats_turns_it_on():
    assert re.search(r"^unaccounted ", hydro(*waves(), *keys(stats=1)).stdout, re.M)
    assert result(*waves(), *keys(stats=0))["profile"] is None


def test_no_step_gives_no_profile():
    assert result(*waves(nstepmax=0), "--profile")["profile"] is None


def test_without_it_no_event_keeps_the_time():
    words = [*ROOMY, "--self-exchange"]
    env = {"STAND_IN_FAIL": "cudaEventCreateWithFlags:6"}
    hydro(*words, backend="cuda", env=env)
    assert "cudaEventCreate" in error_of(hydro(*words, "--profile", backend="cuda", env=env, status=1))


def test_a_long_run_uses_its_events_again():
    # Five events order the streams, and each of the 512 steps that may be queued has two.
    env = {"STAND_IN_FAIL": f"cudaEventCreateWithFlags:{5 + 2 * 512 + 1}"}
    run = result(*waves(2, 2, nstepmax=1200), *ONE_TILE, "--profile", backend="cuda", env=env)
    assert run["steps"] == 1200


@pytest.mark.parametrize("backend", ["cuda", "hip"])
def test_ranges_name_the_phases(backend, tmp_path):
    library = tmp_path / "librocprofiler-sdk-roctx.so"
    execute("cc", "-shared", "-fPIC", Path(__file__).with_name("range_printer.c"), "-o", library)
    folders = filter(None, [str(tmp_path), os.environ.get("LD_LIBRARY_PATH")])
    env = {"NVTX_INJECTION64_PATH": str(library), "LD_LIBRARY_PATH": ":".join(folders)}
    lines = Counter(
        hydro(*ROOMY, "--self-exchange", "--profile", backend=backend, env=env).stderr.split("\n")
    )
    pushes = {line[5:]: count for line, count in lines.items() if line.startswith("push ")}
    assert set(pushes) == set(PHASES)
    assert pushes["interior"] == pushes["rim"] == 7
    assert lines["pop"] == sum(pushes.values())
    assert "push" not in hydro(*ROOMY, "--self-exchange", backend=backend, env=env).stderr


def test_the_program_knows_the_source_lines_of_the_physics():
    if not shutil.which("readelf"):
        pytest.skip("there is no readelf")
    assert (
        "riemann.h"
        in execute("sh", "-c", 'readelf --debug-dump=rawline "$0" | grep -m1 riemann.h', HYDRO).stdout
    )


def test_compare_says_which_score_was_profiled():
    plain, profiled = (result("--size", 60, *SHORT, *words, command="bench") for words in ([], ["--profile"]))
    paths = files(plain, profiled)
    assert ["slowed by its profile" in row["notes"] for row in rows(*paths)] == [False, True]
    assert compare(*paths).stdout.count("steps, profiled") == 1
