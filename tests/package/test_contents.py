"""What the packages hold, and how they describe themselves."""

import json
import re
import tarfile
import zipfile

import pytest

from installers import DIST, ROOT, VERSION, Deb, Npm, call

LIBRARIES = ["libuv", "libre2", "libsqlite3", "nlohmann-json", "libfmt", "libexpected",
             "libtomlplusplus", "libutfcpp", "libxxhash"]


def check_copyright(text, runtime):
    assert text.startswith((ROOT / "LICENSE").read_text())
    assert [name for name in LIBRARIES + runtime if f"\n======== {name}" not in text] == []


def test_the_program_is_stripped_and_has_its_licences(installed):
    sections = call("readelf", "--sections", "--wide", installed.program).stdout
    assert ".text" in sections and not re.search(r"\.symtab|\.debug_|\.interp", sections)
    text = (installed.program.resolve().parents[1] / "share/doc/palms/copyright").read_text()
    check_copyright(text, ["libc6", "libstdc++"])
    assert isinstance(installed, Deb) or "GNU LESSER GENERAL PUBLIC LICENSE" in text


def test_the_files_of_the_deb_are_roots_and_match_their_sums(user):
    deb = Deb(user)
    entries = call("dpkg-deb", "--contents", deb.package).stdout.splitlines()
    assert {tuple(entry.split()[:2]) for entry in entries} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")}
    deb.install()
    root = deb.prefix.parent
    call("md5sum", "--check", root / "var/lib/dpkg/info/palms.md5sums", cwd=root)
    assert (deb.prefix / "share/zsh/vendor-completions/_palms").is_file()


def test_the_npm_package_names_its_platform_and_has_no_script(user):
    with tarfile.open(user.download(Npm.pattern)) as archive:
        manifest = json.load(archive.extractfile("package/package.json"))
    platform = call("node", "-p", "process.platform + ' ' + process.arch").stdout.split()
    assert manifest["os"] + manifest["cpu"] == platform
    assert manifest["version"] == VERSION
    assert not manifest.keys() & {"scripts", "dependencies"}


def test_the_windows_program_is_stripped_and_needs_no_library_of_mingw(tmp_path):
    name = f"palms-{VERSION}-windows-x86_64"
    if not (DIST / f"{name}.zip").exists():
        pytest.skip("there is no zip; ./dev package windows makes it")
    with zipfile.ZipFile(DIST / f"{name}.zip") as archive:
        archive.extractall(tmp_path)
    headers = call("x86_64-w64-mingw32-objdump", "-pt", tmp_path / name / "bin/palms.exe").stdout
    assert "no symbols" in headers
    assert "DLL Name: KERNEL32" in headers and "DLL Name: lib" not in headers
    check_copyright((tmp_path / name / "share/doc/palms/copyright").read_text(), ["mingw-w64"])
