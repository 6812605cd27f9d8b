"""Hydro for Spack 1.0 or later. See docs/installing.md."""

# mypy: allow-subclassing-any

from pathlib import Path

from spack.package import Executable, conflicts, depends_on, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Hydro(CMakePackage, CudaPackage, ROCmPackage):
    """A hydrodynamics benchmark for accepting clusters and comparing CPUs and GPUs. It checks every cell of
    every timed run. The CPU backend is in every build."""

    # The checkout that holds this file.
    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("mpi", default=True, description="Run on several ranks")
    variant("opencl", default=False, description="Build the OpenCL backend")

    requires("platform=linux")
    conflicts("%gcc@:11", msg="Hydro needs GCC 12 or later")
    conflicts("%clang@:13", msg="Hydro needs Clang 14 or later")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")

    # Any variants will do: the font is cairo's own, and libpng writes the files.
    depends_on("cairo")
    depends_on("cli11@2.1:")
    depends_on("fmt@9.1:")
    depends_on("highway@1.0.3:")
    depends_on("hwloc@2:")
    depends_on("libpng@1.6:")
    depends_on("nlohmann-json@3.11:")
    depends_on("xxhash@0.8:")

    # The releases between these lack H5Pset_file_locking.
    depends_on("hdf5@1.10.7:1.10,1.12.1:")
    depends_on("hdf5+mpi", when="+mpi")
    depends_on("hdf5~mpi", when="~mpi")
    depends_on("mpi", when="+mpi")

    # A loader finds the node's drivers. The virtual `opencl` may be a PoCL without one, which sees no GPU.
    depends_on("opencl-icd-loader", when="+opencl")
    depends_on("opencl-c-headers", when="+opencl")
    depends_on("opencl-clhpp@2.0.16:", when="+opencl")
    depends_on("cuda@12:", when="+cuda")

    def architectures(self, name: str) -> str:
        """Empty where none was chosen, which leaves the choice to Hydro."""
        chosen = self.spec.variants[name].value if name in self.spec.variants else ()
        return ",".join(one for one in chosen if one != "none")

    def cmake_args(self) -> "list[str]":
        # Each is ON or OFF, since AUTO would take whatever else the machine has.
        args = [
            self.define_from_variant("HYDRO_MPI", "mpi"),
            self.define_from_variant("HYDRO_OPENCL", "opencl"),
            self.define_from_variant("HYDRO_CUDA", "cuda"),
            self.define_from_variant("HYDRO_HIP", "rocm"),
            self.define("HYDRO_CUDA_ARCH", self.architectures("cuda_arch")),
            self.define("HYDRO_HIP_ARCH", self.architectures("amdgpu_target")),
        ]
        if self.spec.satisfies("+rocm"):
            args.append(self.define("HIP_COMPILER", self.spec["hip"].hipcc))
        return args

    def check(self) -> None:
        """For `spack install --test`. CMake's own `test` has nothing to run, as no test is built."""
        Executable(f"{self.build_directory}/hydro")("verify", "--backend", "cpu")
