"""What `hydro compare` makes of a screen."""

import html
import json
import re
import shlex
from pathlib import Path

import pytest
from harness import ROOT
from made import changed, compare, files, made, rows, section
from made_screens import finding, screen
from screens import on_gpus

MIXED = {1: "shared_gpu", 2: "slow", 5: "wrong_cells"}


def first_device(**changes):
    one = screen()
    one["devices"][0] |= changes
    return one


def first_readings(**changes):
    one = screen()
    one["devices"][0]["readings"] |= changes
    return one


def test_the_made_up_screen_fits_the_schema():
    jsonschema = pytest.importorskip("jsonschema")
    jsonschema.validate(screen(8, MIXED), json.loads((ROOT / "docs/result.schema.json").read_text()))


def test_a_real_screen_keeps_its_verdicts():
    healthy, _ = on_gpus(devices=2)
    assert compare(*files(healthy), "--strict").stdout.startswith("Passed: of 2 devices on 1 host")
    faulty, _ = on_gpus(devices=2, faults="01=hot", status=1)
    found = rows(*files(faulty), "--strict", status=1)
    assert [(row["verdict"], row["cause"] if row["verdict"] != "pass" else None) for row in found] == [
        (device["verdict"], device["cause"]) for device in faulty["devices"]
    ]


def test_a_healthy_screen_passes_the_gate():
    done = compare(*files(screen(8)), "--strict", "--html", "page.html")
    assert done.stdout.startswith(
        "Passed: of 8 devices on 2 hosts, all passed (screen, 60 s, 79% of the memory).\n"
    )
    page = Path("page.html").read_text()
    assert "verdict good" in page and "<article" not in page


def test_the_gate_allows_a_virtual_cpu_what_the_screen_does():
    compare(*files(first_device(quick_mcells_per_s=16150, virtual_cpu=True, readings=None)), "--strict")


def test_a_screen_that_is_handed_in_twice_is_a_copy():
    assert "a copy of #1" in compare(*files(screen(), screen()), "--strict", status=1).stderr


def test_the_page_has_what_a_vendor_asks_for():
    one = screen(8, MIXED)
    one["devices"][3]["unread"] = [{"reading": "ecc", "why": "it is off"}]
    top = compare(*files(one), "--html", "page.html").stdout.splitlines()
    assert top[:4] == [
        "FAILED: of 8 devices on 2 hosts, 2 failed and 1 was not tested (screen, 60 s, 79% of the memory).",
        "  node0, rank 2 (cuda 2) failed: seen slow",
        "  node1, rank 5 (cuda 1) failed: seen wrong_cells",
        "  node0, rank 1 (cuda 1) was not tested: seen shared_gpu",
    ]
    page = Path("page.html").read_text()
    assert page.index(top[0]) < page.index("<section")
    hosts = [re.findall(r'<a class="(\w+)', line) for line in section("Hosts and devices").splitlines()]
    assert [host for host in hosts if host] == [
        ["good", "doubtful", "bad", "good"],
        ["good", "bad", "good", "good"],
    ]
    cards = dict(re.findall(r'<article id="(.*?)"(.*?)</article>', page, re.S))
    assert set(re.findall(r'href="#(.*?)"', page)) == set(cards) and len(cards) == 3
    slow = cards["screen-1-rank-2"]
    for fact in ("GPU-00000002", "S000002", "0000:28:00.0", "mend slow", "16150, against 19000", "570.86"):
        assert fact in slow
    assert re.findall(r">(rate|clock|temperature),", slow) == ["rate", "clock", "temperature"]
    assert "ecc: it is off" in section("Not read")
    facts = dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", html.unescape(section("To repeat it"))))
    assert shlex.split(facts["command"]) == one["command"]
    assert (facts["Linux"], facts["MPI"], facts["flags"]) == ("5.14.0", "Some MPI 4", one["build"]["flags"])


def test_a_hip_build_names_its_compiler():
    one = changed("build", screen(backend="hip"), hip_compiler="hipcc 6.3 -O3 --offload-arch=gfx90a")
    compare(*files(one), "--html", "page.html")
    assert "hipcc 6.3" in section("To repeat it") and "gfx90a" in section("To repeat it")


def test_csv_has_a_row_for_each_device_of_each_screen():
    found = rows(*files(screen(8, MIXED), screen()))
    assert [row["status"] for row in found] == ["failed"] * 8 + ["ok"] * 4
    assert [row["verdict"] for row in found[:3]] == ["pass", "not tested", "fail"]
    assert (found[5]["cause"], found[5]["wrong_cells"], found[5]["serial"]) == ("wrong_cells", "1", "S000005")


