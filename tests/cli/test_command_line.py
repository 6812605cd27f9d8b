"""Options, decks as the command line meets them, --dry-run and `hydro devices`."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import FEATURES, HYDRO, ROOT, execute, hydro, keys, result
from support import error_of, header_of, waves

PEER_DECKS = os.environ.get("HYDRO_PEER_DECKS")
NO_DEVICES = {"OCL_ICD_VENDORS": "no-such-folder", "CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": "-1"}


def test_help_and_version():
    assert re.match(r"hydro \d+\.\d+\.\d+", execute(HYDRO, "--version").stdout)
    assert execute(HYDRO, "-h").stdout == execute(HYDRO, "--help").stdout
    for command in ("run", "devices", "diff"):
        assert f"\n  {command} " in execute(HYDRO, "--help").stdout
        assert f"hydro {command} [OPTIONS]" in execute(HYDRO, command, "--help").stdout


@pytest.mark.parametrize("command", ["run", "devices", "diff"])
def test_the_manual_names_every_option(command):
    manual = (ROOT / "docs/commands.md").read_text()
    options = re.findall(r"^  (?:-\w,)?(--?[\w-]+)", execute(HYDRO, command, "--help").stdout, re.MULTILINE)
    assert options
    assert [option for option in options if not re.search(f"`{option}[` ]", manual)] == []


def test_run_is_the_default_command():
    words = ["-i", ROOT / "Input/sod.nml", "--backend", "cpu"]
    hashes = {header_of(execute(HYDRO, *first, *words))["state hash"] for first in ([], ["run"])}
    assert len(hashes) == 1


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "give a deck"),
        (["run"], "give a deck"),
        (["bnech"], "bnech is not known, and the nearest is bench"),
        (["bench", "--sise", "100"], "--sise is not known, and the nearest is --size. `hydro bench --help`"),
        (["verify", "now"], "now was not expected"),
        (["verify", "--", "now"], "now was not expected"),
        ([ROOT / "Input/sod.nml"], "put -i before it"),
        (["-i", ROOT / "tests/fixtures/sod_1.0.0.h5"], "use --load"),
        (["screen", "--memory", "2G"], "not a number of percent"),
        (["-i"], "--input"),
        (["-i", "missing.nml"], "missing.nml: No such file"),
        (["-i", "."], "Is a directory"),
        (["-i", "/dev/zero"], "over the limit for a deck"),
        (["diff", "one.h5"], "reference"),
        (["diff", "a.h5", "b.h5", "--tolerance", "nan"], "--tolerance"),
        (["diff", "a.h5", "b.h5", "--tolerance", "-1"], "--tolerance"),
    ],
)
def test_a_bad_command_exits_2(words, message):
    assert message in error_of(execute(HYDRO, *words, status=2))


@pytest.mark.parametrize(
    "words, message",
    [
        (["--no-such-option"], "--no-such-option"),
        (["--backend", "metal"], "metal"),
        (["-u", "x"], "-u"),
        (["-u", "g"], "does not go with --backend cpu"),
        (["--threads", "0"], "--threads"),
        (["--threads", "1.5"], "--threads"),
        (["--threads", "100000"], "--threads"),
        (["--precision", "half"], "--precision"),
        (["--math", "wild"], "--math"),
        (["--layout", "aos"], "--layout"),
        (["--schedule", "static"], "--schedule"),
        (["--vector-width", "3"], "--vector-width"),
        (["--tile", "8"], "--tile"),
        (["--tile", "0x8"], "--tile"),
        (["--tile", "100000x8"], "--tile"),
        (["--decomposition", "2x1"], "does not match the number of ranks"),
        (["--gpu-aware-mpi"], "for a GPU's own backend"),
        (["-q", "-v"], "excludes"),
        (["--set", "nx"], "nx"),
        (["--set", "nz=4"], "unknown key 'nz'"),
        (["--save", ""], "after --save is empty"),
        (["--load", ""], "after --load is empty"),
        (["--json", ""], "after --json is empty"),
        (["--json", "same", "--save", "./same"], "name the same file"),
    ],
)
def test_a_bad_option_exits_2_and_writes_nothing(words, message):
    assert message in error_of(hydro(*waves(), *words, status=2))
    assert os.listdir() == []


def test_a_result_is_not_written_over_the_deck():
    Path("deck").write_text("nstepmax=1\n")
    Path("link").symlink_to("deck")
    for option in ("--json", "--save"):
        assert "name the same file" in error_of(hydro("-i", "deck", option, "link", status=2))
    assert Path("deck").read_text() == "nstepmax=1\n"


@pytest.mark.parametrize(
    "words, message",
    [
        (["--backend", "opencl"], "(?i)opencl"),
        (["--backend", "cuda"], "(?i)cuda"),
        (["-u", "C"], "(?i)opencl"),
        (["--backend", "cpu", "--device", "1"], 'cpu has no device "1"'),
        (["--device", "abacus"], "abacus"),
        (["--backend", "cpu", "--vector-width", "16"], "no vector width 16"),
    ],
)
def test_what_is_not_to_be_had_exits_3_with_no_fallback(words, message):
    assert re.search(message, error_of(execute(HYDRO, *waves(), *words, status=3, env=NO_DEVICES)))


def test_without_a_gpu_the_cpu_runs_and_the_header_says_why():
    header = header_of(execute(HYDRO, *waves(), env=NO_DEVICES))
    assert header["backend"] == "cpu (no backend has a GPU)"


def test_devices_lists_each_backend_or_why_it_has_none():
    listing = execute(HYDRO, "devices", env=NO_DEVICES).stdout
    assert re.match(r"cpu\n  0: .*\nopencl\n  none: .+\ncuda\n  none: .+\nrank 0 ", listing, re.DOTALL)
    for backend in ("opencl", "hip", "cuda"):
        assert (f"Build it with `make {backend}`" in listing) == (backend not in FEATURES)
    name = re.search(r"  0: (.*)", listing)[1]
    for wish in ("0", name[1:].swapcase()):
        assert result(*waves(), "--device", wish)["ranks"][0]["device"] == name


@pytest.mark.parametrize(
    "entry, expected",
    [
        ("NX=64", {"nx": 64}),
        ("dx=5.d-2", {"dx": 0.05}),
        ("nx=64, ny=48", {"nx": 64, "ny": 48}),
        ("gamma=1.6667", {"gamma": 1.6667}),
    ],
)
def test_ordinary_spellings_run_the_problem_that_they_mean(entry, expected):
    Path("deck").write_bytes(f"\ufeffTitle\r\n&RUN\r\nnstepmax=4\r\n\t{entry}\r\n/".encode())
    run = result("-i", "deck")
    assert expected.items() <= run["parameters"].items()
    assert run["state_hash"] == result(*keys(nstepmax=4, **expected))["state_hash"]
    assert run["state_hash"] != result(*keys(nstepmax=4))["state_hash"]


@pytest.mark.parametrize(
    "entry, message",
    [
        ("courant_facter=0.8", "nearest valid key is courant_factor"),
        ("courant_factor=5", "courant_factor"),
        ("nx=-5", "nx"),
    ],
)
def test_a_bad_deck_exits_2_naming_the_file_line_and_key(entry, message):
    Path("deck.nml").write_text(f"&RUN\nnstepmax=4\n{entry}\n/\n")
    for mode in ([], ["--dry-run"]):
        assert re.match(rf"deck\.nml\D+3\b.*{message}", error_of(hydro("-i", "deck.nml", *mode, status=2)))


def test_a_deck_may_come_from_a_pipe_and_set_wins_over_it():
    run = result("-i", "/dev/stdin", *keys(nx=7), *keys(nx=9), input="nx=5 ny=6 nstepmax=1")
    assert (run["nx"], run["ny"]) == (9, 6)


def test_the_header_notes_idle_and_repeated_keys():
    header = header_of(hydro("-i", "/dev/stdin", "--dry-run", input="nstepmax=1 prt=0 morton=1 nx=4 nx=5"))
    assert header["no effect"] == "prt, morton"
    assert "nx is repeated" in header["note"]


def test_a_dry_run_plans_a_grid_that_would_not_fit():
    words = [*keys(nx=1_000_000, ny=65_536, nstepmax=5_000_000_000), "--dry-run", "--save", "state.h5"]
    header = header_of(hydro(*words))
    assert header["grid"] == "1000000 x 65536 = 65536000000 cells"
    assert header["until"] == "step 5000000000"
    assert header["memory"] == "3.81 TiB"
    assert header_of(hydro(*words, "--precision", "single"))["memory"] == "1.91 TiB"
    assert os.listdir() == []


def test_a_dry_run_needs_no_device():
    done = execute(HYDRO, *waves(), "--dry-run", "--backend", "cuda", env=NO_DEVICES)
    assert header_of(done)["device"].startswith("none here: ")


@pytest.mark.skipif(not PEER_DECKS, reason="HYDRO_PEER_DECKS does not name a folder of HydroBench's decks")
def test_hydrobench_decks_pass_a_dry_run():
    decks = sorted((ROOT / PEER_DECKS).iterdir())
    assert decks
    for deck in decks:
        nx, ny = (re.findall(rf"^\s*{key}=(\d+)", deck.read_text(), re.MULTILINE)[-1] for key in ("nx", "ny"))
        assert header_of(hydro("-i", deck, "--dry-run"))["grid"].startswith(f"{nx} x {ny} = ")


def test_a_full_standard_output_exits_1_but_keeps_the_result():
    with open("/dev/full", "w") as full:
        words = [HYDRO, *waves(), "--backend", "cpu", "--json", "result.json"]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "hydro: error: cannot write to standard output\n")
    assert Path("result.json").exists()
