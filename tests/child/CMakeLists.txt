add_executable(palms_test_child main.cpp steps.cpp)
# It crashes on request, and the tests need the plain signal in place of a sanitizer's report.
target_compile_options(palms_test_child PRIVATE -fno-sanitize=all)
target_link_options(palms_test_child PRIVATE -fno-sanitize=all)
if(WIN32)
  target_sources(palms_test_child PRIVATE system_windows.cpp)
  target_link_options(palms_test_child PRIVATE -static)
  add_executable(palms_test_job job_windows.cpp)
  target_link_options(palms_test_job PRIVATE -static)
  set_target_properties(palms_test_job PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
else()
  target_sources(palms_test_child PRIVATE system_posix.cpp)
endif()
if(NOT APPLE)
  # Tests start it thousands of times, and loading the C++ library would take most of that time.
  target_link_options(palms_test_child PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(palms_test_child PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests" UNITY_BUILD OFF)