def test_a_screen_decides_the_verdict_beside_other_results():
    paths = files(made(), made(), screen(8, MIXED), screen())
    done = compare(paths[0], paths[2], "--html", "page.html")
    assert done.stdout.startswith("FAILED: 1 of 2 results.") and "#2 node1, rank 5" in done.stdout
    assert "S000005" in section("Evidence") and "screen, 60 s" in section("Results")
    assert [row["kind"] for row in rows(paths[0], paths[2])] == ["bench", "screen"]
    compare(paths[1], paths[2], "--baseline", paths[0], status=1)
    compare(paths[1], paths[3], "--baseline", paths[0])
    compare(paths[3], "--baseline", paths[0], status=1)
    assert "hydro screen --baseline" in compare(paths[2], "--baseline", paths[3], status=2).stderr


LINK_FAULT = {"findings": [finding("slow_node")]}
NOT_SHOWN = {
    "not tested": (screen(causes={0: "shared_gpu"}), "was not tested"),
    "stopped": (screen(status="stopped", reason="by SIGTERM"), "by SIGTERM"),
    "failed otherwise": (screen(status="failed", reason="a rank is silent"), "a rank is silent"),
    "not verified": (screen(verified=False), "not verified"),
    "status written over": (screen(causes={0: "slow"}, status="ok", verified=True), "seen slow"),
    "wrong cell": (first_device(wrong_cells=1), "records wrong cells"),
    "failed call": (first_device(device_errors=1), "records calls that failed"),
    "finding": (first_device(findings=[finding("narrow_link")]), "records a finding"),
    "no step": (first_device(steps=0), "no checked step"),
    "short": (first_device(seconds=3), "half of the time"),
    "slow": (first_device(quick_mcells_per_s=16150), "far below"),
    "slow, without its standard": (
        first_device(quick_mcells_per_s=16150, standard_mcells_per_s=None, disturbed=True),
        "far below",
    ),
    "a GPU as a virtual CPU": (first_device(quick_mcells_per_s=16150, virtual_cpu=True), "far below"),
    "narrow link": (first_readings(link={"width": 8, "slot_width": 16}), "PCIe link"),
    "slow link": (first_readings(link={"generation": 3, "slot_generation": 5}), "PCIe link"),
    "power limit": (first_readings(power_limit_w={"min": 500}), "power limit"),
    "ECC": (first_readings(new_ecc_errors={"uncorrected": 1}), "ECC"),
    "hot": (first_readings(clock_reasons={"thermal": 9}), "throttling"),
    "last taken out": (screen(devices=screen()["devices"][:3]), "not those that it counts"),
    "one taken out": (changed("screen", screen(devices=screen()["devices"][1:]), passed=3), "not those"),
    "one card twice": (first_device(device_id="GPU-00000001"), "another rank's device"),
    "left out": (changed("screen", screen(), left_out=[{"host": "node0"}]), "1 device had no rank"),
    "link": (changed("links", screen(8), **LINK_FAULT), "seen slow_node"),
    "links not tested": (changed("links", screen(8), verdict="not tested"), "links were not tested"),
}


@pytest.mark.parametrize("case", NOT_SHOWN)
def test_the_gate_fails_on_what_a_screen_does_not_show(case):
    one, cause = NOT_SHOWN[case]
    paths = files(one, made())
    assert compare(paths[0]).stdout.startswith(("FAILED", "IN DOUBT"))
    assert cause in compare(paths[0], "--strict", status=1).stderr
    compare(*paths, "--strict", status=1)


@pytest.mark.parametrize(
    "one",
    [
        screen(devices=[]),
        screen(links=None),
        first_device(verdict="fine"),
        first_device(series={"time_s": [0, 1], "mcells_per_s": [1]}),
        first_device(series={"time_s": [0], "mcells_per_s": [1e300]}),
    ],
)
def test_a_damaged_screen_is_refused(one):
    assert "is damaged" in compare(*files(one), status=2).stderr


@pytest.mark.parametrize("causes", [MIXED, {}])
def test_every_text_stays_text(causes):
    def marked(value, key=None):
        if isinstance(value, dict):
            return {key: marked(part, key) for key, part in value.items()}
        if isinstance(value, list):
            return [marked(part) for part in value]
        is_free = isinstance(value, str) and key not in ("kind", "status", "verdict")
        return f'{value}"><script>\x1b[2J' if is_free else value

    paths = files(marked(screen(8, causes, status="failed")))
    for form in ("table", "markdown", "csv"):
        done = compare(*paths, "--format", form, "--html", "page.html", "--strict", status=1)
        assert "\x1b" not in done.stdout + done.stderr
        assert form != "markdown" or "><script>" not in done.stdout
    assert not re.search("<script|\x1b", Path("page.html").read_text())


def test_a_large_screen_shows_every_device_and_every_failure():
    one = screen(2000, dict.fromkeys(range(1100), "slow"))
    for device in one["devices"][:100]:
        device["series"] = {"time_s": [], "mcells_per_s": []}
    text = compare(*files(one), "--html", "page.html").stdout
    assert "and 1090 more" in text and text.count(" FAIL ") == 1100 and " pass " not in text
    assert section("Devices").count("GPU-") == 1100
    assert section("Hosts and devices").count("href") == 1000
    assert section("Hosts and devices").count("<a ") == 2000
    assert section("Evidence").count("<svg") == 3 * 1000
