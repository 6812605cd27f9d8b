"""scripts/bootstrap, the Makefile, and what `make install` and `make dist` give."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from batch import script
from harness import BUILD, FEATURES, HYDRO, ROOT, execute, need

QUICK_BENCH = ["bench", "--size", "250", "--steps", "4", "--repeats", "1", "--no-roofline", "--json", "-"]


def need_build_folder():
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("HYDRO_BUILD is not a build folder: run `make test`")


def bootstrap(*words, status=0):
    """Runs it on a pretended system that has only make, and returns the commands that it gave."""
    script("tools/dpkg-query", "[[ ${!#} == make ]] && echo installed")
    script("tools/sudo", 'exec "$@"')
    for tool in ("apt-get", "systemctl", "make"):
        script(f"tools/{tool}", f'echo {tool} "$@" >> "{Path("commands").absolute()}"')
    for tool in ("bash", "env", "grep", "sort", "dirname"):
        Path("tools", tool).symlink_to(shutil.which(tool))
    Path("commands").touch()
    clean = {"PATH": str(Path("tools").absolute()), "MPI": "", "CXX": ""}
    execute(ROOT / "scripts/bootstrap", *words, env=clean, status=status)
    return Path("commands").read_text()


def test_bootstrap_installs_what_is_missing_and_then_makes():
    *_, install, make = bootstrap("test", "lint", "JOBS=1").splitlines()
    assert "python3-pytest-xdist" in install
    assert {"libopenmpi-dev", "oclgrind", "python3-vtk9", "clang-tidy"} < set(install.split())
    assert not re.search(" make|slurm|munge|cuda", install)
    assert make == "make test lint JOBS=1"


@pytest.mark.parametrize(
    ("target", "needed", "unneeded"),
    [
        ("bench", {"ocl-icd-opencl-dev", "pocl-opencl-icd"}, "hip|oclgrind"),
        ("hip", {"hipcc", "libamdhip64-dev", "rocm-device-libs"}, "opencl"),
        ("dist", {"libhdf5-dev"}, "mpi|pocl"),
    ],
)
def test_bootstrap_installs_what_a_target_needs_to_run(target, needed, unneeded):
    commands = bootstrap(target)
    assert needed < set(commands.split()) and not re.search(unneeded, commands)


def test_bootstrap_leaves_a_sites_own_hip_alone():
    script("tools/hipcc", "")
    assert "rocm" not in bootstrap("hip")


def test_bootstrap_installs_the_libclc_of_the_clang_that_it_installed():
    script("tools/clang", f'grep -q " clang " "{Path("commands").absolute()}" && echo 18.1.3')
    assert re.findall(r"libclc\S*", bootstrap("kernel-budget")) == ["libclc-18"]


def test_a_dry_run_of_bootstrap_needs_no_clang():
    assert bootstrap("--dry-run", "kernel-budget") == ""


def test_bootstrap_without_mpi_installs_none():
    commands = bootstrap("test", "MPI=0")
    assert "libhdf5-dev" in commands and not re.search("mpi|vtk", commands)


def test_bootstrap_keeps_slurms_services_from_starting():
    before, _ = bootstrap("test-slurm").split("slurm-wlm")
    assert re.findall("systemctl mask --quiet (.*)", before) == ["munge", "slurmctld", "slurmd"]


@pytest.mark.parametrize(("word", "status"), [("tests", 2), ("MPI=yes", 2), ("--dry-run", 0)])
def test_bootstrap_changes_nothing_on_a_wrong_word_or_a_dry_run(word, status):
    assert bootstrap(word, status=status) == ""


def test_the_makefile_rebuilds_only_what_it_must():
    """The real Makefile and its helpers, over a project of one line."""
    folder = Path("a b").absolute()
    shutil.copytree(ROOT / "cmake", folder / "cmake")
    shutil.copy(ROOT / "Makefile", folder)
    (folder / "a.cpp").write_text("int main() { return MARK; }\n")
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(Small CXX)\n"
        "set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)\n"
        "add_executable(hydro a.cpp)\ninstall(TARGETS hydro)\nfile(WRITE ${PROJECT_BINARY_DIR}/summary)\n"
        "file(WRITE ${PROJECT_BINARY_DIR}/binary-name hydro-${HYDRO_MPI})\n"
    )
    sources = set(folder.iterdir())
    first, second = (script(f"{mark}/c++", f'exec c++ -DMARK={mark} "$@"') for mark in (1, 2))

    def make(*words):
        outer = ["-uMAKEFLAGS", "-uMAKELEVEL", "-uMPI", "-uCXX", "-uDESTDIR", "-uCMAKE_CXX_COMPILER_LAUNCHER"]
        return execute("env", *outer, "make", *words, cwd=folder).stdout

    make("-j", "clean", "all", f"CXX={first}")
    assert make(f"CXX={first}") == ""
    make(f"CXX={second}")
    execute(folder / "bin/hydro", status=2)
    make(f"CXX={first}", "MPI=0")
    execute(folder / "bin/hydro-AUTO", status=2)
    make("install", "PREFIX=../it's here")
    execute("it's here/bin/hydro", status=1)
    folder = folder.rename("moved").absolute()
    make(f"CXX={second}")
    execute(folder / "bin/hydro", status=2)
    make("clean")
    assert {path.name for path in folder.iterdir()} == {path.name for path in sources}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    need_build_folder()
    folder = tmp_path_factory.mktemp("install")
    execute("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved away")


def options_in_help():
    commands = re.findall(r"^  ([a-z]+)  ", execute(HYDRO, "--help").stdout, re.M)
    assert {"run", "bench", "diff"} < set(commands)
    pattern = re.compile(r"^ {2,10}(?:-\w, *)?(--[\w-]+|-\w)", re.M)
    return {command: pattern.findall(execute(HYDRO, command, "--help").stdout) for command in commands}


def test_an_installation_runs_its_decks_and_scripts(prefix):
    execute(prefix / "bin/hydro", "-i", prefix / "share/hydro/Input/sod.nml", "--dry-run")
    plan = execute(
        prefix / "bin/hydro-campaign", "-n", prefix / "share/hydro/scripts/profiles/cpu.conf"
    ).stdout
    assert "hydro-cpu-bench" in plan and "hydro-cpu-build" not in plan


def test_an_installation_has_every_page_that_its_readme_links(prefix):
    home = prefix / "share/hydro"
    links = re.findall(r"\]\(([^):#]+)[)#]", (home / "README.md").read_text())
    assert links and [link for link in links if not (home / link).exists()] == []


def test_the_man_page_has_every_option(prefix):
    if not shutil.which("groff"):
        pytest.skip("groff is not installed")
    done = execute("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/hydro.1")
    assert done.stderr == ""
    sections = dict(re.findall(r"^   hydro (\w+)\n(.*?)(?=^ {0,3}\S)", done.stdout, re.M | re.S))
    for command, options in options_in_help().items():
        assert re.findall(r"^ {7}(?:-\w, )?(--[\w-]+|-\w)", sections[command], re.M) == options
    assert re.search(r"--input DECK\s+The deck", sections["run"])


def test_completion_offers_commands_options_and_choices(prefix):
    def complete(*words):
        shell = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _hydro "$1"; echo "${COMPREPLY[@]}"'
        file = prefix / "share/bash-completion/completions/hydro"
        return execute("bash", "-c", shell, file, prefix / "bin/hydro", *words).stdout.split()

    in_help = options_in_help()
    assert complete("") == list(in_help)
    for command, options in in_help.items():
        assert set(options) <= set(complete(command, "-"))
    assert complete("--back") == ["--backend"]
    assert complete("bench", "--backend", "c") == complete("run", "--backend", "=", "c") == ["cpu", "cuda"]
    assert complete("-i", "") == [], "the shell then offers files"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    need_build_folder()
    folder = tmp_path_factory.mktemp("a b")
    execute(ROOT / "scripts/packaging/dist", BUILD, folder)
    execute("tar", "-C", folder, "-xf", *folder.glob("*.tar.gz"))
    (top,) = (path for path in folder.iterdir() if path.is_dir())
    return top


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_the_tarball_benchmarks(unpacked, backend):
    if backend not in FEATURES:
        pytest.skip(f"this build has no {backend}")
    assert json.loads(execute(unpacked / "bin/hydro", *QUICK_BENCH, "--backend", backend).stdout)["verified"]


def test_the_tarball_saves_states(unpacked):
    need("hdf5")
    assert list(unpacked.glob("lib/hydro/common/libhdf5*"))
    execute(unpacked / "bin/hydro", "-i", unpacked / "share/hydro/Input/sod.nml", "--save", "sod.h5")
    execute(HYDRO, "diff", "sod.h5", "sod.h5")


def test_a_tarball_without_hdf5_says_how_to_get_it():
    Path("build").mkdir()
    Path("a.c").write_text('#include <stdio.h>\nint main(void) { puts("hydro 2.0.0 with cpu"); }\n')
    execute("cc", "a.c", "-o", "build/hydro")
    Path("build/cmake_install.cmake").write_text(
        "file(INSTALL build/hydro DESTINATION ${CMAKE_INSTALL_PREFIX}/bin USE_SOURCE_PERMISSIONS)\n"
    )
    assert "libhdf5-dev" in execute(ROOT / "scripts/packaging/dist", "build", "out").stdout


@pytest.fixture
def on_a_bare_node(unpacked):
    """Runs the tarball in a root folder that has nothing but a shell."""
    if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "--net", "true"]).returncode != 0:
        pytest.skip("an empty root folder needs the right to make namespaces")
    for tool in ("/bin/sh", "/usr/bin/env", "/usr/bin/readlink"):
        execute(
            "cp", "--parents", "--dereference", tool, *re.findall(r"/\S+", execute("ldd", tool).stdout), "."
        )
    shutil.copytree(unpacked, "opt", symlinks=True)
    inside = (
        'mkdir -p dev/shm proc sys && mount -t proc proc proc && mount --bind /sys sys && exec chroot . "$@"'
    )
    command = ["unshare", "--mount", "--net", "sh", "-c", inside, "-", "/opt/bin/hydro"]
    return lambda *words: execute(*command, *words, env={"PATH": os.environ["PATH"] + ":/usr/sbin:/usr/bin"})


def test_the_tarball_needs_nothing_of_a_node_but_a_shell(on_a_bare_node):
    assert json.loads(on_a_bare_node(*QUICK_BENCH).stdout)["verified"]


def test_a_node_without_fonts_draws_the_same_image(on_a_bare_node):
    need("png")
    words = ["-i", "opt/share/hydro/Input/sod.nml", "--backend", "cpu", "--set", "dtimage=1"]
    on_a_bare_node(*words)
    Path("here").mkdir()
    Path("here/opt").symlink_to("../opt")
    execute(HYDRO, *words, cwd="here")
    assert Path("Image_000000.png").read_bytes() == Path("here/Image_000000.png").read_bytes()
