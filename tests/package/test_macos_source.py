"""A build on macOS names no library of Abseil. Homebrew's libraries are stand-ins, made by zig."""

import os
from pathlib import Path

import pytest

from installers import ROOT, call

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "palms-dev"
PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(user C)
set(CMAKE_CROSSCOMPILING OFF)
include("{ROOT}/cmake/dependencies.cmake")
set_target_properties(palms_dependencies PROPERTIES INTERFACE_COMPILE_OPTIONS "")
add_executable(user user.c)
target_link_libraries(user palms_dependencies)
"""


def test_the_program_loads_re2_and_nothing_of_abseil(tmp_path):
    zig = max(CACHE.glob("zig-*/bin/zig"), default=None)
    if zig is None:
        pytest.skip("there is no zig; ./dev package macos installs it")
    for name, installed in ("re2", "libre2.11"), ("absl_base", "libabsl_base.2407.0.0"):
        (tmp_path / f"{name}.c").write_text(f"int {name}(void) {{ return 0; }}")
        call(zig, "cc", "-target", "aarch64-macos.13.0", "-shared", f"{name}.c", "-o",
             f"lib{name}.dylib", f"-Wl,-install_name,/brew/{installed}.dylib", cwd=tmp_path)
    for name, flags in ("libuv", ""), ("sqlite3", ""), ("re2", f"-L{tmp_path} -lre2 -labsl_base"):
        (tmp_path / f"{name}.pc").write_text(
            f"Name: {name}\nDescription: a stand-in\nVersion: 1\nLibs: {flags}\n")
    (tmp_path / "user.c").write_text("int re2(void); int main(void) { return re2(); }")
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    call("env", f"PKG_CONFIG_PATH={tmp_path}", "cmake", "-B", "build", "-G", "Ninja",
         "--toolchain", ROOT / "cmake/cross/macos.cmake", f"-DPALMS_ZIG={zig}",
         f"-DBREW_HEADERS={tmp_path}", f"-DUTF8_HEADERS={tmp_path}", cwd=tmp_path)
    call("cmake", "--build", "build", cwd=tmp_path)
    loaded = call("llvm-objdump", "--macho", "--dylibs-used", tmp_path / "build/user").stdout
    assert "libre2.11" in loaded and "libabsl" not in loaded
