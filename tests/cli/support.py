"""Inputs and checks that the tests of runs, state files and MPI share."""

import re
import sys
from pathlib import Path

import h5py
import numpy as np
from harness import execute, keys, need

FIELDS = ("density", "momentum_x", "momentum_y", "energy")
# OpenCL compiles its kernels once for each tile width, which by default follows the block's.
ONE_TILE = ["--tile", "28x8"]
SPEED_LINE = re.compile(r"Average MC/s: (\d+\.\d+) min (\d+\.\d+), max (\d+\.\d+), sig (\d+\.\d+)")


def waves(nx=30, ny=20, nstepmax=6, **others):
    """A run in which every cell changes in every step."""
    return keys(problem="waves", nx=nx, ny=ny, nstepmax=nstepmax, **others)


def still_gas(nx=30, ny=20):
    return {name: np.full((ny, nx), value) for name, value in zip(FIELDS, (1.0, 0.0, 0.0, 2.5), strict=True)}


def doomed_gas(i, j):
    """Its values and its sound speed are finite, but the first Riemann problem at (i, j) overflows."""
    fields = still_gas()
    fields["density"][j, i] = fields["energy"][j, i] = 1e200
    return fields


def write_state(path, fields, **options):
    need("hdf5")
    with h5py.File(path, "w") as file:
        for name, values in fields.items():
            file.create_dataset(name, data=values, **options)
    return path


def read_state(path):
    with h5py.File(path) as file:
        return {name: file[name][:] for name in FIELDS}


def error_of(done):
    """The one message of a command that failed, which must have printed no speed."""
    assert "Average MC/s" not in done.stdout + done.stderr
    messages = re.findall(r"^hydro: error: (.*)", done.stderr, re.MULTILINE)
    assert len(messages) == 1, done.stderr
    return messages[0]


def header_of(done):
    return {line[:10].strip(): line[11:] for line in done.stdout.splitlines()}


def job(*commands, **options):
    """One rank for each command line."""
    need("mpi")
    words = [word for command in commands for word in (":", "-n", 1, *command)]
    return execute("mpirun", *words[1:], **options)


def peak_bytes(launch, command):
    """The most memory that each rank of `command` held."""
    watcher = (
        "import os, sys\n"
        "_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)\n"
        "with open('peaks', 'a') as file: file.write(f'{usage.ru_maxrss} ')\n"
        "sys.exit(status != 0)"
    )
    Path("peaks").write_text("")
    execute(*launch, sys.executable, "-S", "-c", watcher, *command)
    return [1024 * int(word) for word in Path("peaks").read_text().split()]
