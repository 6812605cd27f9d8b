cmake_minimum_required(VERSION 3.22)
project(Hydro VERSION 2.1.0 LANGUAGES C CXX)

macro(hydro_backend title folder)
  string(TOUPPER ${title} upper)
  set(HYDRO_${upper} AUTO CACHE STRING "The ${title} backend: ON, OFF or AUTO")
  set(HYDRO_${upper}_ARCH "" CACHE STRING "The GPU architectures, if ${title} compiles ahead of the run")
  list(APPEND backends ${title})
  set(folder_of_${title} ${PROJECT_SOURCE_DIR}/${folder})
endmacro()
include(cmake/backends.cmake)
set(HYDRO_MPI AUTO CACHE STRING "MPI: ON, OFF or AUTO")
option(HYDRO_TARBALL "The program is to run on other machines, so take no GPU maker's shared library unasked" OFF)
option(HYDRO_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)

include(cmake/flags.cmake)
include(cmake/dependencies.cmake)
if(dropped_flags)
  string(APPEND summary "  Flags left out, since they could change the answer's bits: ${dropped_flags}\n")
endif()
# The searches above needed the user's flags here, where CMake puts them first.
set(CMAKE_CXX_FLAGS "")
string(APPEND CMAKE_EXE_LINKER_FLAGS_${build_type} " ${user_flags}")

set(warning_flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                  $<$<BOOL:${HYDRO_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # At -O3 it sees an overlap in any sum of a literal and a temporary string.
  list(APPEND warning_flags -Wno-restrict)
endif()

add_library(hydro_settings INTERFACE)
target_include_directories(hydro_settings INTERFACE Source HydroC)
target_compile_options(hydro_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${exact_flags};${warning_flags}>"
                                                "SHELL:${user_flags}")
target_link_libraries(hydro_settings INTERFACE fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
                                               hwy::hwy PkgConfig::hwloc PkgConfig::xxhash ${CMAKE_DL_LIBS})

# `hydro_core` is all but the command line and the device runtimes. Each part of it is a target of its own,
# so that a part compiles alike in every configuration and a compiler cache can share it.
add_library(hydro_core INTERFACE)
function(hydro_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC hydro_settings ${arg_LIBRARIES})
endfunction()
function(hydro_core_part name)
  hydro_objects(${ARGV})
  target_link_libraries(hydro_core INTERFACE ${name} $<TARGET_OBJECTS:${name}>)
endfunction()

foreach(single 0 1)
  foreach(fast 0 1)
    hydro_core_part(cpu_kernel_${single}${fast} SOURCES HydroC/kernel/kernel.cpp)
    target_compile_definitions(cpu_kernel_${single}${fast} PRIVATE HYDRO_SINGLE=${single} HYDRO_FAST_MATH=${fast})
    # Lets `perf` show the source lines of the physics. Elsewhere it would only make the program large.
    target_compile_options(cpu_kernel_${single}${fast} PRIVATE $<$<CONFIG:Release>:-g1>)
    # On x86 GCC leaves independent chains of arithmetic one after the other unless it is told, and keeps a
    # struct of five vectors in memory.
    target_compile_options(cpu_kernel_${single}${fast} PRIVATE
                           "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure;--param=sra-max-scalarization-size-Ospeed=4096>")
  endforeach()
endforeach()
hydro_core_part(common SOURCES HydroC/*.cpp Source/model/*.cpp Source/input/*.cpp Source/parallel/*.cpp
                               Source/device/*.cpp Source/io/*.cpp Source/simulation/*.cpp Source/suite/*.cpp
                               Source/system/*.cpp Source/state/*.cpp Source/report/*.cpp Source/telemetry/*.cpp
                               Source/screen/*.cpp)
if(with_MPI)
  hydro_core_part(world SOURCES Source/parallel/mpi/*.cpp LIBRARIES MPI::MPI_CXX)
else()
  hydro_core_part(world SOURCES Source/parallel/serial/*.cpp)
endif()
if(with_HDF5)
  hydro_core_part(state_files SOURCES Source/io/hdf5/*.cpp LIBRARIES hydro_hdf5)
else()
  hydro_core_part(state_files SOURCES Source/io/no_hdf5/*.cpp)
endif()
if(with_PNG)
  hydro_core_part(png_files SOURCES Source/io/png/*.cpp LIBRARIES PNG::PNG ${cairo_LIBRARY})
  target_include_directories(png_files SYSTEM PRIVATE ${cairo_INCLUDE_DIR})
else()
  hydro_core_part(png_files SOURCES Source/io/no_png/*.cpp)
endif()

hydro_objects(commands SOURCES Source/cli/*.cpp LIBRARIES CLI11::CLI11)
# CLI11 is all headers, and compiling it for each command would take a third of the build.
set_target_properties(commands PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
add_executable(hydro)
target_link_libraries(hydro PRIVATE commands hydro_core)

# A backend's folder makes the library NAME_backend, which defines hydro::NAME::devices().
foreach(title IN LISTS backends)
  string(TOLOWER ${title} backend)
  if(with_${title})
    add_subdirectory(${folder_of_${title}})
    target_link_libraries(hydro PRIVATE ${backend}_backend)
    list(APPEND built_backends ${backend})
    string(APPEND backend_list "HYDRO_BUILT(${backend})\n")
  else()
    string(APPEND backend_list "HYDRO_LEFT_OUT(${backend})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT generated/backend_list.h CONTENT "${backend_list}")
set_source_files_properties(Source/cli/runtimes.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
                                                              SKIP_UNITY_BUILD_INCLUSION ON)

include(cmake/reference_results.cmake)
include(cmake/build_info.cmake)
include(cmake/install.cmake)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
