# palms_add_sources(TARGET FOLDER) adds the .cpp files in FOLDER's subfolders to TARGET.
#
# The folders os/linux, os/darwin, os/posix and os/windows are built only for those systems. With
# CMAKE_UNITY_BUILD each top folder is one unit, so its file-local names must be unique within a
# namespace.
if(WIN32)
  set(PALMS_OTHER_SYSTEMS "linux|darwin|posix")
elseif(APPLE)
  set(PALMS_OTHER_SYSTEMS "linux|windows")
else()
  set(PALMS_OTHER_SYSTEMS "darwin|windows")
endif()

function(palms_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
       "${folder}/*.cpp")
  list(FILTER sources INCLUDE REGEX "^${folder}/.+/")
  list(FILTER sources EXCLUDE REGEX "/os/(${PALMS_OTHER_SYSTEMS})/")
  if(WIN32 AND folder STREQUAL "src")
    list(APPEND sources src/os/darwin/file_use.cpp)  # it calls nothing of either system
  endif()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "^([^/]+)/([^/]+)/.*" "\\1_\\2" group "${source}")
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
