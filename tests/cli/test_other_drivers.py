"""OpenCL drivers that are not here, played by PoCL under other_drivers.c."""

import json
import re
from pathlib import Path

import pytest
from harness import FEATURES, execute, need, program, result
from support import error_of, waves


def on_opencl(command, *words, **options):
    """AMD's real HIP library cannot start on the mock of HSA, so its stand-in takes its place."""
    binary = program("hip" if "hip" in FEATURES else "opencl")[0]
    return execute(binary, command, "--backend", "opencl", *words, **options)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    need("opencl")
    path = tmp_path_factory.mktemp("drivers") / "other_drivers.so"
    source = Path(__file__).with_name("other_drivers.c")
    execute("cc", "-shared", "-fPIC", "-Wl,-soname,libhsa-runtime64.so.1", source, "-o", path)
    return str(path)


@pytest.mark.parametrize(
    "settings, ids",
    [
        ("MOCK_AMD_GPUS=4", [f"000{domain}:02:00.0" for domain in range(4)]),
        # The two ways in which a batch system shows a rank only its own.
        ("MOCK_AMD_GPUS=1 MOCK_FIRST_DOMAIN=2", ["0002:02:00.0"]),
        ("MOCK_AMD_GPUS=4 GPU_DEVICE_ORDINAL=3,1", ["0003:02:00.0", "0001:02:00.0"]),
        # HSA knows none of them.
        ("MOCK_AMD_GPUS=-1", ["02:00.0 #0", "02:00.0 #1"]),
        ("MOCK_INTEL=1", ["0000:18:00.0 tile 0", "0000:18:00.0 tile 1"]),
    ],
)
def test_devices_on_one_bus_have_ids_of_their_own(library, settings, ids):
    env = dict(word.split("=") for word in settings.split())
    env |= {"LD_PRELOAD": library, "POCL_DEVICES": " ".join(["pthread"] * len(ids))}
    listing = on_opencl("devices", env=env).stdout.split("\nhip")[0]
    assert re.findall(r"^ +id: (.*)", listing, re.MULTILINE) == ids


@pytest.mark.parametrize("status, words", [(-6, "memory on the host"), (-3, "has no compiler")])
def test_a_build_that_fails_for_another_cause_does_not_blame_the_kernels(library, status, words):
    env = {"LD_PRELOAD": library, "MOCK_BUILD_STATUS": str(status)}
    assert words in error_of(on_opencl("run", *waves(), env=env, status=3))


def test_a_gpu_copies_its_halos_on_a_second_queue_and_keeps_the_bits(library):
    deck = waves(300, 24, nstepmax=7)
    env = {"LD_PRELOAD": library, "MOCK_GPU": "1"}
    done = on_opencl("run", "-u", "g", *deck, "--self-exchange", "--profile", "--json", "-", env=env)
    run = json.loads(done.stdout)
    assert run["variant"]["vector_width"] == 1 and run["profile"]["phases"]["copies"]["most_s"] > 0
    assert run["state_hash"] == result(*deck)["state_hash"]
