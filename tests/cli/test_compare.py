import json
import random
import re
import shutil
from html.parser import HTMLParser

import pytest
from harness import hydro, keys, result
from made import BENCH, RESULTS, changed, compare, files, made, rows, section
from suite import SHORT

NASTY = ["<script>alert(1)</script>", 'say "hi"', "a, b", "=1+1", " @SUM(A1)", "a|b *c* &amp; 'é'"]


def figures(found, column):
    return [round(float(row[column]), 6) if row[column] else None for row in found]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("path", sorted(RESULTS.glob("*.json")), ids=lambda path: path.stem)
def test_each_result_of_release_1_0_0_is_read_whole(path):
    written = json.loads(path.read_text())
    for row, one in zip(rows(path, "--html", "page.html"), written.get("results", [written]), strict=True):
        assert (row["result"].lstrip("'"), row["status"]) == (one.get("label") or str(path), one["status"])
        assert (row["kind"], row["verified"] == "true") == (one.get("kind", ""), one.get("verified", False))
        assert float(row["mcells_per_s"] or 0) == (one.get("mcells_per_s") or 0)
        assert (int(row["nx"] or 0), int(row["ranks"] or 0)) == (one.get("nx", 0), len(one.get("ranks", [])))
        assert float(row["noise_mcells_per_s"] or 0) == pytest.approx(
            one.get("bench", {}).get("noise_mcells_per_s") or 0
        )
        assert one["status"] == "ok" or one["reason"] in row["notes"]
        assert "edited" not in row["notes"]
        assert "build" not in one or one["build"]["commit"] == "2fb621f97762"


@pytest.mark.parametrize("spelling", [r"\1\2", r"\1\2.0", r"\1\g<2>00e-2"])
def test_values_count_and_not_their_spelling(tmp_path, spelling):
    text = re.sub(r"(\": )([1-9]\d*)(\.0)?(?=[,}])", spelling, json.dumps(BENCH))
    assert json.loads(text) == BENCH and text != json.dumps(BENCH)
    (tmp_path / "a.json").write_text(text)
    first, second = rows(RESULTS / "bench.json", tmp_path / "a.json")
    assert (second["ratio"], second["notes"]) == ("1", first["notes"] + "a copy of #1")


def test_a_difference_must_be_large_enough_to_matter():
    found = rows(*files(*(made((rate - 1, rate, rate + 1)) for rate in (13760, 13746, 13880, 13600, 13900))))
    assert [row["difference"] for row in found] == ["", "within 1%", "within 1%", "slower", "faster"]


@pytest.mark.parametrize("form", ["table", "csv", "markdown"])
def test_no_control_character_gets_out(tmp_path, form):
    controls = "\x00\x1b\x7f\x85\x9b\u2028\u2029\u202e\u2066"
    one = made(label=f"a{controls}", device=controls, ranks=2, status="stopped", reason=controls)
    one["ranks"][0] |= {"host": controls, "driver": controls}
    (path,) = files(one)
    unnamed = shutil.copy(RESULTS / "run.json", tmp_path / "b\udc9b\x1b.json")
    done = compare(path, unnamed, "--baseline", path, "--format", form, "--html", "page.html", status=1)
    page = (tmp_path / "page.html").read_bytes().decode()
    for text in (done.stdout, done.stderr, page):
        assert not set(text) & set(controls) and "b\ufffd .json" in text


def test_todays_results_are_read(tmp_path):
    hydro("--sweep", "50,60", *SHORT, "--json", tmp_path / "a.json", command="bench")
    hydro("--sweep", "60,100000000", *SHORT, "--json", tmp_path / "b.json", command="bench", status=3)
    hydro(*keys(nstepmax=4), "--json", tmp_path / "c.json")
    found = rows(*sorted(tmp_path.iterdir()))
    assert found[2]["base"] == "2" and "not alike" not in found[2]["notes"]
    assert found[3]["check"] == "FAILED" and "not enough memory" in found[3]["notes"]
    assert found[4]["check"] == "not verified"


def test_a_result_says_which_keys_shape_its_solution():
    today = result(*keys(nstepmax=2))
    assert {"gamma", "dx"} < set(today["solution_keys"]) < set(today["parameters"])
    old = {key: value for key, value in today.items() if key != "solution_keys"}
    later = changed("parameters", today, gravity=1) | {"solution_keys": [*today["solution_keys"], "gravity"]}
    others = [old, changed("parameters", old, noutput=5), changed("parameters", old, gamma=2), later]
    assert ["method" in row["notes"] for row in rows(*files(today, *others))[1:]] == [
        False,
        False,
        True,
        True,
    ]


