# The real commands over a backend that goes wrong on purpose, and a mock of NVML to load beside them.
add_executable(hydro-faulty runtimes.cpp "$<FILTER:$<TARGET_OBJECTS:commands>,EXCLUDE,/runtimes\\.cpp>")
target_link_libraries(hydro-faulty PRIVATE hydro_core)
add_library(nvidia-ml SHARED nvml.cpp)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1)
add_dependencies(hydro-faulty commands nvidia-ml)
add_dependencies(test-programs hydro-faulty)
