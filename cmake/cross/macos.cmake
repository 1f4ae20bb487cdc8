# Toolchain: macOS 13 and later on arm64, with the Clang, libc++ and system headers inside zig.
# PALMS_ZIG is the path of that program.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PALMS_ZIG)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER "${PALMS_ZIG}" cc -target aarch64-macos.13.0)
set(CMAKE_CXX_COMPILER "${PALMS_ZIG}" c++ -target aarch64-macos.13.0)
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT -g0)  # zig's default is -g
  set(CMAKE_${language}_ARCHIVE_CREATE "\"${PALMS_ZIG}\" ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
set(CMAKE_INSTALL_NAME_TOOL false)  # CMake insists on one; only shared libraries would use it