def test_ratios_and_noise():
    found = rows(*files(made(), made((199, 200, 201)), made((90, 101, 110)), made((50,)), made((79, 80, 81))))
    assert [(round(float(row["ratio"]), 9), row["difference"]) for row in found] == [
        (1, ""),
        (2, "faster"),
        (1.01, "within noise"),
        (0.5, "noise unknown"),
        (0.8, "slower"),
    ]


@pytest.mark.parametrize(
    ("other", "what"),
    [
        (made(size=123), "size"),
        (changed("parameters", problem=None), "problem"),
        (made(steps=7), "steps"),
        (changed("parameters", scheme="plmde"), "method"),
        (changed("variant", precision="single"), "precision"),
        (changed("variant", math="fast"), "math"),
        (changed("bench", version=1), "benchmark version"),
    ],
)
def test_unlike_results_are_flagged_and_pass_no_baseline(other, what):
    base, new = files(made(), other)
    assert rows(base, new)[1]["notes"] == f"not alike: {what}"
    assert what in compare(new, "--baseline", base, status=1).stderr


def test_scaling():
    strong = [made((100,)), made((300,), ranks=4), made((180,), ranks=2)]
    paths = files(*strong, made((380,), ranks=4, size=200), made(ranks=8, device="Other"))
    found = rows(*paths)
    assert figures(found, "strong_speed_up") == [1, 3, 1.8, None, None]
    assert figures(found, "strong_efficiency") == [1, 0.75, 0.9, None, None]
    assert figures(found, "weak_efficiency") == [1, None, None, 0.95, None]
    assert "75%" in compare(*paths).stdout


def test_the_same_cores_in_more_ranks_are_not_held_to_a_speed_up():
    one, two = made(backend="cpu"), made(backend="cpu", ranks=2)
    one["ranks"][0]["threads"] = 2 * two["ranks"][0]["threads"]
    assert rows(*files(one, two))[1]["strong_efficiency"] == "1"


def test_devices_are_counted_by_id():
    def on_two_hosts(name):
        one = made(ranks=2, ids=[name] * 2)
        one["ranks"][1]["host"] = "node2"
        return one

    shared = made(ranks=2, ids=["GPU-a"] * 2)
    others = [made(ranks=2), made(ranks=2, ids=["", ""]), on_two_hosts("0000:02:00.0"), on_two_hosts("GPU-a")]
    assert figures(rows(*files(shared, *others)), "devices") == [1, 2, 1, 2, 1]
    found = rows(*files(made(), shared), "--html", "page.html")
    assert found[1]["notes"] == "2 ranks on 1 device" and found[1]["strong_efficiency"] == "1"
    assert section("Devices against each other").count(">100.0 on waves 100x100<") == 2


def test_watts_and_the_rate_for_each():
    paths = files(made((100,), watts=50), made((300,), watts=100), made())
    found = rows(*paths)
    assert figures(found, "watts") == [50, 100, None]
    assert figures(found, "mcells_per_s_per_watt") == [2, 3, None]
    assert figures(found, "ratio_per_watt") == [None, 1.5, None]
    assert re.search(r" 100 +3\.00 +1\.500 of #1", compare(*paths, "--html", "page.html").stdout)
    assert re.findall(r">([\d.]+) at (\d+) W", section("Rate for each watt")) == [
        ("3.00", "100"),
        ("2.00", "50"),
    ]


@pytest.mark.parametrize(
    ("other", "cells"),
    [
        (
            changed("build", compiler="Clang 14"),
            ["compiler", "GNU 12.2.0, nvcc 13.0.88", "Clang 14, nvcc 13.0.88"],
        ),
        (changed("build", flags=BENCH["build"]["flags"].replace("-O2", "-O3")), ["flags", "-O2", "-O3"]),
        (changed("build", flags=BENCH["build"]["flags"] + " -g"), ["flags", "no extra flags", "-g"]),
        (changed("ranks", driver="R580"), ["driver", BENCH["ranks"][0]["driver"], "R580"]),
    ],
)
def test_software_is_shown_where_it_is_what_differs(other, cells):
    paths = files(made(), other, changed("ranks", device="Other", driver="its own"))
    table = compare(*paths, "--html", "page.html").stdout.split("\n\n")[2]
    assert [re.split(r"  +", line)[2:] for line in table.splitlines()] == [[cell] for cell in cells]
    assert cells[2] in section("Software") and cells[2] in section("Devices against each other")
    assert len(compare(paths[0], paths[2]).stdout.split("\n\n")) == 2


