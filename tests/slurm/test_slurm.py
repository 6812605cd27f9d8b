"""The batch scripts and the ReFrame checks, under a real Slurm."""

import json
import re
import time
from pathlib import Path

import pytest
from batch import CAMPAIGN, LONG_RUN, broken_checkout, canned, hydro_but, profile, results, script, statuses
from harness import HYDRO, ROOT, execute, need, program, result
from made import changed, made
from made_screens import screen

SRUN = "srun --mpi=pmix"


def test_a_campaign_reports_what_ran_what_failed_and_what_was_never_run(cluster):
    profiles = [
        profile("good", nodes=2, launcher=SRUN, time=10),
        profile("unbuilt", hydro=None, source=broken_checkout()),
        profile("unsound", hydro=hydro_but("verify", "echo error: a wrong flux; exit 1"), launcher=SRUN),
    ]
    folder = Path("it's 100%j done")
    cluster.run(CAMPAIGN, "-o", folder, *profiles)
    assert cluster.wait() == {
        "hydro-good-verify": "COMPLETED",
        "hydro-good-bench": "COMPLETED",
        "hydro-good-scaling": "COMPLETED",
        "hydro-unbuilt-build": "FAILED",
        "hydro-unbuilt-verify": "CANCELLED",
        "hydro-unbuilt-bench": "CANCELLED",
        "hydro-unsound-verify": "FAILED",
        "hydro-unsound-bench": "CANCELLED",
        "hydro-report": "FAILED",
    }
    good = results(folder / "good")
    hosts = {name: [rank["host"] for rank in one["ranks"]] for name, one in good.items() if one["verified"]}
    assert hosts == {
        **dict.fromkeys(["verify", "bench", "weak-2", "strong-2"], ["node1", "node2"]),
        **dict.fromkeys(["weak-1", "strong-1"], ["node1"]),
    }
    assert {rank["threads"] for one in good.values() for rank in one["ranks"]} == {1}
    assert good["bench"]["ranks"][0]["driver"] in (folder / "good/bench.log").read_text()
    page = (folder / "report.html").read_text()
    for text in ("<svg", "good strong-2", "luck", "a wrong flux", "not run, because the build job failed"):
        assert text in page


@pytest.mark.parametrize(
    ("binding", "seen", "indices"), [("node", "0,1 0,1", [0, 1]), ("task", "0 1", [0, 0])]
)
def test_each_rank_gets_a_gpu_of_its_own(cluster, binding, seen, indices):
    need("hdf5")
    # What NVIDIA's runtime does with the variable that Slurm sets.
    runtime = script(
        "cuda-hydro",
        'gpus=(${CUDA_VISIBLE_DEVICES//,/ })\n'
        '[[ $1 != run || ! $gpus ]] || echo "$CUDA_VISIBLE_DEVICES" > seen-$SLURM_PROCID\n'
        f'STAND_IN_DEVICES=${{#gpus[@]}} STAND_IN_FIRST_UUID=${{gpus:-0}} exec "{program("cuda")[0]}" "$@"',
    )
    Path("deck.nml").write_text("nx=16\nny=8\nnstepmax=2\n")
    site = profile(backend="cuda", hydro=runtime, gpus_per_node=2, gpu_binding=binding, launcher=SRUN)
    cluster.run(LONG_RUN, site, "deck.nml")
    assert cluster.wait() == {"hydro-site-chain": "COMPLETED"}
    assert [Path(f"deck-run/seen-{rank}").read_text().strip() for rank in (0, 1)] == seen.split()
    ranks = results("deck-run")["run"]["ranks"]
    assert [rank["device_index"] for rank in ranks] == indices
    assert ranks[0]["device_id"] != ranks[1]["device_id"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"partition": "mian"}, "site.conf:2: partition does not suit Slurm"),
        ({"nodes": 3}, "nodes does not suit Slurm"),
        ({"backend": "opencl", "gpus_per_node": 3}, "gpus_per_node does not suit Slurm"),
        ({"backend": "opencl", "gpus_per_node": 1, "gpu_type": "h100"}, "gpu_type does not suit Slurm"),
        ({"sbatch_options": "--colour"}, "sbatch_options does not suit Slurm"),
        ({"time": "2:00:00"}, "time is 2:00:00, and the partition main allows 1:00:00"),
    ],
)
def test_what_slurm_would_refuse_is_named_before_anything_is_submitted(cluster, values, message):
    done = cluster.run(CAMPAIGN, "--skip-checks", profile("good"), profile(**values), status=2)
    assert message in done.stderr
    assert not cluster.jobs()


def log_has(text, times=1):
    log = Path("deck-run/chain.log")
    return lambda: log.exists() and log.read_text().count(text) >= times


