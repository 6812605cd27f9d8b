"""The time and memory that go into everything but the steps."""

import os
import re
import shutil
import tempfile
from functools import partial
from statistics import median

from figures.runner import ROOT, Runner, Table, Words, blast, keys, ratio, waves


def output(runner: Runner) -> Table:
    size = 4000
    job = runner.on("cpu", *waves(size, 0), "-v")

    def write(words: Words) -> float:
        with tempfile.TemporaryDirectory(dir=runner.folder) as folder:
            text = runner.output([*words, "--output-dir", folder, "--save", f"{folder}/state.h5"])
        return float(re.findall(r"^wrote .* in ([\d.]+) s", text, re.MULTILINE)[0])

    def dd(fields: int) -> float:
        (runner.folder / "zeros").unlink(missing_ok=True)
        return runner.seconds(
            [
                "dd",
                "if=/dev/zero",
                "of=zeros",
                f"bs={8 * size * 100}",
                f"count={fields * size // 100}",
                "conv=fsync",
            ]
        )

    writers: dict[str, tuple[int, Words]] = {}
    for name, fields, alone in (("state file", 4, job), ("frame", 8, [*job, *keys(noutput=1)])):
        writers[name] = (fields, alone)
        for split in ("1x2", "2x1"):
            writers[f"{name}, {split} ranks"] = (
                fields,
                ["mpirun", "-n", 2, *alone, "--decomposition", split],
            )
    table = [[f"{size} × {size}", "seconds", "ratio"]]
    for name, (fields, words) in writers.items():
        found = runner.interleaved({"ours": partial(write, words), "dd": partial(dd, fields)})
        table.append(
            [name, f"{median(found['ours']):.2f}", f"{ratio(found['ours'], found['dd']):.2f} of `dd`'s time"]
        )

    runner.output([*job, "--save", "state.h5"])
    others = {
        "a whole run of no steps: set-up and hash": partial(runner.seconds, job),
        "the same with `--load`": partial(runner.seconds, [*job, "--load", "state.h5"]),
        "`hydro diff`": partial(runner.seconds, [runner.hydro, "diff", "state.h5", "state.h5"]),
    }
    table += [[name, f"{median(samples):.2f}", ""] for name, samples in runner.interleaved(others).items()]

    def rate(words: Words) -> float:
        with tempfile.TemporaryDirectory(dir=runner.folder) as folder:
            return runner.rate([*runner.on("cpu", *blast(size, size, 20)), *words, "--output-dir", folder])

    found = runner.interleaved(
        {"with": partial(rate, keys(noutput=10, chkpt_steps=10)), "without": partial(rate, [])}
    )
    return [
        *table,
        [
            "a frame and a checkpoint every 10 steps",
            "",
            f"{ratio(found['with'], found['without']):.2f} of the MC/s",
        ],
    ]


def bytes_a_cell(runner: Runner, size: int) -> float:
    """The peak of the whole process."""
    words = [str(word) for word in runner.on("cpu", *blast(size, size, 2), "-q")]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    usage = os.wait4(os.posix_spawn(words[0], words, os.environ, file_actions=quiet), 0)[2]
    return 1024 * usage.ru_maxrss / size**2


def commands(runner: Runner) -> Table:
    tiny = blast(20, 20, 10)

    def cold_opencl() -> float:
        with tempfile.TemporaryDirectory(dir=runner.folder) as cache:
            return runner.seconds(runner.on("opencl", *tiny), POCL_CACHE_DIR=cache)

    runner.output(runner.on("cpu", "--size", 250, "--json", "bench.json", command="bench"))
    results = [shutil.copy(runner.folder / "bench.json", runner.folder / f"{i}.json") for i in range(1000)]
    quick = {
        "a 20 × 20 run with `--backend cpu`": runner.on("cpu", *tiny),
        "the same, looking for a GPU first": [runner.hydro, *tiny],
        "the same on OpenCL, kernels cached": runner.on("opencl", *tiny),
        "`hydro verify`, CPU": runner.on("cpu", command="verify"),
        "`hydro compare --html` on 1000 results": [runner.hydro, "compare", *results, "--html", "page.html"],
    }
    found = runner.interleaved({name: partial(runner.seconds, words) for name, words in quick.items()})
    times = {name: median(samples) for name, samples in found.items()}
    times["a 20 × 20 run on OpenCL, compiling the kernels"] = cold_opencl()
    times["`hydro tune`, CPU"] = runner.seconds(runner.on("cpu", command="tune"))
    rows = [[name, f"{seconds:.3g} s"] for name, seconds in times.items()]

    bench = runner.seconds(runner.on("cpu", "--json", "bench.json", command="bench"))
    checking = float(re.findall(r'"check_s": ([\d.]+)', (runner.folder / "bench.json").read_text())[0])
    rows.append(["`hydro bench`, CPU", f"{bench:.3g} s, of which {100 * checking / bench:.1f}% is checking"])
    for size in (2048, 6000):
        rows.append(
            [f"peak memory of a {size} × {size} run", f"{bytes_a_cell(runner, size):.1f} bytes a cell"]
        )
    return [["what", "cost"], *rows]


def build(runner: Runner) -> Table:
    copy = runner.folder / "hydro"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", "bin", "build", "dist", "measure-*"))
    seconds = runner.seconds(["make", "-C", copy, "JOBS=2", "CUDA_ARCH="], CCACHE_DISABLE="1")
    return [["from nothing, on 2 cores", "seconds"], ["`make`", f"{seconds:.0f}"]]
