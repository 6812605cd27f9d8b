"""hydro screen on one node. test_two_nodes.py has the runs over two."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hangs import WATCHED, lost_in, watched
from harness import HYDRO, execute, launcher, program
from screens import PACED, QUICK, causes, on_gpus, screen, verdicts, with_settings
from suite import conforming, faulty_program, gpu_faults
from support import error_of

PASS = ("pass",)
CPU = (HYDRO, "screen", "--backend", "cpu", "--threads", 1)


def unread(device):
    return {one["reading"] for one in device["unread"]}


def in_job(by_rank, *words, ranks=2, status=1, backend=("--backend", "cuda")):
    settings = with_settings(PACED | gpu_faults(""), by_rank)
    command = [*program("cuda", "screen")[:2], *backend]
    return screen(*launcher(ranks), *settings, *command, *QUICK, *words, status=status)


def test_healthy_cards_at_their_power_limit_pass():
    Path("bad.txt").write_text("node1,node2\n")
    result, text = on_gpus("--bad-hosts", "bad.txt", devices=2)
    assert verdicts(result) == [PASS, PASS] and result["verified"] and result["status"] == "ok"
    for index, device in enumerate(result["devices"]):
        readings = device["readings"]
        assert readings["clock_reasons"]["power_cap"] == readings["samples"] > 0
        assert readings["clock_mhz"]["max"] < readings["highest_clock_mhz"]
        assert device["uuid"].endswith(f"0{index}") and device["serial"] and device["pci_address"]
        assert device["mcells_per_s"] == pytest.approx(250**2 / 1000 / 1e6, rel=1e-3)
        assert device["host_link"]["to_device_bytes_per_s"] == pytest.approx(87e6, rel=0.01)
        assert not unread(device) & {"speed", "host_link", "throttling", "link"}
    assert "Passed: 2 of 2 devices passed" in text and "covered" in text
    assert Path("bad.txt").read_text() == ""


@pytest.mark.parametrize("backend", ["cpu", "opencl", "hip"])
def test_each_backend_passes_and_tells_what_it_could_not_judge(backend):
    result, text = screen(*program(backend, "screen"), *QUICK, "--device", 0)
    (device,) = result["devices"]
    assert (device["verdict"], device["wrong_cells"], device["cells"]) == ("pass", 0, 250**2)
    assert device["steps"] >= 8 and 0 < device["coverage"]["time_share"] <= 0.75
    assert "speed" in unread(device) and "not judged" in text
    assert result["links"]["verdict"] == "not tested"


def test_a_card_without_sensors_has_no_reading_passed():
    result, _ = on_gpus(faults="=blind")
    assert unread(result["devices"][0]) >= {"throttling", "ecc", "link", "temperature"}


# The lowest bit, in both arrays, from the first step to the last of a repeat, in the first and the last row.
@pytest.mark.parametrize("step, row", [(1, 0), (2, 249), (7, 100), (19, 3), (20, 200)])
def test_the_least_flip_is_located(step, row):
    words, env = faulty_program("screen", fault="flip", step=step, row=row, bit=0, **{"pass": 1})
    # The steps take so long that a repeat is complete only in a longer run.
    seconds = 0.01
    while (result := screen(*words, *QUICK, "--seconds", seconds, status=None, env=env)[0])["verified"]:
        assert result["devices"][0]["steps"] < step
        seconds *= 10
    (device,) = result["devices"]
    assert (device["verdict"], device["cause"], device["wrong_cells"]) == ("fail", "wrong_cells", 1)
    assert f"after step {step} of 20, cell (125, {row}) has density" in device["findings"][0]["evidence"]


def test_each_flip_of_a_gpu_is_counted():
    result, _ = on_gpus(flip="step_odd:0:8000", status=1)
    (device,) = result["devices"]
    assert causes(device) == ["wrong_cells"] and device["wrong_cells"] == 3
    assert "3 wrong cells in 3 of 8 steps" in device["findings"][0]["evidence"]


@pytest.mark.parametrize("fault", ["skip", "rounding", "flux"])
def test_wrong_arithmetic_fails(fault):
    words, env = faulty_program("screen", fault=fault)
    assert screen(*words, *QUICK, status=1, env=env)[0]["devices"][0]["cause"] == "wrong_cells"


def test_a_device_goes_on_after_a_failed_call():
    result, _ = on_gpus(fail="cudaLaunchKernel:15", status=1)
    (device,) = result["devices"]
    assert causes(device) == ["device_error"] and device["device_errors"] == 1 and device["steps"] > 0


def test_a_device_that_always_fails_is_given_up():
    result, text = on_gpus("--seconds", 1e6, fail="cudaLaunchKernel:0", status=1)
    assert result["devices"][0]["device_errors"] == 3 and "did not recover" in text


def test_a_slow_copy_is_named():
    result, _ = in_job({1: {"STAND_IN_COPY_MB_PER_S": "45"}})
    assert verdicts(result) == [PASS, ("fail", "slow_host_link")]


def test_a_slow_majority_is_named():
    slow = {"STAND_IN_STEP_MS": "1150000", "STAND_IN_DEVICES": "3"}
    result, _ = in_job({0: slow, 1: slow, 2: {"STAND_IN_DEVICES": "3"}}, ranks=3)
    assert verdicts(result) == [("fail", "slow"), ("fail", "slow"), PASS]


def test_only_a_baseline_shows_that_all_are_slow():
    Path("good.json").write_text(json.dumps(on_gpus()[0]))
    on_gpus("--baseline", "good.json", step_ms=1_050_000)
    result, text = on_gpus("--baseline", "good.json", step_ms=1_150_000, status=1)
    assert verdicts(result) == [("fail", "slow")] and "of the baseline" in text
    result, _ = screen(*CPU, *QUICK, "--baseline", "good.json", status=3)
    assert verdicts(result) == [("not tested", "no_baseline")] and not result["verified"]


@pytest.mark.parametrize("backend", [("--backend", "cuda"), ()])
def test_a_rank_that_finds_no_gpu_fails_alone(backend):
    result, text = in_job({1: {"STAND_IN_DEVICES": "0"}}, backend=backend)
    assert verdicts(result) == [PASS, ("fail", "no_device")]
    assert [device["device_id"][-2:] for device in result["screen"]["left_out"]] == ["01"]
    assert "no rank took 1 device" in text


def test_a_device_that_no_rank_took_is_no_pass():
    three = {"STAND_IN_DEVICES": "3"}
    result, text = in_job({0: three, 1: three}, status=3)
    assert verdicts(result) == [PASS, PASS] and not result["verified"]
    assert "Not finished: 2 of 2 devices passed, and 1 more had no rank" in text


def test_ranks_that_share_a_gpu_share_its_memory():
    small = {"STAND_IN_DEVICES": "1", "STAND_IN_MEMORY_MIB": "18"}
    result, _ = in_job({0: small, 1: small}, "--memory", 80, status=0)
    assert verdicts(result) == [("pass", "shared_gpu")] * 2
    assert [device["cells"] for device in result["devices"]] == [250**2] * 2


def test_the_share_is_of_the_free_memory():
    result, _ = on_gpus("--memory", 20, memory_mib=70, taken_mib=25)
    assert result["devices"][0]["coverage"]["bytes"] == 8e6
    # The buffers for the checks need room too.
    assert on_gpus("--memory", 100, memory_mib=14, status=3)[0]["devices"][0]["device_errors"] == 0
    result, _ = on_gpus("--memory", 80, memory_mib=100, taken_mib=85, status=3)
    assert verdicts(result) == [("not tested", "little_memory")]


def test_a_shared_cpu_is_disturbed_and_not_slow():
    good, _ = screen(*CPU, *QUICK)
    if "cores" in unread(good["devices"][0]):
        pytest.skip("this kernel does not account for the waits of threads")
    good["devices"][0]["mcells_per_s"] *= 1000
    Path("good.json").write_text(json.dumps(good))
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen([*one_core, sys.executable, "-c", "while True: pass"]) as other:
        try:
            words = [*QUICK, "--seconds", 1, "--baseline", "good.json", "--bad-hosts", "bad.txt"]
            result, text = screen(*one_core, *CPU, *words, status=3)
        finally:
            other.kill()
    assert verdicts(result) == [("not tested", "disturbed")] and result["devices"][0]["disturbed"]
    assert "disturbed" in text and Path("bad.txt").read_text() == ""


@pytest.mark.parametrize("hung", [0, 1])
def test_a_hung_rank_is_named_and_the_other_passes(hung):
    words, env = faulty_program("screen", fault="hang", rank=hung, id="GPU-5e1f")
    result, text = screen(*launcher(2), *words, *QUICK, "--bad-hosts", "bad", status=1, env=env | WATCHED)
    assert lost_in(result) == [(hung, "stuck")]
    assert [device["cause"] for device in result["devices"]] == [["hung", None], [None, "hung"]][hung]
    assert result["devices"][hung]["uuid"] == "GPU-5e1f" and f"fail: rank {hung} on" in text
    assert Path("bad").read_text() == os.uname().nodename.split(".")[0] + "\n"


def test_a_hang_is_named_without_a_launcher():
    words, env = faulty_program("screen", fault="hang")
    env |= WATCHED | {"SLURMD_NODENAME": "gpu07"}
    result, _ = screen(*words, *QUICK, "--bad-hosts", "bad", status=1, env=env)
    assert verdicts(result) == [("fail", "hung")] and Path("bad").read_text() == "gpu07\n"


def children_of(job):
    return [int(word) for word in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()]


def test_a_signal_keeps_the_work_and_a_crash_ends_no_other_device():
    command = [*program("cuda", "screen"), *QUICK, "--seconds", 1000, "--json", "screen.json"]
    with watched(*command, env={"HYDRO_WATCHDOG": "auto"}) as job:
        job.wait_for("screening")
        os.kill(children_of(job.process)[1], signal.SIGKILL)
        job.process.terminate()
        job.end(1)
    result = conforming(json.loads(Path("screen.json").read_text()))
    assert verdicts(result) == [("not tested", "stopped"), ("fail", "crashed")]
    assert result["devices"][0]["steps"] > 0 and result["devices"][1]["uuid"].endswith("01")


def test_a_stopped_screen_is_no_pass():
    with watched(*CPU, *QUICK, "--seconds", 1000, "--json", "screen.json") as job:
        job.wait_for("screening")
        job.process.send_signal(signal.SIGUSR1)
        assert "Not finished" in job.end(128 + signal.SIGUSR1)
    result = conforming(json.loads(Path("screen.json").read_text()))
    assert result["status"] == "stopped" and not result["verified"] and result["devices"][0]["mcells_per_s"]


@pytest.mark.parametrize(
    "words, status, message",
    [
        (["--seconds", "0"], 2, "--seconds"),
        (["--seconds", "nan"], 2, "--seconds"),
        (["--memory", "0"], 2, "--memory"),
        (["--memory", "101"], 2, "--memory"),
        (["--precision", "single"], 2, "--precision"),
        (["--device", "7"], 3, "cpu has no device"),
        (["--baseline", "missing.json"], 2, "missing.json"),
        (["--baseline", "notes.txt"], 2, "is not a result of `hydro screen"),
        (["--bad-hosts", "notes.txt"], 2, "is not a list of hosts"),
        (["--bad-hosts", "same", "--json", "same"], 2, "name the same file"),
        (["--baseline", "notes.txt", "--json", "notes.txt"], 2, "name the same file"),
        (["--bad-hosts", "nowhere/bad.txt"], 1, "nowhere/bad.txt"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(words, status, message):
    Path("notes.txt").write_text("Keep this.\n")
    done = execute(*CPU, *words, status=status)
    assert message in error_of(done) and done.stdout == ""
    assert os.listdir() == ["notes.txt"] and Path("notes.txt").read_text() == "Keep this.\n"


def test_a_baseline_that_proves_nothing_is_refused():
    good = json.dumps(screen(*CPU, *QUICK)[0])
    for old, new, message in [
        ('"verdict": "pass"', '"verdict": "fail"', "no device has passed"),
        ('"mcells_per_s": ', '"mcells_per_s": -1, "was": ', "is damaged"),
        ('"memory_percent": ', '"memory_percent": 5, "was": ', "--memory 5"),
        ('"screen": {"version": ', '"screen": {"version": 9', "another version"),
    ]:
        Path("base.json").write_text(good.replace(old, new))
        assert message in error_of(execute(*CPU, *QUICK, "--baseline", "base.json", status=2))


@pytest.mark.parametrize("percent, least, most", [(5, 0.03, 0.05), (100, 0.1, 0.2)])
def test_ranks_on_the_hosts_memory_divide_it_and_leave_room(percent, least, most):
    Path("meminfo").write_text(f"MemTotal: {2**21} kB\nMemAvailable: {2**20} kB\n")
    small_host = ["unshare", "--mount", "sh", "-c", 'mount --bind meminfo /proc/meminfo && exec "$@"', "sh"]
    if execute(*small_host, "true", status=None).returncode != 0:
        pytest.skip("no right to make a mount namespace")
    result, _ = screen(*small_host, *launcher(2), *CPU, *QUICK, "--memory", percent, status=None)
    assert least < sum(device["coverage"]["bytes"] for device in result["devices"]) / 2**30 < most
