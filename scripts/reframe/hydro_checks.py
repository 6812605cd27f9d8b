"""ReFrame checks of an installed hydro: each device, the physics, the speed, a soak. See docs/clusters.md."""

# mypy: allow-subclassing-any, allow-untyped-decorators

import functools
import json
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import parameter, performance_function, run_after, sanity_function, variable
from reframe.core.exceptions import SanityError
from reframe.core.runtime import runtime

BASELINES = ("screen", "bench", "soak")


def partition_features() -> set[str]:
    return {feature for partition in runtime().system.partitions for feature in partition.features}


@functools.cache
def backends_of(hydro: str) -> list[str]:
    """The choices that the program's help gives for --backend. None are known if it does not run here."""
    done = subprocess.run(f"{shlex.quote(hydro)} run --help", shell=True, capture_output=True, text=True)
    choices = re.search(r"--backend\b.*?\{(.*?)\}", done.stdout)
    return choices[1].split(",") if choices else []


class HydroCheck(rfm.RunOnlyRegressionTest):
    """cpu runs on every partition, and any other backend on those that have a feature of its name."""

    backend = parameter(sorted({"cpu", *partition_features()}))
    hydro = variable(str, value="hydro")
    nodes = variable(int, value=1)
    # With 0, a rank for each GPU that the partition lists, or else one rank.
    ranks_per_node = variable(int, value=0)
    # A folder with screen.json, bench.json or soak.json, such as a campaign leaves for each profile.
    baseline = variable(str, value="")
    tolerance = variable(float, value=5.0)
    ranks_key = "ranks"
    is_gated = False
    valid_prog_environs = ["*"]
    exclusive_access = True
    # Slurm's default fence can let a rank leave MPI_Init early, which crashes another. See docs/mpi.md.
    env_vars = {"SLURM_PMIX_FENCE": "${SLURM_PMIX_FENCE:-ring}"}
    time_limit = "15m"
    tags = {"hydro"}

    def command(self) -> list[str]:
        raise NotImplementedError

    def baseline_of(self, name: str) -> "Path | None":
        if not self.baseline:
            return None
        folder = Path(self.baseline)
        if not folder.is_absolute() or not any((folder / f"{one}.json").exists() for one in BASELINES):
            raise SanityError(f"baseline must be the full path of a folder with results, not {folder}")
        file = folder / f"{name}.json"
        return file if file.exists() else None

    @run_after("init")
    def choose_partitions(self) -> None:
        self.valid_systems = ["*" if self.backend == "cpu" else f"+{self.backend}"]
        # Without the list every feature is tried, so that a GPU partition never passes unchecked.
        backends = backends_of(self.hydro)
        if backends and self.backend not in backends:
            self.valid_systems = []

    @run_after("setup")
    def lay_out_job(self) -> None:
        partition = self.current_partition
        gpus = 0 if self.backend == "cpu" else sum(gpu.num_devices for gpu in partition.select_devices("gpu"))
        self.num_tasks_per_node = self.ranks_per_node or gpus or 1
        self.num_tasks = self.nodes * self.num_tasks_per_node
        if gpus and partition.scheduler.registered_name in ("slurm", "squeue"):
            self.job.options += [f"--gres=gpu:{gpus}"]
        if partition.processor.num_cpus:
            self.num_cpus_per_task = max(1, partition.processor.num_cpus // self.num_tasks_per_node)
        self.executable = shlex.quote(self.hydro)
        label = shlex.quote(f"{partition.fullname} {self.backend}")
        self.executable_opts = [*self.command(), "--backend", self.backend, "--label", label]
        self.executable_opts += ["--json", "result.json"]
        self.keep_files = ["result.json"]

    def result(self) -> dict[str, Any]:
        return dict(json.loads(Path(self.stagedir, "result.json").read_text()))

    def complaint(self) -> str:
        """The first error, with the lines that go on from it."""
        errors = sn.evaluate(sn.extractall(r"hydro: error:.*(?:\n  .*)*", self.stderr))
        return str(errors[0]) if errors else ""

    def apply_gate(self, *options: str) -> None:
        """Has `hydro compare` judge the result within the job, where the program is known to run."""
        self.is_gated = True
        self.postrun_cmds = [
            f"{shlex.join([self.hydro, 'compare', 'result.json', *options])} && touch accepted"
        ]

    @sanity_function
    def has_passed(self) -> object:
        if self.complaint() or not Path(self.stagedir, "result.json").exists():
            raise SanityError(self.complaint() or "hydro wrote no result")
        if self.is_gated and not Path(self.stagedir, "accepted").exists():
            raise SanityError("hydro compare did not accept the result")
        result = self.result()
        ranks = len(result[self.ranks_key])
        return sn.all(
            [
                sn.assert_true(result["verified"], msg="the result is not verified"),
                sn.assert_eq(ranks, self.num_tasks, msg="{0} ranks ran, not {1}"),
            ]
        )


@rfm.simple_test
class HydroScreen(HydroCheck):
    descr = "Hydro: each device on its own, and the links between the nodes"
    ranks_key = "devices"
    screen_seconds = variable(int, value=60)
    screen_options = variable(str, value="")

    def command(self) -> list[str]:
        words = ["screen", f"--seconds={self.screen_seconds}", "--bad-hosts=bad-hosts.txt"]
        if baseline := self.baseline_of("screen"):
            words.append(shlex.quote(f"--baseline={baseline}"))
        return [*words, self.screen_options]

    @run_after("setup", always_last=True)
    def judge(self) -> None:
        self.time_limit += self.screen_seconds
        self.keep_files += ["bad-hosts.txt", "screen.html"]
        self.apply_gate("--strict", "--html=screen.html")


@rfm.simple_test
class HydroVerify(HydroCheck):
    descr = "Hydro: the physics against exact solutions"

    def command(self) -> list[str]:
        return ["verify"]


class HydroTimed(HydroCheck):
    bench_options = variable(str, value="")
    # The acceptance threshold in MC/s. With 0 the speed is only recorded.
    least_speed = variable(float, value=0.0)

    @run_after("init")
    def follow_verify(self) -> None:
        (variant,) = HydroVerify.get_variant_nums(backend=self.backend)
        self.depends_on(HydroVerify.variant_name(variant))
        if self.least_speed > 0:
            self.reference = {"*": {"speed": (self.least_speed, 0, None, "MC/s")}}

    def baseline_options(self, name: str) -> list[str]:
        baseline = self.baseline_of(name)
        return [f"--baseline={baseline}", f"--tolerance={self.tolerance}"] if baseline else []

    @performance_function("MC/s")
    def speed(self) -> float:
        return float(self.result()["mcells_per_s"])


@rfm.simple_test
class HydroBench(HydroTimed):
    descr = "Hydro: cell updates a second, with every cell checked"

    def command(self) -> list[str]:
        return ["bench", self.bench_options]

    @run_after("setup", always_last=True)
    def judge(self) -> None:
        if options := self.baseline_options("bench"):
            self.apply_gate(*options)


@rfm.simple_test
class HydroSoak(HydroTimed):
    descr = "Hydro: the benchmark for minutes on end, with no slow rank and no throttling"
    soak_seconds = variable(int, value=300)

    def command(self) -> list[str]:
        # A soak repeats for as long as it lasts.
        options = re.sub(r"--repeats[= ]+\S+", "", self.bench_options)
        return ["bench", f"--soak={self.soak_seconds}", options]

    @run_after("setup", always_last=True)
    def judge(self) -> None:
        self.time_limit += self.soak_seconds
        self.apply_gate("--strict", *self.baseline_options("soak"))
