import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from harness import environment, execute, need

# The two nodes share one loopback and one /dev/shm, so their ranks talk by TCP.
NETWORK = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}


class Cluster:
    def __init__(self, folder, process):
        self.enter = ["nsenter", f"--target={process.pid}", "--net", "--uts"]
        self.settings = {"SLURM_CONF": str(folder / "slurm.conf"), **NETWORK}

    def run(self, *words, **options):
        return execute(*self.enter, *words, env=self.settings, **options)

    def jobs(self, states="all"):
        """The name and state of each job that ran in this test's folder."""
        lines = self.run(
            "squeue", "--noheader", f"--states={states}", "--format=%j|%T|%Z"
        ).stdout.splitlines()
        rows = [line.split("|") for line in lines]
        return {name: state for name, state, folder in rows if Path(folder).is_relative_to(Path.cwd())}

    def wait_until(self, condition):
        """Fails at once if no job is left that could make it true."""
        deadline = time.monotonic() + 240
        while True:
            has_hope = self.is_busy() and time.monotonic() < deadline
            if condition():
                return
            logs = "".join(f"{log}\n{log.read_text(errors='replace')}" for log in Path().rglob("*.log"))
            assert has_hope, f"{self.run('squeue').stdout}\n{logs}"
            time.sleep(0.3)

    def is_busy(self):
        return bool(self.jobs("pending,running,completing"))

    def wait(self):
        self.wait_until(lambda: not self.is_busy())
        return self.jobs()


@pytest.fixture(scope="session")
def private_cluster():
    need("mpi")
    if not all(shutil.which(tool, path="/usr/sbin") for tool in ("slurmctld", "slurmd", "munged")):
        pytest.skip("Slurm is not installed: run `scripts/bootstrap test-slurm`")
    if (
        os.geteuid() != 0
        or subprocess.run(["unshare", "--net", "--pid", "--fork", "--mount-proc", "true"]).returncode
    ):
        pytest.skip("a private Slurm cluster needs root, with the right to make namespaces")
    # A socket's path is limited to 108 bytes, which pytest's folders may exceed.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as folder:
        command = [Path(__file__).with_name("private-cluster"), folder, "sh", "-c", "echo ready; cat"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=folder, env=environment(), text=True, **pipes) as process:
            assert process.stdout.readline() == "ready\n"
            yield Cluster(Path(folder), process)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cluster(private_cluster):
    yield private_cluster
    private_cluster.run("scancel", "--user=root")
