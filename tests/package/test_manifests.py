"""The formula, the winget manifest, the bundle and server.json lead to the files that they name."""

import hashlib
import json
import platform
import re
import subprocess
import sys
import tarfile
import zipfile

import pytest
import yaml

from installers import DIST, ROOT, VERSION, call

LINUX = f"palms-{VERSION}-linux-{platform.machine()}.tar.gz"
MACOS = f"palms-{VERSION}-macos-arm64.tar.gz"
WINDOWS = f"palms-{VERSION}-windows-x86_64.zip"
BUNDLE = f"palms-{VERSION}.mcpb"
# Stands for Homebrew on the system ARGV[0], and prints what the formula ARGV[1] declares there.
HOMEBREW = """
require "json"
class Formula
  SAID = Hash.new { |all, name| all[name] = [] }
  %w[desc version license url sha256 depends_on].each do |name|
    define_singleton_method(name) { |value| SAID[name] << value }
  end
  def self.on_macos = (yield if ARGV[0] == "macos")
  def self.on_linux = (yield if ARGV[0] == "linux")
  def self.test = nil
  def prefix = Class.new { def install(*names) = SAID["installs"] += names }.new
end
load ARGV[1]
Palms.new.install
puts JSON.generate(Formula::SAID)
"""


def made(name):
    if not (DIST / name).exists():
        pytest.skip(f"there is no {name}; ./dev package makes it")
    return DIST / name


def download(url, sha256):
    file = DIST / url.rpartition("/")[2]
    assert hashlib.sha256(file.read_bytes()).hexdigest() == sha256.lower()
    return file


def declared(formula, system):
    return json.loads(call("ruby", "-e", HOMEBREW, system, formula).stdout)


def write_manifests(folder, url):
    """For the Linux tarball alone, into folder/out."""
    (folder / LINUX).symlink_to(DIST / LINUX)
    return subprocess.run([sys.executable, ROOT / "packaging/manifests.py", folder, folder / "out",
                           VERSION, url, "0", "1"], capture_output=True, text=True)


def start_of(manifest, system, folder):
    config = manifest["server"]["mcp_config"]
    config = config | config["platform_overrides"].get(system, {})
    return [word.replace("${__dirname}", str(folder))
            for word in (config["command"], *config["args"])]


def test_the_macos_program_is_signed_and_needs_only_the_system(tmp_path):
    call("tar", "-xf", made(MACOS), "-C", tmp_path, "--strip-components=1")
    headers = call("llvm-objdump", "--macho", "--private-headers", tmp_path / "bin/palms").stdout
    assert "ARM64" in headers and "LC_CODE_SIGNATURE" in headers
    assert set(re.findall(r"name (\S+\.dylib)", headers)) == {"/usr/lib/libSystem.B.dylib"}
    assert (tmp_path / "bin/palms").stat().st_mode & 0o111 == 0o111
    licences = (tmp_path / "share/doc/palms/copyright").read_text()
    assert all(f"======== {name}" in licences for name in ("libuv", "libcxx ", "compiler-rt"))


@pytest.mark.parametrize("system, archive", [("linux", LINUX), ("macos", MACOS)])
def test_the_formula_installs_all_of_its_systems_archive(system, archive):
    path = made(archive)
    said = declared(DIST / "palms.rb", system)
    assert download(*said["url"], *said["sha256"]) == path
    assert said["version"] == [VERSION]
    with tarfile.open(path) as tar:
        assert {name.split("/")[1] for name in tar.getnames()} == set(said["installs"])


def test_the_winget_manifest_leads_to_the_program_by_a_path_without_the_version():
    made(WINDOWS)
    files = [yaml.safe_load(path.read_text()) for path in (DIST / "winget").iterdir()]
    kinds = {file["ManifestType"]: file for file in files}
    assert sorted(kinds) == ["defaultLocale", "installer", "version"]
    assert {(file["PackageIdentifier"], file["PackageVersion"]) for file in files} == {
        ("PALMS.PALMS", VERSION)}
    assert kinds["version"]["DefaultLocale"] == kinds["defaultLocale"]["PackageLocale"]
    [installer] = kinds["installer"]["Installers"]
    [nested] = kinds["installer"]["NestedInstallerFiles"]
    assert VERSION not in nested["RelativeFilePath"]
    with zipfile.ZipFile(download(installer["InstallerUrl"], installer["InstallerSha256"])) as file:
        assert file.read(nested["RelativeFilePath"].replace("\\", "/")).startswith(b"MZ")


def test_server_json_names_the_bundle():
    server = json.loads((DIST / "server.json").read_text())
    [package] = server["packages"]
    assert download(package["identifier"], package["fileSha256"]) == DIST / BUNDLE
    assert (package["registryType"], server["version"]) == ("mcpb", VERSION)
    assert len(server["description"]) <= 100


@pytest.mark.parametrize("system, archive, magic", [
    ("linux", LINUX, b"\x7fELF"), ("darwin", MACOS, b"\xcf\xfa\xed\xfe"),
    ("win32", WINDOWS, b"MZ")], ids=["linux", "macos", "windows"])
def test_the_bundle_starts_each_systems_own_program(system, archive, magic):
    made(archive)
    with zipfile.ZipFile(DIST / BUNDLE) as bundle:
        manifest = json.loads(bundle.read("manifest.json"))
        assert system in manifest["compatibility"]["platforms"]
        assert manifest["server"]["type"] == "binary"
        assert bundle.getinfo(manifest["server"]["entry_point"]).external_attr >> 16 & 0o100
        [path] = [word for word in start_of(manifest, system, "@") if word.startswith("@/")]
        assert bundle.read(path.removeprefix("@/")).startswith(magic)


def test_the_bundle_answers_after_unpacking_that_drops_modes(user):
    folder = user.home / "Claude's $extensions"
    user.call(sys.executable, "-m", "zipfile", "--extract", user.download(BUNDLE), folder)
    assert not (folder / "linux/bin/palms").stat().st_mode & 0o111
    argv = start_of(json.loads((folder / "manifest.json").read_text()), "linux", folder)
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize",
               "params": {"protocolVersion": "2025-06-18", "capabilities": {},
                          "clientInfo": {"name": "package-check", "version": "1"}}}
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          **user.options) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        info = json.loads(server.stdout.readline())["result"]["serverInfo"]
    assert (info["name"], info["version"], server.returncode) == ("palms", VERSION, 0)


@pytest.mark.parametrize("url, name", [
    ("https://github.com/OWNER/palms/releases/download/v1", "io.github.OWNER/palms"),
    ("https://files.example.org/palms/", "org.example.files/palms")])
def test_the_download_url_gives_the_addresses_and_the_servers_name(tmp_path, url, name):
    assert write_manifests(tmp_path, url).returncode == 0
    server = json.loads((tmp_path / "out/server.json").read_text())
    assert server["name"] == name
    assert server["packages"][0]["identifier"] == f"{url.rstrip('/')}/{BUNDLE}"
    said = declared(tmp_path / "out/palms.rb", "macos")
    assert said["url"] == [f"{url.rstrip('/')}/{LINUX}"] and "linux" in said["depends_on"]


@pytest.mark.parametrize("url", ["example.org", 'https://example.org/"#{1}', "https://a:b@x.test"])
def test_a_download_url_that_is_not_plain_is_refused(tmp_path, url):
    done = write_manifests(tmp_path, url)
    assert done.returncode != 0 and "PALMS_DOWNLOAD_URL" in done.stderr
    assert not (tmp_path / "out").exists()
