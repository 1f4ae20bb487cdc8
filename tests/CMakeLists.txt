find_package(GTest REQUIRED)
if(APPLE)
  include(../cmake/rapidcheck.cmake)
else()
  find_package(rapidcheck REQUIRED)
endif()

add_executable(palms_unit_tests)
palms_add_sources(palms_unit_tests unit)
target_include_directories(palms_unit_tests PRIVATE unit)
target_compile_definitions(palms_unit_tests
  PRIVATE PALMS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
          PALMS_DOCS="${PROJECT_SOURCE_DIR}/docs")
target_link_libraries(palms_unit_tests PRIVATE palms_core GTest::gmock GTest::gtest_main rapidcheck)
# Optimising the tests' own code would cost far more time than they take to run.
target_compile_options(palms_unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND palms_unit_tests)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

add_subdirectory(child)
