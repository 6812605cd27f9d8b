"""scripts/gpu-check, with the CUDA stand-in as its GPU."""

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
        SCRIPT, "--hydro", stand_in, "--out", "a b", "--sizes", "20000", *ranks, env={"CUDA_HOME": "/none"}
    )
    report = Path("a b/report.txt").read_text()
    assert "CUDA stand-in" in report and ("24 of 24" if ranks else "22 of 22") in report
    assert "opencl: skipped" in report and report.count("  close ") == 3
    assert "skipped 20000 x 20000: not enough memory" in report and "0 checks failed" in report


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
    done = execute(SCRIPT, "--hydro", wrong, "--sizes", "40", env={"CUDA_HOME": str(tmp_path)}, status=1)
    assert "17 of 22 cases equal" in done.stdout and "40 x 40: " in done.stdout
    assert "FAILED  compute-sanitizer racecheck" in done.stdout and "6 checks failed" in done.stdout


def test_no_gpu_is_exit_3():
    if ", gpu, " in execute(HYDRO, "devices").stdout:
        pytest.skip("this machine has a GPU")
    assert "has such a GPU" in execute(SCRIPT, "--hydro", HYDRO, status=3).stderr
    assert list(Path().iterdir()) == []
