"""Results of bench, tune and verify are held against the schema wherever the tests get one."""

import json

import pytest
from harness import ROOT, keys, result
from suite import SCHEMA, VALIDATOR, conforming

FIXTURES = sorted((ROOT / "tests" / "results").glob("*.json"))


def test_the_schema_is_one():
    VALIDATOR.check_schema(SCHEMA)


def test_runs_conform_and_every_key_is_described():
    found = conforming(result(*keys(nstepmax=2)))
    assert set(found) <= set(SCHEMA["$defs"]["single"]["properties"])
    assert conforming(result(*keys(nstepmax=0)))["mcells_per_s"] is None


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
def test_old_results_conform(path):
    conforming(json.loads(path.read_text()))


@pytest.mark.parametrize(
    "change",
    [{"schema": 2}, {"status": "fine"}, {"mcells_per_s": "1"}, {"ranks": [{}]}, {"status": "failed"}],
)
def test_it_refuses_a_spoiled_result(change):
    good = json.loads((ROOT / "tests" / "results" / "bench.json").read_text())
    assert not VALIDATOR.is_valid(good | change)
