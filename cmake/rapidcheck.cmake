# Defines rapidcheck from its source, for macOS: Homebrew has no package of it.
include(FetchContent)

FetchContent_Declare(rapidcheck_source
  GIT_REPOSITORY https://github.com/emil-e/rapidcheck.git
  GIT_TAG ff6af6fc683159deb51c543b065eba14dfcf329b
  GIT_SUBMODULES ""
  SOURCE_SUBDIR include)  # which has no build file, so that its own warnings and tests stay out
FetchContent_MakeAvailable(rapidcheck_source)

set(rapidcheck_root "${rapidcheck_source_SOURCE_DIR}")
file(GLOB_RECURSE rapidcheck_files "${rapidcheck_root}/src/*.cpp")
add_library(rapidcheck STATIC ${rapidcheck_files})
set_target_properties(rapidcheck PROPERTIES UNITY_BUILD OFF)
target_compile_options(rapidcheck PRIVATE -w)
target_include_directories(rapidcheck SYSTEM PUBLIC
  "${rapidcheck_root}/include" "${rapidcheck_root}/extras/gtest/include")
