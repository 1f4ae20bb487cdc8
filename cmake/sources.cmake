# palms_add_sources(TARGET FOLDER) adds the .cpp files in FOLDER's subfolders to TARGET.
#
# A file named *_linux, *_darwin, *_posix or *_windows is built only for that system. With
# CMAKE_UNITY_BUILD several folders make one unit, so file-local names must be unique within a
# namespace.
if(WIN32)
  set(PALMS_OTHER_SYSTEMS "linux|darwin|posix")
elseif(APPLE)
  set(PALMS_OTHER_SYSTEMS "linux|windows")
else()
  set(PALMS_OTHER_SYSTEMS "darwin|windows")
endif()

# Most of a unit's compile time goes on the libraries' templates, so there are few units.
function(palms_unit_of source result)
  string(REGEX REPLACE "^[^/]+/([^/]+)/.*" "\\1" part "${source}")
  if(part MATCHES "^(base|task|store|keeper)$")
    set(part core)
  elseif(part MATCHES "^(client|guard)$")
    set(part client)
  elseif(part MATCHES "^(cli|mcp)$")
    set(part front)
  endif()
  if(source MATCHES "^unit/")
    string(REGEX REPLACE "^(core|output|os)$" "lower" part "${part}")
    string(REGEX REPLACE "^(client|front|agents)$" "upper" part "${part}")
  endif()
  set(${result} "src_${part}" PARENT_SCOPE)
endfunction()

function(palms_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
       "${folder}/*.cpp")
  list(FILTER sources INCLUDE REGEX "^${folder}/.+/")
  list(FILTER sources EXCLUDE REGEX "_(${PALMS_OTHER_SYSTEMS})(_test)?\\.cpp$")
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    palms_unit_of("${source}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# palms_embed(SOURCE FILE) lets SOURCE include FILE's text, as a string literal, by its name with
# ".inc" added.
function(palms_embed source file)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/embedded")
  cmake_path(GET file FILENAME name)
  file(READ "${file}" text)
  file(CONFIGURE OUTPUT "${folder}/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  set_property(SOURCE "${source}" APPEND PROPERTY INCLUDE_DIRECTORIES "${folder}")
endfunction()