def test_a_chain_ends_on_the_hash_of_an_unbroken_run(cluster):
    """The first job stops at its time limit and the second on a signal. The third gets a near end."""
    need("hdf5")
    deck = "problem=waves\nnx=250\nny=250\nnstepmax={}\n"
    Path("deck.nml").write_text(deck.format(10**9))
    # A time limit is in whole minutes, but the end can be moved to the second.
    end_soon = 'scontrol update JobId="$SLURM_JOB_ID" EndTime=now+8'
    hurried = hydro_but("run", f"[[ $SLURM_PROCID != 0 || -e Continue.h5 ]] || {end_soon}")
    command = [LONG_RUN, profile(hydro=hurried, nodes=2, launcher=SRUN), "deck.nml"]
    job = re.search(r"as job (\d+)", cluster.run(*command).stdout)[1]
    assert "already in the queue" in cluster.run(*command, status=2).stderr

    def start_again():
        cluster.wait_until(lambda: cluster.jobs() == {"hydro-site-chain": "PENDING"})
        # This skips Slurm's own delay, and a node refuses a job within the second in which it last ended it.
        time.sleep(2.5)
        cluster.run("scontrol", "update", f"JobId={job}", "StartTime=now", "TimeLimit=10")

    cluster.wait_until(log_has("Requeueing"))
    assert results("deck-run")["run"]["reason"] == "stopped by the time limit"
    lines = Path("deck-run/chain.log").read_text().count("--> step=")
    start_again()
    cluster.wait_until(log_has("--> step=", lines + 1))
    cluster.run("scancel", "--signal=USR1", job)
    cluster.wait_until(log_has("Requeueing", 2))
    steps = results("deck-run")["run"]["steps"] + 7
    Path("deck-run/deck.nml").write_text(deck.format(steps))
    start_again()

    assert cluster.wait() == {"hydro-site-chain": "COMPLETED"}
    last = results("deck-run")["run"]
    assert Path("deck-run/STOP").exists() and last["timing"]["steps"] == 7
    assert last["state_hash"] == result("-i", "deck.nml", "--set", f"nstepmax={steps}")["state_hash"]


def test_a_cancelled_chain_keeps_its_state_and_is_not_requeued(cluster):
    need("hdf5")
    Path("deck.nml").write_text(f"problem=waves\nnx=250\nny=250\nnstepmax={10**9}\n")
    cluster.run(LONG_RUN, profile(launcher=SRUN), "deck.nml")
    cluster.wait_until(log_has("--> step="))
    cluster.run("scancel", "--name=hydro-site-chain")
    assert cluster.wait() == {"hydro-site-chain": "CANCELLED"}
    assert Path("deck-run/Continue.h5").exists() and statuses("deck-run") == {"run": "stopped"}


def reframe_command():
    tool = ROOT / "build/reframe/bin/reframe"
    if not tool.exists():
        pytest.skip("ReFrame is not installed: run `make test-slurm`")
    return [tool, "-C", "site.json", "-c", ROOT / "scripts/reframe/hydro_checks.py"]


def reframe(cluster, *variables, status, only="Hydro"):
    """Each case of the shipped checks, by its class."""
    partition = {
        "name": "main",
        "scheduler": "squeue",
        "launcher": "srun",
        "features": ["infiniband"],  # no backend, so it must not get a check
        "environs": ["builtin"],
        "env_vars": [["SLURM_MPI_TYPE", "pmix"], ["OMP_NUM_THREADS", "1"]],
    }
    system = {"name": "private", "hostnames": ["login"], "partitions": [partition]}
    Path("site.json").write_text(json.dumps({"systems": [system]}))
    settings = [f"-S{variable}" for variable in (f"hydro={HYDRO}", "nodes=2", *variables)]
    command = [*reframe_command(), "--report-file=report.json", *settings, f"--name={only}", "--run"]
    cluster.run("env", f"HOME={Path.cwd()}", "PYTHONDONTWRITEBYTECODE=1", *command, status=status)
    cases = json.loads(Path("report.json").read_text())["runs"][0]["testcases"]
    return {case["display_name"].split()[0]: case for case in cases}


def test_reframe_checks_each_backend_that_is_a_feature_of_a_partition():
    partition = {"scheduler": "local", "launcher": "local", "environs": ["builtin"]}
    partitions = [{**partition, "name": "gpu", "features": ["opencl", "novel", "infiniband"]}]
    Path("site.json").write_text(
        json.dumps({"systems": [{"name": "s", "hostnames": [".*"], "partitions": partitions}]})
    )

    def backends(hydro):
        env = {"HOME": str(Path.cwd()), "PYTHONDONTWRITEBYTECODE": "1"}
        listed = execute(*reframe_command(), f"-Shydro={hydro}", "--list", env=env).stdout
        return set(re.findall(r"HydroBench %backend=(\w+)", listed))

    assert backends(HYDRO) == {"cpu", "opencl"}
    assert backends(script("newer", "echo '  --backend TEXT:{cpu,novel}'")) == {"cpu", "novel"}
    assert backends("./missing") == {"cpu", "opencl", "novel", "infiniband"}


