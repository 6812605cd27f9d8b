"""Agreement with runs of HydroBench. HYDRO_REFERENCE names a folder with one folder for each run."""

import os
from pathlib import Path

import h5py
import pytest
from harness import HYDRO, execute, hydro, need, result

FOLDER = os.environ.get("HYDRO_REFERENCE")
CASES = sorted(deck.parent for deck in Path(FOLDER).resolve().glob("*/input.nml")) if FOLDER else []

pytestmark = pytest.mark.skipif(not FOLDER, reason="HYDRO_REFERENCE is not set")


def arguments(case):
    need("hdf5")
    start = case / "initial.h5"
    return ["-i", case / "input.nml", *(["--load", start] if start.exists() else [])]


def test_the_folder_has_cases():
    assert CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_hydrobench(case):
    hydro(*arguments(case), "--save", "final.h5")
    execute(HYDRO, "diff", "final.h5", case / "final.h5", "--tolerance", "1e-12")
    with h5py.File("final.h5") as ours, h5py.File(case / "final.h5") as theirs:
        assert ours.attrs["step"] == theirs.attrs["step"]
        assert ours.attrs["time"] == pytest.approx(theirs.attrs["time"], rel=1e-12, abs=0)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
@pytest.mark.parametrize("backend, width", [("opencl", 8), ("opencl", 1), ("cuda", 1)])
def test_devices_give_the_same_bits(case, backend, width):
    on_device = result(*arguments(case), "--vector-width", width, backend=backend)
    assert on_device["state_hash"] == result(*arguments(case))["state_hash"]
