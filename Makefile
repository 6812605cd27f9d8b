# A thin front over CMake. README.first explains the targets and the variables.

JOBS ?= $(shell nproc)
WERROR ?= 0
FUZZ_SECONDS ?= 60

# `make cuda test` tests the CUDA configuration, so the backends come from all of the goals.
backends := $(sort $(filter cpu opencl cuda,$(MAKECMDGOALS)))
wish = $(if $(backends),$(if $(filter $1,$(backends)),ON,OFF),AUTO)
mpi_wish := $(if $(MPI),$(if $(filter 0,$(MPI)),OFF,$(if $(filter 1,$(MPI)),ON,$(error MPI is 0 or 1, not $(MPI)))),AUTO)
compiler := $(if $(filter default,$(origin CXX)),,$(notdir $(lastword $(CXX))))
space := $(subst ,, )
build := build/$(subst $(space),-,$(strip $(or $(backends),all) $(if $(filter 0,$(MPI)),nompi) $(compiler)))

# A pyenv or a virtual environment on PATH does not see the system's packages.
PYTHON ?= $(firstword $(shell for python in python3 /usr/bin/python3; do \
  $$python -c 'import h5py, pytest' 2>/dev/null && echo $$python; done) python3)

cmake_build = MAKEFLAGS=--no-print-directory cmake --build $(build) --parallel $(JOBS)

.PHONY: all cpu opencl cuda configure bench test test-programs lint fuzz clean

# A new file takes the old one's name in one step, so a job that is running keeps its binary.
all: configure
	@$(cmake_build)
	@named=bin/$$(cat $(build)/binary-name); \
	if ! cmp -s $(build)/hydro $$named || [ ! $$named -ef bin/hydro ]; then \
	  mkdir -p bin && cp $(build)/hydro bin/.new && ln -f bin/.new bin/.link && \
	  mv -f bin/.new $$named && mv -f bin/.link bin/hydro && \
	  echo "Built bin/hydro, also as $$named" && cat $(build)/summary; \
	fi

cpu opencl cuda: all
	@:

# It runs every time, and so finds a library that was installed since.
configure:
	@mkdir -p $(build)
	@cmake -S . -B $(build) -DHYDRO_OPENCL=$(call wish,opencl) -DHYDRO_CUDA=$(call wish,cuda) \
	  -DHYDRO_MPI=$(mpi_wish) -DHYDRO_CUDA_ARCH="$(CUDA_ARCH)" -DHYDRO_WERROR=$(WERROR) \
	  -DCMAKE_CXX_FLAGS="$(CXXFLAGS)" $(CMAKE_ARGS) >$(build)/configure.log

bench: all
	bin/hydro -i Input/waves.nml

test-programs: all
	@$(cmake_build) --target test-programs

test: test-programs
	OMP_WAIT_POLICY=passive ctest --test-dir $(build) --parallel $(JOBS) --output-on-failure --no-tests=error
	HYDRO_BUILD=$(build) $(PYTHON) -B -m pytest $(PYTEST_ARGS)

lint: configure
	@scripts/lint $(build) $(JOBS)

fuzz:
	CXX=clang++ cmake -S . -B build/fuzz -DHYDRO_OPENCL=OFF -DHYDRO_CUDA=OFF -DHYDRO_MPI=OFF >/dev/null
	cmake --build build/fuzz --parallel $(JOBS) --target deck-fuzzer
	mkdir -p build/fuzz/corpus
	cd build/fuzz && tests/deck-fuzzer -max_total_time=$(FUZZ_SECONDS) corpus ../../Input

clean:
	rm -rf bin build dist
