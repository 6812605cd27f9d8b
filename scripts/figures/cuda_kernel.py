"""Counts the machine instructions of the CUDA steps for an H100. It needs nvcc, cuobjdump and nvdisasm."""

import re
import shutil
from pathlib import Path

from figures.runner import ROOT, NotMeasured, Runner, Table

# An H100 SXM: multiprocessors, and instructions that each issues in a cycle for all its threads.
ISSUE_RATE = 132 * 128 * 1.755e9
FP64_RATE = ISSUE_RATE / 2
USEFUL_COLUMNS = 124 / 128

# These leave only the path that a cell of still gas takes: muscl, minmod, one Newton step and no fan.
SHORTCUTS = [
    ("trace.h", "method->slope_limit == 1", "true"),
    ("trace.h", "method->scheme == scheme_muscl", "true"),
    ("scalar_prelude.h", "any_lane(mask m) { return m; }", "any_lane(mask) { return false; }"),
]


def compile_kernels(runner: Runner, source: Path) -> str:
    flags = ["-std=c++17", "-O3", "-fmad=false", "-arch=sm_90", "-DHYDRO_SINGLE=0", "-DHYDRO_FAST_MATH=0"]
    kernels = ROOT / "HydroCUDA" / "kernels.cu"
    return runner.output(
        ["nvcc", *flags, f"-I{source}", "-Xptxas=-v", "-cubin", kernels, "-o", "kernels.cubin"]
    )


def row_loop(listing: str, kernel: str) -> list[str]:
    """The longest stretch that a branch jumps back over to reach a barrier."""
    body = re.findall(rf"Function : \S*{kernel}.*?(?=Function :|\Z)", listing, re.DOTALL)[0]
    code = {int(at, 16): text for at, text in re.findall(r"/\*([0-9a-f]{4})\*/\s+(.*?);", body)}
    loops = [
        [text for at, text in code.items() if int(target, 16) <= at <= end]
        for end, branch in code.items()
        for target in re.findall(r"BRA.*0x([0-9a-f]+)", branch)
    ]
    return max((loop for loop in loops if sum("BAR." in text for text in loop) == 3), key=len)


def instructions(runner: Runner) -> Table:
    report = compile_kernels(runner, ROOT / "Source")
    source = Path(shutil.copytree(ROOT / "Source", runner.folder / "Source"))
    for name, old, new in SHORTCUTS:
        file = source / "physics" / name
        if old not in file.read_text():
            raise NotMeasured(f"{name} no longer holds `{old}`")
        file.write_text(file.read_text().replace(old, new))
    compile_kernels(runner, source)
    listing = runner.output(["cuobjdump", "-sass", "kernels.cubin"])

    table = [["kernel", "registers", "spilled bytes", "instructions a cell", "of them FP64", "ceiling, MC/s"]]
    for kernel in ("step_even", "step_odd"):
        spilled, registers = re.findall(
            rf"for \S*{kernel}.*\n.* (\d+) bytes spill stores.*\n.*Used (\d+)", report
        )[0]
        loop = row_loop(listing, kernel)
        fp64 = sum(bool(re.search(r"\bD(FMA|MUL|ADD|SETP)", text)) for text in loop)
        ceiling = USEFUL_COLUMNS * min(ISSUE_RATE / len(loop), FP64_RATE / fp64) / 1e6
        table.append(
            [f"`{kernel}`", registers, spilled, str(len(loop)), str(fp64), f"{round(ceiling, -2):,.0f}"]
        )
    return table