def test_a_promised_figure_serves_as_a_baseline_and_is_marked():
    promised, found = files(made(mcells_per_s=120), made())
    done = compare(found, "--baseline", promised, status=1)
    assert "promised" in done.stdout and "16.7% slower" in done.stderr


def test_equal_work_pairs_up_across_files_but_only_a_baseline_judges():
    paths = files(made(), made(size=99), made(size=99))
    assert [row["base"] for row in rows(*paths)] == ["", "1", "2"]
    assert "#3" in compare(*paths[1:], "--baseline", paths[0], status=1).stderr


def test_names_stay_text(tmp_path):
    results = [made(device=name, label=name, ranks=ranks) for name in NASTY for ranks in (1, 2)]
    paths = files(*results, made(label="two\nlines\x1b[31m"))
    found = rows(*paths)
    assert [row["device"] for row in found[:-1:2]] == ["'" + n if n.strip()[0] in "=@" else n for n in NASTY]
    assert found[-1]["result"] == "two lines [31m"
    markdown = compare(*paths, "--format", "markdown", "--html", tmp_path / "page.html").stdout
    assert "<script>" not in markdown and r"a\|b \*c\*" in markdown
    page = Page((tmp_path / "page.html").read_text())
    assert set(NASTY) <= set(page.texts)
    assert not page.tags & {"script", "link", "img"} and not page.attributes & {"src", "href"}


def test_the_page_has_each_plot(tmp_path):
    soak = made(soak=0.1)
    compare(*files(made(), made(ranks=2), made(size=4000), soak), "--html", tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text()
    for title in (
        "Devices against each other",
        "Rate against size",
        "Scaling",
        "Time by rank",
        "Roofline",
        "Soak",
    ):
        assert "<svg" in html.split(f"<h2>{title}</h2>")[1].split("</section>")[0]
    assert "nan" not in html.replace("Provenance", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        (json.dumps(BENCH)[:500], "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"name": "x"}', "not a result"),
        ("[1]", "not a result"),
        ('{"schema": 2}', "newer"),
        ('{"schema": 1, "status": "ok", "reason": ""}', '"kind"'),
        ('{"schema": 1, "kind": "collection", "results": []}', '"results"'),
        (json.dumps(BENCH | {"mcells_per_s": -1}), '"mcells_per_s"'),
        (json.dumps(BENCH | {"nx": 2.5}), '"nx"'),
        (json.dumps(BENCH | {"ranks": []}), '"ranks"'),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    done = compare(RESULTS / "bench.json", tmp_path / "bad.json", status=2)
    assert "bad.json" in done.stderr and cause in done.stderr and not done.stdout


def test_no_spoiled_value_crashes_it(tmp_path):
    chance = random.Random(5)
    for _ in range(60):
        part = one = made(ranks=2)
        while isinstance(part[key := chance.choice(list(part))], dict):
            part = part[key]
        part[key] = chance.choice([None, 0, -1, 1e308, 1e-308, 2**64 - 1, "", [], {}, [[]], True])
        done = compare(*files(made(), one), "--html", tmp_path / "page.html", status=None)
        assert done.returncode == 0 or (done.returncode == 2 and "1.json" in done.stderr), (key, done.stderr)


def test_missing_files_folders_and_files_from_an_editor(tmp_path):
    assert "gone.json" in compare(tmp_path / "gone.json", status=2).stderr
    assert str(tmp_path) in compare(tmp_path, status=2).stderr
    (tmp_path / "a.json").write_text(json.dumps(BENCH, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert rows(tmp_path / "a.json")[0]["verified"] == "true"


def test_the_page_never_replaces_a_result(tmp_path):
    first = shutil.copy(RESULTS / "bench.json", tmp_path)
    compare("--html", first, RESULTS / "run.json", status=2)
    assert json.loads((tmp_path / "bench.json").read_text()) == BENCH
