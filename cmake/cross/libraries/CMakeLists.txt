# Builds and installs static libuv, SQLite and RE2 from the sources that `./dev cross` has put in
# SOURCES.
cmake_minimum_required(VERSION 3.25)
project(palms_libraries C CXX)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-O1 -DNDEBUG -w -ffunction-sections -fdata-sections)

add_subdirectory("${SOURCES}/libuv1" libuv EXCLUDE_FROM_ALL)
set_target_properties(uv_a PROPERTIES EXCLUDE_FROM_ALL OFF)

add_library(sqlite3 STATIC "${SOURCES}/sqlite3/sqlite3.c")
target_compile_definitions(sqlite3 PRIVATE SQLITE_OMIT_LOAD_EXTENSION HAVE_USLEEP)

file(GLOB re2_sources "${SOURCES}/re2/re2/*.cc")
add_library(re2 STATIC ${re2_sources} "${SOURCES}/re2/util/rune.cc"
            "${SOURCES}/re2/util/strutil.cc")
target_include_directories(re2 PRIVATE "${SOURCES}/re2")

install(FILES $<TARGET_FILE:uv_a> $<TARGET_FILE:sqlite3> $<TARGET_FILE:re2> DESTINATION lib)
install(DIRECTORY "${SOURCES}/libuv1/include/" "${SOURCES}/re2/re2" DESTINATION include
        FILES_MATCHING PATTERN *.h)
install(FILES "${SOURCES}/sqlite3/sqlite3.h" DESTINATION include)
