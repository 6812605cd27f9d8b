"""`hydro compare --baseline` and `--strict` fail on whatever they were not shown."""

import json
from pathlib import Path

import pytest
from harness import hydro, keys
from made import RESULTS, changed, collection, compare, files, made, rows

RUN = json.loads((RESULTS / "run.json").read_text())
VERIFY = json.loads((RESULTS / "verify.json").read_text())


def gate(base, *results, status, options=()):
    first, *others = files(base, *results)
    return compare(*others, "--baseline", first, *options, status=status)


def soak(seconds=60, **options):
    return made(size=1001, steps=100, soak=seconds, **options)


def computing(*shares, **options):
    one = made(ranks=len(shares), **options)
    seconds = one["timing"]["seconds"]
    for rank, share in zip(one["ranks"], shares, strict=True):
        rank |= {"compute_s": share * seconds, "wait_s": (1 - share) * seconds}
    return one


def scaled(one, factor):
    """With the rates and the score written over."""
    rates = [factor * rate for rate in one["bench"]["rates"]]
    return changed("bench", one, rates=rates) | {"mcells_per_s": factor * one["mcells_per_s"]}


def fading():
    one = made([110] * 10 + [100] * 21 + [96] * 10, size=1001, steps=100)
    return changed("bench", one, soak={"seconds": 40, "drift": 0, "throttling": False})


def stretched(one, seconds):
    starts = [start * seconds / one["bench"]["soak"]["seconds"] for start in one["bench"]["starts_s"]]
    return changed("bench", one, starts_s=starts, soak={"seconds": seconds})


def finding(*causes):
    found = [{"cause": cause, "rank": 0, "host": "n7", "evidence": f"seen {cause}"} for cause in causes]
    return changed("bench", telemetry={"findings": found, "ranks_with_findings": 1})


def twice(one):
    return [one, one]


def cpu(threads):
    return changed("ranks", made(backend="cpu"), threads=threads)


def tour(*ids, **options):
    return collection(*(made(ids=[name], **options) for name in ids))


def sweep(*sizes, status="ok"):
    return collection(*(made(size=size) for size in sizes), status=status)


