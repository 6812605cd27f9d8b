"""What screening, profiling and drawing cost, each on a small input and on a large one."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from statistics import median

from figures.runner import BACKENDS, Runner, Table, Words, keys, ratio, waves

SMALL, LARGE = 100, 4000


def seconds_of(runner: Runner, words: Words) -> str:
    return f"{median(runner.seconds(words) for _ in range(runner.rounds)):.2g} s"


def screen(runner: Runner, percent: float) -> str:
    words = ("--seconds", 1, "--memory", percent, "--json", "screen.json")
    return f"{runner.seconds(runner.on('cpu', *words, command='screen')):.2g} s"


def screen_page(runner: Runner, count: int) -> str:
    """Of the latest screen, with its device repeated, and one in a hundred failed."""
    result = json.loads((runner.folder / "screen.json").read_text())
    verdicts = ["pass" if rank % 100 else "fail" for rank in range(count)]
    result["devices"] = [
        result["devices"][0] | {"rank": rank, "host": f"node{rank // 4}", "verdict": verdict}
        for rank, verdict in enumerate(verdicts)
    ]
    result["screen"] |= {"passed": verdicts.count("pass"), "failed": verdicts.count("fail")}
    (runner.folder / "many.json").write_text(json.dumps(result))
    return seconds_of(runner, [runner.hydro, "compare", "many.json", "--html", "page.html"])


def profiled(runner: Runner, backend: str, size: int) -> str:
    job = runner.on(backend, *waves(size, max(20, 10**8 // size**2)))
    found = runner.interleaved(
        {"with": partial(runner.rate, [*job, "--profile"]), "without": partial(runner.rate, job)}
    )
    return f"{ratio(found['with'], found['without']):.2f} of the MC/s"


def image(runner: Runner, size: int, **settings: object) -> str:
    """What each image adds to a run, with its drawing again at the end."""
    count = 200 if size == SMALL else 10
    job = runner.on("cpu", *waves(size, count - 1), *keys(**settings))

    def seconds(words: Words) -> float:
        with tempfile.TemporaryDirectory(dir=runner.folder) as folder:
            return runner.seconds([*words, "--output-dir", folder])

    found = runner.interleaved(
        {"with": partial(seconds, [*job, *keys(nimage=1)]), "without": partial(seconds, job)}
    )
    return f"{1000 * (median(found['with']) - median(found['without'])) / count:.3g} ms"


def features(runner: Runner) -> Table:
    sizes = f"{SMALL}² and {LARGE}² cells"
    rows: list[tuple[str, str, Callable[..., str], float, float]] = [
        ("`hydro screen --seconds 1`", "1% and 80% of the memory", partial(screen, runner), 1, 80),
        (
            "`hydro compare --html` on a screen",
            "4 and 10,000 devices",
            partial(screen_page, runner),
            4,
            10_000,
        ),
    ]
    for backend in BACKENDS:
        rows.append((f"`--profile` on {backend}", sizes, partial(profiled, runner, backend), SMALL, LARGE))
    for field in ("density", "vorticity", "schlieren"):
        rows.append((f"an image: {field}", sizes, partial(image, runner, image_field=field), SMALL, LARGE))
    rows.append(("an image: a tube", f"{SMALL} and {LARGE} by 4", partial(image, runner, ny=4), SMALL, LARGE))
    table = [["what", "inputs", "small", "large"]]
    return table + [[name, inputs, cost(small), cost(large)] for name, inputs, cost, small, large in rows]