def outcomes(cases):
    return {name.removeprefix("Hydro"): case["result"] for name, case in cases.items()}


def test_reframe_holds_the_screen_the_soak_and_the_score_to_their_gates(cluster):
    def run(*variables, status, **results):
        # One task, since the canned program is no MPI job.
        return outcomes(reframe(cluster, f"hydro={canned(**results)}", "nodes=1", *variables, status=status))

    script("old/screen.json", "")
    Path("old/bench.json").write_text(json.dumps(made()))
    Path("old/soak.json").write_text(json.dumps(made(soak=1)))
    baseline = f"baseline={Path('old').absolute()}"
    good = {"screen": screen(1), "bench": made(), "soak": made(soak=1)}
    assert run(baseline, status=0, **good) == dict.fromkeys(["Screen", "Verify", "Bench", "Soak"], "pass")
    assert "--baseline=" in Path("calls").read_text()
    assert "Hydro screen" in next(Path("output").rglob("screen.html")).read_text()
    bad = {
        "screen": screen(1, {0: "shared_gpu"}),
        "bench": made((89.9, 90, 90.1)),
        "soak": changed("bench", made(soak=1), throttled="too hot"),
    }
    assert run(baseline, status=1, **bad) == {
        "Screen": "fail",
        "Verify": "pass",
        "Bench": "fail",
        "Soak": "fail",
    }


def test_a_campaign_screens_two_nodes_before_its_other_jobs(cluster):
    site = profile(nodes=2, launcher=SRUN, screen=1, screen_memory=1, soak=1, scaling="none")
    cluster.run(CAMPAIGN, "-o", "out", site)
    jobs = cluster.wait()
    assert {jobs[f"hydro-site-{job}"] for job in ("verify", "bench", "soak")} == {"COMPLETED"}
    # Which of the two is the slower depends on the machine's load.
    devices = results("out/site")["screen"]["devices"]
    assert [(device["host"], device["wrong_cells"]) for device in devices] == [("node1", 0), ("node2", 0)]
    page = Path("out/report.html").read_text()
    assert "Links between the nodes" in page and "edited" not in page


@pytest.mark.parametrize("starter", ["campaign", "reframe"])
def test_ranks_start_though_one_is_late_in_mpi_init(cluster, starter):
    """With Slurm's default fence the other would leave MPI_Init, and its first message crash this one."""
    library, mark = Path("late_fence.so").absolute(), Path("was-late").absolute()
    execute("cc", "-shared", "-fPIC", Path(__file__).with_name("late_fence.c"), "-o", library)
    late = hydro_but("verify", f"export LD_PRELOAD='{library}' LATE_FENCE_MARK='{mark}'")
    if starter == "campaign":
        cluster.run(CAMPAIGN, "-o", "out", profile(hydro=late, nodes=2, launcher=SRUN, scaling="none"))
        assert cluster.wait()["hydro-site-verify"] == "COMPLETED"
    else:
        assert outcomes(reframe(cluster, f"hydro={late}", status=0, only="HydroVerify")) == {"Verify": "pass"}
    assert mark.exists()


def test_reframe_runs_a_real_screen(cluster):
    cases = reframe(
        cluster, "nodes=1", "screen_seconds=1", "screen_options=--memory 1", status=0, only="HydroScreen"
    )
    assert outcomes(cases) == {"Screen": "pass"}


def test_reframe_accepts_a_partition_and_holds_it_to_a_threshold(cluster):
    quick = "bench_options=--size 250 --steps 4 --repeats 1 --no-roofline"
    cases = reframe(cluster, quick, "least_speed=1e-6", status=0, only="HydroBench")
    assert {name: case["result"] for name, case in cases.items()} == {
        "HydroVerify": "pass",
        "HydroBench": "pass",
    }
    (kept,) = Path("output").rglob("HydroBench*/result.json")
    (measured,) = cases["HydroBench"]["perfvalues"].values()
    assert measured[0] == json.loads(kept.read_text())["mcells_per_s"]

    instant = hydro_but("verify", f"cp '{kept.absolute()}' result.json; exit")
    cases = reframe(cluster, quick, f"hydro={instant}", "least_speed=1e12", status=1, only="HydroBench")
    assert cases["HydroBench"]["fail_phase"] == "performance"
