"""scripts/gpu-check, with a stand-in as its GPU."""

import json
import re
from pathlib import Path

import pytest
from harness import FEATURES, HYDRO, ROOT, execute, program

SCRIPT = ROOT / "scripts" / "gpu-check"


def script(name, text):
    path = Path(name).resolve()
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)
    return path


def test_a_sound_device_passes_and_leaves_a_report():
    stand_in = program("cuda")[0]
    ranks = ["--launcher", "mpirun -n 2"] if "mpi" in FEATURES else []
    execute(
        SCRIPT,
        "--hydro",
        stand_in,
        "--out",
        "a b",
        "--sizes",
        "20000",
        "--study",
        "",
        *ranks,
        env={"CUDA_HOME": "/none"},
    )
    report = Path("a b/report.txt").read_text()
    assert "CUDA stand-in" in report and ("24 of 24" if ranks else "22 of 22") in report
    assert "opencl: skipped" in report and report.count("  close ") == 3
    assert "skipped 20000 x 20000: not enough memory" in report and "0 checks failed" in report


def test_the_study_reports_what_its_results_say():
    words = ["--out", ".", "--sizes", "", "--study", "40 20", "--steps", 2]
    # The stand-in describes the card, the CPU is timed in its place, and the checks are passed over.
    quick = script(
        "hydro",
        f"""
        [[ $1 != devices ]] || CUDA_VISIBLE_DEVICES= STAND_IN_MEMORY_MIB=4 exec '{program("hip")[0]}' "$@"
        [[ $1 != screen ]] || exec '{program("hip")[0]}' "$@" --seconds 0.01 --memory 0.0001 --device 0
        [[ $* == *--json* ]] || exec echo state hash 1
        exec '{HYDRO}' "${{@/#hip/cpu}}"
        """,
    )
    done = execute(SCRIPT, "--hydro", quick, *words)
    found = {path.stem.removeprefix("hip-"): json.loads(path.read_text()) for path in Path().glob("hip-*")}
    assert len(found) == 7 and found["blast-40"]["parameters"]["problem"] != "waves"
    assert "screen  Passed: 1 of 1 device passed" in done.stdout
    assert found["self-exchange-20"]["variant"]["self_exchange"]
    assert found["single-40"]["variant"]["precision"] == "single"

    pairs = [("self-exchange-40", "waves-40"), ("single-40", "waves-40"), ("self-exchange-20", "waves-20")]
    ratios = [found[a]["mcells_per_s"] / found[b]["mcells_per_s"] for a, b in pairs]
    printed = [float(word) for word in re.findall(r"([\d.]+) times ", done.stdout)]
    assert printed[:3] == pytest.approx(ratios, abs=0.001)

    full, bench = found["full"], found["full"]["bench"]
    assert 0.8 < 64 * full["cells"] / (4 << 20) < 0.9
    stepping = sum(2 * full["cells"] / (rate * 1e6) for rate in bench["rates"][:2])
    share = float(re.search(r"([\d.]+)% of a repeat", done.stdout)[1])
    assert share == pytest.approx(100 * (1 - stepping / bench["starts_s"][2]), abs=0.1)


@pytest.mark.parametrize("words", [["--study", "a"], ["--steps", "0"], ["--sizes", "1,2"]])
def test_bad_usage_is_exit_2(words):
    assert words[0] in execute(SCRIPT, "--hydro", HYDRO, *words, status=2).stderr
    assert list(Path().iterdir()) == []


def test_wrong_bits_and_a_sanitizer_report_fail(tmp_path):
    program("cuda")
    # The CPU plays the GPU, with another gamma for one scheme.
    wrong = script(
        "hydro",
        f"""
        [[ $* != *opencl* ]] || exit 3
        [[ $* != *plmde*cuda* ]] || set -- "$@" --set gamma=1.4000001
        exec '{HYDRO}' "${{@/#cuda/cpu}}"
        """,
    )
    (tmp_path / "bin").mkdir()
    script("bin/compute-sanitizer", "[[ $2 != racecheck ]]")
    words = ["--sizes", "40", "--study", ""]
    done = execute(SCRIPT, "--hydro", wrong, *words, env={"CUDA_HOME": str(tmp_path)}, status=1)
    assert "17 of 22 cases equal" in done.stdout and "40 x 40: " in done.stdout
    assert "FAILED  compute-sanitizer racecheck" in done.stdout and "6 checks failed" in done.stdout


def test_no_gpu_is_exit_3():
    if ", gpu, " in execute(HYDRO, "devices").stdout:
        pytest.skip("this machine has a GPU")
    assert "has such a GPU" in execute(SCRIPT, "--hydro", HYDRO, status=3).stderr
    assert list(Path().iterdir()) == []