# The result, the word in its row, and the cause.
DOUBTFUL = {
    "slow rank": (changed("bench", made(ranks=2), slow_ranks=[{"rank": 1}]), "slow rank", "slow: rank 1 on"),
    "unlisted slow rank": (computing(0.8, 0.8, 1), "slow rank", "slow: rank 2 on"),
    "slow majority": (computing(1, 1, 0.02), "slow rank", "(Card), rank 1 on"),
    "throttling": (changed("bench", soak(), soak={"seconds": 60, "throttling": True}), "throttled", "fell"),
    "unlisted throttling": (fading(), "throttled", "fell"),
    "throttled": (changed("bench", throttled="too hot"), "throttled", "too hot"),
    "disturbed": (changed("bench", disturbed="other work"), "disturbed", "other work"),
    "ECC": (finding("ecc_errors"), "ECC errors", "rank 0 on n7: seen ecc_errors"),
    "narrow link": (finding("narrow_link", "narrow_link"), "PCIe link", "seen narrow_link (and 1 more)"),
    "slow link": (finding("slow_link"), "PCIe link", "seen slow_link"),
    "a newer cause": (finding("novel"), "faulty", "seen novel"),
    "throttled taken out": (finding("thermal_slowdown"), "throttled", "seen thermal_slowdown"),
    "disturbed taken out": (finding("shared_gpu"), "disturbed", "seen shared_gpu"),
    "findings taken out": (finding(), "edited", "not those that it counts"),
    "noise": (made((76, 100, 124)), "noisy", "±75%"),
    "score": (made((49, 50, 51), mcells_per_s=100), "edited", "not the median"),
    "rates": (scaled(made((49, 50, 51)), 2), "edited", "do not match the timing"),
    "steps": (made(steps=10) | {"steps": 20}, "edited", "do not match the timing"),
    "size": (made(size=50) | {"nx": 100, "ny": 100}, "edited", "the grid"),
    "rank taken out": (made(ranks=2, decomposition=[3, 1]), "edited", "decomposition"),
    "rank's time": (changed("ranks", compute_s=1e-6), "edited", "ranks' times"),
    "fault": (changed("bench", faulty_rank={"rank": 0}), "edited", "wrong answer"),
    "error": (changed("bench", error=1e-3), "edited", "wrong answer"),
    "no hash": (made(state_hash=None), "edited", "no state hash"),
    "inexact": (changed("bench", tolerance=1e-4), "edited", "within a tolerance"),
    "a reference's work": (made(size=2000, steps=100), "other hash", "not that of a reference result"),
    "soak's length": (changed("bench", soak(3), soak={"seconds": 1800}), "edited", "end before the soak"),
    "soak's starts": (stretched(soak(60), 6), "edited", "overlap"),
    "stopped": (made(status="stopped", reason="by SIGTERM"), "stopped", "not the whole work"),
    "unverified": (made(verified=False), "not verified", "not verified"),
    "failed": (made(status="failed", reason="a wrong cell"), "FAILED", "a wrong cell"),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_doubt_is_at_the_top_and_fails_either_gate(case):
    one, word, cause = DOUBTFUL[case]
    (path,) = files(one)
    top = compare(path, "--html", "page.html").stdout.splitlines()
    assert top[0].startswith("FAILED" if case == "failed" else "IN DOUBT") and cause in top[1]
    page = Path("page.html").read_text()
    assert 'class="good"' not in page and "verdict good" not in page
    assert page.index(top[0]) < page.index("<table")
    assert [(row["check"], row["gate"]) for row in rows(path, "--strict", status=1)] == [(word, "FAIL")]
    done = gate(made(ranks=len(one["ranks"]), size=one["nx"], steps=one["steps"]), one, status=1)
    assert done.stdout.startswith("FAILED against") and cause in done.stderr


# The baseline, what is handed in, and the cause.
SHORT = {
    "slower": (made(), [made((92.9, 93, 93.1))], "7.0% slower"),
    "too noisy to tell": (made(), [made((96, 100, 104))], "too much to show"),
    "a run": (made(), [RUN], "a plain run"),
    "a faster run": (RUN, [RUN | {"mcells_per_s": 2 * RUN["mcells_per_s"]}], "does not match the timing"),
    "only verify": (made(), [VERIFY], "no result shows waves"),
    "a failed check": (made(), [made(), VERIFY | {"checks": [{"passed": False}]}], "did not all pass"),
    "no checks": (made(), [made(), VERIFY | {"checks": []}], "did not all pass"),
    "checks taken out": (made(), [made(), VERIFY | {"checks": VERIFY["checks"][:2]}], "that it counts"),
    "fewer ranks": (made(ranks=2, ids=["GPU-a"] * 2), [made()], "1 rank where the baseline has 2"),
    "fewer devices": (made(ranks=2), [made(ranks=2, ids=["GPU-a"] * 2)], "1 device where the baseline has 2"),
    "more devices": (made(), [made(ranks=2)], "2 devices where the baseline has 1"),
    "fewer threads": (cpu(64), [cpu(32)], "32 threads where"),
    "another card": (made(), [made(device="Better")], "ran on cuda: Better"),
    "fewer repeats": (made(), [made((100,))], "1 repeat where the baseline has 3"),
    "no soak": (soak(), [made(size=1001, steps=100)], "no soak"),
    "a shorter soak": (soak(), [soak(30)], "a soak of 30 s where the baseline has 60"),
    "an idle soak": (soak(), [stretched(soak(3), 60)], "worked for only"),
    "a size missing": (sweep(50, 100, 200), [sweep(50, 200)], "no result shows waves 100x100"),
    "a failure taken out": (sweep(50), [sweep(50, status="failed")], "failed"),
    "a stop taken out": (sweep(50), [sweep(50, status="stopped")], "not the whole work"),
    "a device missing": (tour("a", "b", "c"), [tour("a", "c")], "on 3 devices, and the results on 2"),
    "a device twice": (tour("a", "b"), [tour("x", "x")], "on 2 devices, and the results on 1"),
    "a kind missing": (collection(made(), cpu(2)), [made()], "of cpu: Card"),
    "one soak of two": (
        tour("a", "b", size=1001, steps=100, soak=9),
        [soak(9), made(size=1001, steps=100)],
        "a soak of waves",
    ),
    "two files of one device": (made(), [made(ids=["GPU-a"]), made(ids=["GPU-a"])], "same device as #2"),
    "a file twice": (made(), twice(made()), "a copy of #2"),
    "a disguised copy": (made(), [one := made(), changed("ranks", one, device_id="b")], "a copy of #2"),
    "the baseline": (one, [one | {"label": "new", "date": "2030"}], "the baseline itself"),
    "the promise": (promise := made(mcells_per_s=120), [promise], "not the median"),
    "another hash": (made(), [made(state_hash="0" * 16)], "state hash"),
    "no hash": (made(), [made(state_hash=None)], "state hash"),
    "a run's hash": (RUN, [RUN | {"state_hash": "0" * 16, "date": "2030"}], "state hash"),
    "another version": (made(), [changed("bench", version=1)], "benchmark version"),
}


@pytest.mark.parametrize("case", SHORT)
def test_less_than_the_baseline_promises_fails(case):
    base, results, cause = SHORT[case]
    done = gate(base, *results, status=1)
    assert done.stdout.startswith("FAILED against") and cause in done.stderr


def test_a_promise_is_exact_and_no_edit():
    promise, found = rows(*files(made((49, 50, 51), mcells_per_s=90), made())[1:], "--baseline", "0.json")
    assert (promise["check"], promise["notes"], found["difference"]) == ("promised", "", "faster")


def test_fewer_hosts_show_less_of_the_network():
    spread = made(ranks=2)
    spread["ranks"][1]["host"] = "node2"
    assert "1 host where the baseline has 2" in gate(spread, made(ranks=2), status=1).stderr


ENOUGH = {
    "equal": (made(), [made()]),
    "within the tolerance": (made(), [made((95.9, 96, 96.1))]),
    "noisy but far above": (made(), [made((192, 200, 208))]),
    "two close repeats": (made((50, 50.1)), [made((98, 102))]),
    "more repeats": (made(), [made((99, 100, 100, 101))]),
    "a soak unasked": (made(size=1001, steps=100), [soak()]),
    "a longer soak": (soak(30), [soak(60)]),
    "a promise": (made((49, 50, 51), mcells_per_s=100), [made()]),
    "the result under the promise": (one | {"mcells_per_s": 30}, [one]),
    "with verify": (made(), [VERIFY, made()]),
    "many devices": (made(), [made(), made()]),
    "a tour of another node": (tour("a", "b"), [tour("c", "d")]),
    "a tour in files": (tour("a", "b"), [made(), made()]),
    "a sweep in files": (sweep(50, 100), [made(size=100), made(size=50)]),
    "no flags": (made(), [changed("bench", disturbed=None, throttled=None)]),
    "runs": (RUN, [RUN | {"date": "2030"}]),
    "uneven blocks": (made(size=5, ranks=2), [computing(0.66, 1, size=5)]),
}


@pytest.mark.parametrize("case", ENOUGH)
def test_all_that_it_promises_passes(case):
    base, results = ENOUGH[case]
    assert gate(base, *results, status=0).stdout.startswith("Passed against")


def test_a_rank_is_slow_only_against_its_own_kind():
    mixed = computing(0.1, 1)
    mixed["ranks"][1]["device"] = "Smaller"
    assert rows(*files(mixed), "--strict")[0]["check"] == "verified"


def test_the_tolerance():
    gate(made(), made((92.9, 93, 93.1)), status=0, options=("--tolerance", 8))
    gate(made(), made((76, 100, 124)), status=0, options=("--tolerance", 80))
    gate(made(), made((99.8, 99.9, 100)), status=1, options=("--tolerance", 0))
    compare(*files(made()), "--tolerance", 5, status=2)


def test_a_gate_needs_something_to_judge():
    assert "no score" in gate(VERIFY, made(), status=2).stderr
    for words in (["--baseline", *files(made())], ["--strict"]):
        assert "needs files" in compare(*words, "--reference", status=2).stderr


def test_a_figure_for_a_whole_sweep_is_not_passed_over():
    assert ".results[].mcells_per_s" in gate(sweep(50) | {"mcells_per_s": 900}, sweep(50), status=2).stderr


def test_strict_takes_only_what_is_verified():
    assert compare(*files(made(), VERIFY), "--strict").stdout.startswith("Passed: 2 results on 2 devices")
    assert "not verified" in compare(*files(RUN), "--strict", status=1).stderr


def test_real_results_agree_with_themselves():
    hydro("--size", 50, "--steps", 9, "--soak", 0.2, "--no-roofline", "--json", "soak.json", command="bench")
    hydro("--sweep", "20,31", "--steps", 3, "--no-roofline", "--json", "sweep.json", command="bench")
    hydro(*keys(nstepmax=5), "--json", "run.json")
    for row in rows("soak.json", "sweep.json", "run.json"):
        assert not any(word in row["notes"] for word in ("edited", "copy", "hash"))
