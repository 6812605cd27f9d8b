# The host code is apart from the kernels and from the runtime, so that the tests can link it to a stand-in.
hydro_objects(cuda_backend SOURCES *.cpp)
target_include_directories(cuda_backend SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(hydro PRIVATE cuda_backend CUDA::cudart_static)

# Each architecture brings its PTX too, so that a newer GPU can still run the kernels.
string(REGEX MATCHALL "[0-9]+[af]?" architectures "${HYDRO_CUDA_ARCH}")
if(HYDRO_CUDA_ARCH AND NOT HYDRO_CUDA_ARCH MATCHES "^((sm_)?[0-9][0-9]+[af]?[ ,;]*)+$")
  message(FATAL_ERROR "CUDA_ARCH is a list of compute capabilities such as 80,90, not ${HYDRO_CUDA_ARCH}.")
endif()
list(TRANSFORM architectures REPLACE "(.+)" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]")
if(NOT architectures)
  set(architectures -arch=all-major)
endif()
set(cuda_flags -O3 -fmad=false ${architectures})

foreach(single 0 1)
  foreach(fast 0 1)
    set(kernels cuda_kernels_${single}${fast})
    add_library(${kernels} OBJECT kernels.cu)
    target_include_directories(${kernels} PRIVATE ${PROJECT_SOURCE_DIR}/Source)
    target_compile_definitions(${kernels} PRIVATE HYDRO_SINGLE=${single} HYDRO_FAST_MATH=${fast})
    target_compile_options(${kernels} PRIVATE ${cuda_flags})
    target_link_libraries(hydro PRIVATE ${kernels})
  endforeach()
endforeach()

string(JOIN " " cuda_compiler nvcc ${CUDAToolkit_VERSION} ${cuda_flags})
set(cuda_compiler ${cuda_compiler} PARENT_SCOPE)
