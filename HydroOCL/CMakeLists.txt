# OpenCL compiles at run time, so the binary carries the source. The #line marks make a log name real files.
set(parts HydroOCL/prelude.cl
          Source/physics/method.h Source/physics/clock.h Source/physics/ghosts.h Source/physics/roots.h
          Source/physics/gas.h Source/physics/trace.h Source/physics/riemann.h
          Source/device/kernel/job.h Source/device/kernel/cells.h Source/device/kernel/step.h
          Source/device/kernel/service.h Source/device/kernel/kernels.h)
set(source "")
foreach(part ${parts})
  file(READ ${PROJECT_SOURCE_DIR}/${part} text)
  string(APPEND source "#line 1 \"${part}\"\n${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${part})
endforeach()
# The comments hold Greek letters, and not every driver's compiler reads more than ASCII.
string(REGEX REPLACE "//[^\n]*" "" source "${source}")
configure_file(kernel_source.cpp.in kernel_source.cpp @ONLY)

hydro_objects(opencl_backend SOURCES *.cpp ${CMAKE_CURRENT_BINARY_DIR}/kernel_source.cpp LIBRARIES OpenCL::OpenCL)
target_include_directories(opencl_backend SYSTEM PRIVATE ${OpenCL_BINDINGS_DIR})
target_link_libraries(hydro_core INTERFACE opencl_backend $<TARGET_OBJECTS:opencl_backend>)
