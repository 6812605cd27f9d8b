"""The results in Results/, and how `bench` and `compare --reference` show them."""

import ctypes
import functools
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import HYDRO, ROOT, execute, hydro, keys, need, result
from made import changed, compare, files, made, rows, section
from suite import conforming
from support import FIELDS, read_state

FILES = {path.name: json.loads(path.read_text()) for path in sorted((ROOT / "Results").glob("*.json"))}
SHIPPED = {
    f"{name}-{i}": one for name, whole in FILES.items() for i, one in enumerate(whole.get("results", [whole]))
}

# This program cannot do an older version's work. These are from `worked_out` with release 1.0.0 on a CPU.
OLDER_ANSWERS = {
    (1, "blast", 6000, 100): "097f29978b64b636",
    (1, "waves", 250, 1000): "1a937943a804f94f",
    (1, "waves", 500, 1000): "8cb89a5749430726",
    (1, "waves", 1000, 1000): "6b94a9a3f63471ee",
    (1, "waves", 2000, 1000): "e62cf204f1124a7d",
    (1, "waves", 4000, 1000): "07eb479a1677d7fb",
    (1, "waves", 6000, 1000): "ca388da26732d710",
}


def work_of(one):
    return one["parameters"]["problem"] or "blast", one["nx"], one["steps"]


@functools.cache
def small_bench(problem):
    words = ("--problem", problem, "--size", 250, "--steps", 1, "--repeats", 1, "--no-roofline")
    return result(*words, command="bench")


