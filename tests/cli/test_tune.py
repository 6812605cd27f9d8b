import json

import pytest
from harness import hydro, result
from suite import SHORT, conforming, faulty

SMALL = ("--size", 64, "--steps", 2, "--repeats", 2, "--threads", 1)


@pytest.mark.parametrize("ranks", [1, 2])
def test_it_checks_each_variant_and_prints_options_that_give_the_best(ranks):
    done = hydro(*SMALL, "--json", "-", command="tune", ranks=ranks)
    results = conforming(json.loads(done.stdout))["results"]
    assert all(one["verified"] and one["bench"]["noise_mcells_per_s"] is not None for one in results)
    exact = [one for one in results if one["bench"]["tolerance"] == 0]
    assert len({one["state_hash"] for one in exact}) == 1 and len(exact) < len(results)
    for choice in ("layout", "tile_width", "tile_height"):
        assert len({one["variant"][choice] for one in exact}) > 1
    assert len({one["variant"]["schedule"] for one in exact}) == (2 if ranks == 1 else 1)

    options = done.stderr.split("Best exact variant: ")[1].splitlines()[0]
    finalists = [one for one in exact if len(one["bench"]["rates"]) == 4]
    best = max(finalists, key=lambda one: one["mcells_per_s"])
    again = result("--size", 64, *SHORT, *options.split(), command="bench", ranks=ranks)
    assert again["variant"] == best["variant"]
    assert "defaults" in done.stderr.splitlines()[-1]


def test_a_wrong_answer_is_never_the_best():
    found, text = faulty("tune", *SMALL, fault="skip", step=2, width=64)
    assert not found["verified"] and "Best" not in text and "wrong cells" in text
