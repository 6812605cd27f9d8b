# The tests of whole commands are in cli/, and `make test` runs them with pytest.

find_package(GTest QUIET)
if(GTest_FOUND)
  include(GoogleTest)
  hydro_objects(unit_tests SOURCES unit/*.cpp LIBRARIES GTest::gtest_main)
  target_compile_definitions(unit_tests PRIVATE HYDRO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(unit_tests PRIVATE -O1)
  add_executable(hydro-tests)
  target_link_libraries(hydro-tests PRIVATE unit_tests hydro_core)
  gtest_discover_tests(hydro-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
  add_custom_target(test-programs DEPENDS hydro hydro-tests)
else()
  add_custom_target(test-programs COMMAND ${CMAKE_COMMAND} -E echo "The tests need GoogleTest. Install libgtest-dev."
                                  COMMAND ${CMAKE_COMMAND} -E false)
endif()

add_subdirectory(faulty)
add_subdirectory(cuda_stand_in)

add_executable(deck-fuzzer fuzz/deck_fuzzer.cpp)
file(GLOB parser_sources ${PROJECT_SOURCE_DIR}/Source/input/*.cpp)
target_sources(deck-fuzzer PRIVATE ${parser_sources} ../Source/model/keys.cpp ../Source/model/problems.cpp
                                   ../Source/model/text.cpp)
target_link_libraries(deck-fuzzer PRIVATE hydro_settings)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(deck-fuzzer PRIVATE -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(deck-fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
