# Defines palms_dependencies: every library that the program links or includes.
find_package(Threads REQUIRED)

add_library(palms_dependencies INTERFACE)
target_compile_definitions(palms_dependencies INTERFACE FMT_HEADER_ONLY)

if(CMAKE_CROSSCOMPILING)
  # The header-only libraries are this machine's. Links keep its C library's headers out of reach.
  set(headers "${PROJECT_BINARY_DIR}/include")
  file(MAKE_DIRECTORY "${headers}")
  foreach(name fmt nlohmann tl toml++ utf8 utf8.h xxhash.h)
    file(CREATE_LINK "/usr/include/${name}" "${headers}/${name}" SYMBOLIC)
  endforeach()
  # PALMS_LIBRARIES is where cross/libraries was installed.
  set(LIBRARIES_INCLUDE_DIRS "${headers}" "${PALMS_LIBRARIES}/include")
  foreach(name uv_a sqlite3 re2)
    target_link_libraries(palms_dependencies INTERFACE "${PALMS_LIBRARIES}/lib/lib${name}.a")
  endforeach()
else()
  find_package(PkgConfig REQUIRED)
  if(PALMS_STATIC)
    pkg_check_modules(LIBRARIES REQUIRED libuv-static sqlite3 re2)
    target_link_libraries(palms_dependencies INTERFACE ${LIBRARIES_STATIC_LDFLAGS})
  else()
    pkg_check_modules(LIBRARIES REQUIRED libuv sqlite3 re2)
    target_link_libraries(palms_dependencies INTERFACE ${LIBRARIES_LDFLAGS})
  endif()
  if(APPLE)
    # Homebrew's headers are outside the compiler's own path, and newer than Debian's: fmt::join
    # has moved, and what a later version deprecates must not stop the build.
    find_path(BREW_HEADERS fmt/format.h REQUIRED)
    find_path(UTF8_HEADERS utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
    list(APPEND LIBRARIES_INCLUDE_DIRS "${BREW_HEADERS}" "${UTF8_HEADERS}")
    target_compile_options(palms_dependencies INTERFACE
      "SHELL:-include fmt/ranges.h" -Wno-error=deprecated-declarations)
    # RE2 lists all of Abseil, whose files have the release in their names and go at each upgrade.
    # The program calls only RE2, which Homebrew links anew.
    target_link_options(palms_dependencies INTERFACE -Wl,-dead_strip_dylibs)
  endif()
endif()
target_include_directories(palms_dependencies SYSTEM INTERFACE ${LIBRARIES_INCLUDE_DIRS})
target_link_libraries(palms_dependencies INTERFACE Threads::Threads)

if(WIN32)
  target_compile_definitions(palms_dependencies INTERFACE
    _WIN32_WINNT=0x0A00 NTDDI_VERSION=0x0A000006 WIN32_LEAN_AND_MEAN UNICODE _UNICODE)
  target_link_libraries(palms_dependencies INTERFACE psapi iphlpapi userenv ws2_32 ntdll)
  # A unity unit can have more sections than the plain object format holds.
  target_compile_options(palms_dependencies INTERFACE -Wa,-mbig-obj)
endif()
