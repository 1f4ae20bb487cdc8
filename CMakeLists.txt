cmake_minimum_required(VERSION 3.25)
project(palms VERSION 0.1.0 DESCRIPTION "Process-Aware Lifecycle Management System" LANGUAGES C CXX)

option(PALMS_STATIC "Link the program statically" OFF)
option(PALMS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PALMS_FUZZ "Build the libFuzzer targets, with both sanitizers; needs Clang" OFF)
option(PALMS_TESTS "Build the tests" ON)
option(CMAKE_UNITY_BUILD "Compile folders as one unit, which is several times quicker" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -ffunction-sections -fdata-sections")

include(cmake/dependencies.cmake)
include(cmake/sources.cmake)

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes a .cpp file inside a unity unit for a header, which many units might include.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(PALMS_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(PALMS_SANITIZE OR PALMS_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(palms_core STATIC)
palms_add_sources(palms_core src)
palms_embed(src/agents/hooks/wiring.cpp src/agents/hooks/opencode_plugin.js)
palms_embed(src/agents/prefix/codex_call.cpp src/agents/prefix/codex_startup.bash)
palms_embed(src/agents/prefix/codex_call.cpp src/agents/prefix/codex_startup.zsh)
palms_embed(src/agents/prefix/git_bash_call.cpp src/agents/prefix/git_bash_startup.bash)
target_include_directories(palms_core PUBLIC src)
target_compile_definitions(palms_core PUBLIC PALMS_VERSION="${PROJECT_VERSION}")
target_link_libraries(palms_core PUBLIC palms_dependencies)

add_executable(palms src/main.cpp)
target_link_libraries(palms PRIVATE palms_core)
if(PALMS_STATIC)
  target_link_options(palms PRIVATE -static)
  if(LINUX)
    # MinGW's linker would take minutes over this.
    target_link_options(palms PRIVATE -Wl,--gc-sections)
    # See src/os/linux/static_glibc.cpp.
    target_link_options(palms PRIVATE
      -Wl,--wrap=dlopen,--wrap=getpwuid_r,--undefined=__wrap_dlopen)
  endif()
endif()
install(TARGETS palms)

if(PALMS_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(WIN32)
  add_subdirectory(tests/child)  # the black-box tests need no more
elseif(CMAKE_CROSSCOMPILING)
  add_subdirectory(tests/child)
endif()
if(PALMS_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
