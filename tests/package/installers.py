"""The ways to install, upgrade and remove of docs/install.md, confined to a scratch folder."""

import json
import os
import pwd
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / "build/dist"
VERSION = re.search(r"project\(palms VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
NEWER = b"the next version"


def call(*argv, **options):
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{argv} exited {done.returncode}\n{done.stdout}{done.stderr}"
    return done


class User:
    """`nobody` when the tests run as root, and otherwise whoever runs them."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.home = scratch / "home"
        self.home.mkdir()
        scratch.chmod(0o755)
        self.uid, self.identity = os.getuid(), {}
        if self.uid == 0:
            nobody = pwd.getpwnam("nobody")
            self.uid = nobody.pw_uid
            self.identity = {"user": self.uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.home, self.uid, nobody.pw_gid)
        self.env = {"HOME": str(self.home), "PALMS_HOME": str(self.home / "state"),
                    "PATH": f"/usr/bin:/bin:{Path(shutil.which('node')).parent}",
                    "LANG": "C.UTF-8", "PALMS_CALLER": "package-check",
                    "npm_config_offline": "true", "npm_config_update_notifier": "false",
                    "npm_config_audit": "false", "npm_config_fund": "false"}

    @property
    def options(self):
        return {"env": self.env, "cwd": self.home, **self.identity}

    def call(self, *argv, **options):
        return call(*argv, **self.options, **options)

    def download(self, pattern):
        [package] = DIST.glob(pattern)
        return Path(shutil.copy(package, self.scratch))

    def runs_a_task(self, *program):
        event = json.loads(self.call(*program, "run", "--json", "--", "id", "-u").stdout)
        assert (event["status"], event["output"]) == ("SUCCESS", f"1: {self.uid}")
        assert self.uid != 0
        # A standalone run would have succeeded too, but left no record.
        assert event["run_id"] in self.call(*program, "list", "--json").stdout

    def configured_program(self):
        return Path(json.loads((self.home / ".claude.json").read_text())
                    ["mcpServers"]["palms"]["command"])

    def has_a_working_set_up(self):
        """Doctor starts the server, the hook and the prefix by the paths in the configs."""
        lines = self.call(self.configured_program(), "doctor", "--json").stdout.splitlines()
        passed = {finding["check"] for finding in map(json.loads, lines)
                  if finding.get("client") == "claude" and finding["status"] == "ok"}
        assert passed >= {"program", "config", "mcp", "hook", "prefix"}, lines


def mark_as_newer(program):
    with program.open("ab") as file:
        file.write(NEWER)


class Installer:
    pattern = ""
    folder = ".local"

    def __init__(self, user):
        self.user = user
        self.package = user.download(self.pattern)
        self.prefix = user.home / self.folder
        self.program = self.prefix / "bin/palms"
        self.unpacked = user.scratch / "unpacked"
        user.env["PATH"] = f"{self.program.parent}:{user.env['PATH']}"

    def upgrade(self):
        """Installs a package whose program ends with NEWER."""
        self.repack()
        self.install()

    def repack(self):
        self.unpacked.mkdir()
        names = call("tar", "-xvf", self.package, "-C", self.unpacked).stdout.split()
        mark_as_newer(*self.unpacked.glob("*/bin/palms"))
        for manifest in self.unpacked.glob("*/package.json"):
            manifest.write_text(manifest.read_text().replace(VERSION, "999.0.0"))
        self.package = self.package.with_name(f"newer-{self.package.name}")
        call("tar", "-I", "gzip -1", "-cf", self.package, "-C", self.unpacked, *names)


class Tarball(Installer):
    pattern = f"palms-{VERSION}-linux-*.tar.gz"

    def install(self):
        self.user.call("mkdir", "-p", self.prefix)
        self.user.call("tar", "-xzf", self.package, "-C", self.prefix, "--strip-components=1")

    def remove(self):
        self.user.call("sh", "-c", 'tar -tzf "$0" | cut -d/ -f2- | (cd ~/.local && xargs rm)',
                       self.package)


class Deb(Installer):
    """dpkg's root is inside the home: elsewhere in a temporary folder, set-up would make a copy."""

    pattern = f"palms_{VERSION}_*.deb"
    folder = "root/usr"

    def dpkg(self, *arguments):
        root = self.prefix.parent
        (root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
        return call("dpkg", f"--root={root}", f"--log={self.user.scratch}/dpkg.log",
                    "--force-not-root", "--force-bad-path", "--path-include=*", *arguments)

    def install(self):
        self.dpkg("--install", self.package)

    def remove(self):
        self.dpkg("--remove", "palms")

    def repack(self):
        call("dpkg-deb", "--raw-extract", self.package, self.unpacked)
        mark_as_newer(self.unpacked / "usr/bin/palms")
        control = self.unpacked / "DEBIAN/control"
        control.write_text(control.read_text().replace(f"Version: {VERSION}", "Version: 999"))
        call("dpkg-deb", "--root-owner-group", "-Znone", "--build", self.unpacked, self.package)


class Npm(Installer):
    pattern = f"palms-{VERSION}-npm-*.tgz"

    def install(self):
        self.user.call("npm", "install", "--global", "--prefix", self.prefix, self.package)

    def remove(self):
        self.user.call("npm", "uninstall", "--global", "--prefix", self.prefix, "palms")


INSTALLERS = {"tarball": Tarball, "deb": Deb, "npm": Npm}
