"""Measures again the tables of docs/performance.md, and prints them. Run it on a quiet machine."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from figures import costs, exchange, features, rates
from figures.runner import ROOT, NotMeasured, Runner, Table

SECTIONS: dict[str, Callable[[Runner], Table]] = {
    "peers": rates.peers,
    "problems": rates.problems,
    "sizes": rates.sizes,
    "variants": rates.variants,
    "ranks": rates.ranks,
    "exchange": exchange.exchange,
    "output": costs.output,
    "commands": costs.commands,
    "features": features.features,
    "build": costs.build,
}


def markdown(table: Table) -> str:
    head, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def update_page(section: str, text: str) -> None:
    page = ROOT / "docs" / "performance.md"
    table = re.compile(rf"(<!-- scripts/measure {section} -->\n)(\|.*\n)*")
    page.write_text(table.sub(lambda found: found[1] + text, page.read_text()))


def program(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).absolute()


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/measure", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"default: {' '.join(SECTIONS)}")
    parser.add_argument("--hydro", type=program, default=str(ROOT / "bin" / "hydro"))
    parser.add_argument("--earlier", type=program, help="the program of an earlier release")
    parser.add_argument(
        "--peer", type=program, action="append", default=[], help="HydroBench's C++ port; may repeat"
    )
    parser.add_argument("--peer-opencl", type=program, help="its OpenCL port, in the folder of its kernels")
    parser.add_argument(
        "--rounds", type=int, default=5, choices=range(1, 100), metavar="N", help="default: 5"
    )
    parser.add_argument("--update", action="store_true", help="also write the tables into the page")
    options = parser.parse_args()
    for unknown in set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section named {unknown}")

    status = 0
    for section in options.sections or SECTIONS:
        print(f"## {section}\n", flush=True)
        # In the working folder, because /tmp may be memory and not the disk of interest.
        with tempfile.TemporaryDirectory(prefix="measure-", dir=Path.cwd()) as folder:
            runner = Runner(
                options.hydro,
                options.earlier,
                options.peer,
                options.peer_opencl,
                options.rounds,
                Path(folder),
            )
            try:
                text = markdown(SECTIONS[section](runner))
            except NotMeasured as cause:
                print(f"Not measured: {cause}\n", flush=True)
                status = 1
                continue
        print(text, flush=True)
        if options.update:
            update_page(section, text)
    return status


if __name__ == "__main__":
    sys.exit(main())