@functools.cache
def worked_out(library, problem, size, steps, program=HYDRO):
    """The state hash and the time, from a plain run of the fewest cells that give all the others."""
    if problem == "waves":
        assert size % 250 == 0, "a reference result of waves has a multiple of 250 cells a side"
        side, fold = 250, np.arange(size) % 250
    else:
        side = min(size, 4 * steps + 3)
        fold = np.clip(np.arange(size) - size // 2 + side // 2, 0, side - 1)
    start = {"problem": "waves"} if problem == "waves" else {"testcase": 0, "dx": 0.05}
    deck = keys(**start, nx=side, ny=side, nstepmax=steps, courant_factor=0.8)
    run = json.loads(
        execute(program, "run", "--backend", "cpu", *deck, "--save", "a.h5", "--json", "-").stdout
    )
    cells = np.stack([read_state("a.h5")[name] for name in FIELDS], axis=-1)
    state_hash = ctypes.CDLL(library).state_hash
    state_hash.restype = ctypes.c_uint64
    state_hash.argtypes = [ctypes.c_void_p, ctypes.c_int64] * 2
    return f"{state_hash(cells.ctypes.data, side, fold.ctypes.data, size):016x}", run["time"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    need("hdf5")
    path = tmp_path_factory.mktemp("hash") / "state_hash.so"
    flags = execute("pkg-config", "--cflags", "libxxhash").stdout.split()
    execute("cc", "-O2", "-shared", "-fPIC", *flags, Path(__file__).with_name("state_hash.c"), "-o", path)
    return str(path)


def check_answer(one, library):
    problem, size, steps = work_of(one)
    today = small_bench(problem)
    assert one["ny"] == size
    for key in set(today["solution_keys"]) & set(one["parameters"]) - {"nx", "ny"}:
        assert one["parameters"][key] == today["parameters"][key]
    version = one["bench"]["version"]
    if version == today["bench"]["version"]:
        assert (one["state_hash"], one["time"]) == worked_out(library, problem, size, steps)
    else:
        assert one["state_hash"] == OLDER_ANSWERS[version, problem, size, steps]


@pytest.mark.parametrize("name", SHIPPED)
def test_each_has_the_known_answer(name, library):
    one = conforming(SHIPPED[name])
    assert (one["variant"]["precision"], one["variant"]["math"]) == ("double", "exact")
    assert len(one["bench"]["rates"]) >= 3 and not (one["build"]["commit"] or "").endswith("dirty")
    assert not one.get("profile")
    check_answer(one, library)


@pytest.mark.parametrize("problem", ["waves", "blast"])
def test_a_real_result_would_be_taken_and_an_invented_one_would_not(problem, library):
    one = result("--problem", problem, "--size", 500, "--steps", 9, "--no-roofline", command="bench")
    check_answer(one, library)
    for invented in (
        one | {"steps": 10},
        one | {"nx": 1000, "ny": 1000},
        changed("parameters", one, gamma=2),
    ):
        with pytest.raises(AssertionError):
            check_answer(invented, library)


def test_the_manuals_recipe_leaves_nothing_that_names_a_machine():
    (recipe,) = re.findall(r"^jq '([^']*)' mine.json", (ROOT / "docs/comparing.md").read_text(), re.M)
    if not shutil.which("jq"):
        pytest.skip("jq is not installed")
    names = {key: "secret" for key in ("host", "device_id", "uuid", "serial", "pci_address")}
    one = changed("bench", made(ids=["GPU-secret"]), telemetry={"worst": names})
    assert "secret" not in execute("jq", recipe, *files(changed("ranks", one, host="secret"))).stdout


def test_a_lone_result_is_drawn_beside_the_references():
    compare(
        *files(made(label="mine", backend="cpu", device="AMD EPYC")), "--reference", "--html", "page.html"
    )
    assert "#1 mine" in section("Rate against size") and "#1 mine" in section("Roofline")


def test_all_are_in_the_program_and_beyond_doubt():
    compare(*(ROOT / "Results" / name for name in FILES), "--strict")
    moved = shutil.copy(HYDRO, "moved")
    assert "NVIDIA H100" in execute(Path(moved).resolve(), "compare", "--reference").stdout
    found = rows("--reference")
    assert [float(row["mcells_per_s"]) for row in found] == [one["mcells_per_s"] for one in SHIPPED.values()]
    assert {(row["role"], row["check"], row["devices"]) for row in found} == {("reference", "verified", "1")}


def h100_rows(*words, **options):
    return [
        row for row in rows(*words, "--reference", **options) if row["result"].startswith("reference: h100-")
    ]


def test_an_older_version_is_shown_as_that_and_not_ranked():
    found = h100_rows(
        *files(made(size=250 * 13, steps=1000), made(size=6000, steps=1000)), "--html", "page.html"
    )
    old = [row for row in found if row["benchmark_version"] == "1"]
    assert {(row["ratio"], row["notes"]) for row in old} == {("", "benchmark version 1, so not ranked")}
    today, older = section("Devices against each other").split("<h3>Benchmark version 1")
    assert "0.json" in today and "version 1" not in today and "H100" in older and "0.json" not in older


def test_equal_work_is_ranked_and_its_hash_is_known():
    own = changed("bench", made((6880.171,), size=6000, steps=1000, state_hash="ca388da26732d710"), version=1)
    found = h100_rows(*files(own), "--strict")
    assert [round(float(row["ratio"]), 2) for row in found if row["ratio"]] == [2, 2, 2.06]
    assert (
        "state hash"
        in compare(*files(own | {"state_hash": "0" * 16}), "--reference", "--strict", status=1).stderr
    )


def test_references_answer_no_baseline():
    (path,) = files(json.loads((ROOT / "tests" / "results" / "verify.json").read_text()))
    done = compare(path, "--baseline", ROOT / "Results" / "h100-cuda.json", "--reference", status=1)
    assert "no result shows" in done.stderr


def test_bench_ends_with_where_it_stands():
    words = ("--repeats", 1, "--no-roofline")
    text = hydro("--size", 250, "--steps", 1000, *words, command="bench").stdout.split("\n\n")[-1]
    assert (
        text.startswith("Beside the reference results for waves 250x250, 1000 steps")
        and "<- this run" in text
    )
    assert re.search(r"\n +2851  cuda: NVIDIA H100 80GB HBM3 \(benchmark version 1, so not ranked\)", text)
    text = hydro("--size", 20, "--steps", 3, *words, command="bench").stdout
    assert re.search(r"No reference result is of this work. The nearest is --size \d+ --steps \d+.*\n$", text)
    assert "reference" not in hydro("--size", 20, "--steps", 3, *words, "-q", command="bench").stdout
