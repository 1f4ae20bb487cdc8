"""The .mcpb bundle, which holds the program of each system, and its entry for the MCP registry."""

import json
import stat
import tarfile
import time
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

from release import AUTHOR, DESCRIPTION, LICENCE, Release, sha256

PLATFORMS = {"linux": "linux", "macos": "darwin", "windows": "win32"}
SERVER_SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
# Claude Desktop unpacks a bundle without its files' modes (modelcontextprotocol/mcpb#294).
START = 'test -x "$0" || chmod u+x "$0"; exec "$0" mcp'


def program(system: str) -> str:
    return "bin/palms.exe" if system == "windows" else "bin/palms"


def start(system: str) -> dict[str, object]:
    path = f"${{__dirname}}/{system}/{program(system)}"
    if system == "windows":
        return {"command": path, "args": ["mcp"]}
    return {"command": "/bin/sh", "args": ["-c", START, path]}


def manifest(version: str, systems: list[str]) -> dict[str, object]:
    first, *others = systems
    config = start(first)
    config["platform_overrides"] = {PLATFORMS[system]: start(system) for system in others}
    return {"manifest_version": "0.3", "name": "palms", "display_name": "PALMS",
            "version": version, "description": DESCRIPTION, "author": {"name": AUTHOR},
            "license": LICENCE, "tools_generated": True,
            "compatibility": {"platforms": [PLATFORMS[system] for system in systems]},
            "server": {"type": "binary", "entry_point": f"{first}/{program(first)}",
                       "mcp_config": config}}


def read_member(archive: Path, name: str) -> bytes:
    if archive.suffix == ".zip":
        return zipfile.Path(archive, f"{archive.stem}/{name}").read_bytes()
    with tarfile.open(archive) as tar:
        member = tar.extractfile(f"{archive.name.removesuffix('.tar.gz')}/{name}")
        assert member
        return member.read()


def write_bundle(release: Release, path: Path, seconds: int, level: int) -> None:
    archives = release.archives()
    date = max(time.gmtime(seconds)[:6], (1980, 1, 1, 0, 0, 0))  # a zip holds no earlier one
    with zipfile.ZipFile(path, "w") as bundle:
        def add(name: str, content: bytes | str, mode: int) -> None:
            entry = zipfile.ZipInfo(name, date)
            entry.external_attr = (stat.S_IFREG | mode) << 16
            bundle.writestr(entry, content, zipfile.ZIP_DEFLATED, level)

        add("manifest.json", json.dumps(manifest(release.version, list(archives)), indent=2), 0o644)
        for system, archive in archives.items():
            for name, mode in (program(system), 0o755), ("share/doc/palms/copyright", 0o644):
                add(f"{system}/{name}", read_member(archive, name), mode)


def namespace(download_url: str) -> str:
    """The registry wants a reversed domain that the publisher controls."""
    url = urlsplit(download_url)
    host, owner = url.hostname or "", url.path.strip("/").partition("/")[0]
    if host in ("github.com", "gitlab.com") and owner:
        return f"io.{host.removesuffix('.com')}.{owner}"
    return ".".join(reversed(host.split(".")))


def server_json(release: Release, bundle: Path) -> str:
    package = {"registryType": "mcpb", "identifier": release.url(bundle),
               "fileSha256": sha256(bundle), "transport": {"type": "stdio"}}
    return json.dumps({"$schema": SERVER_SCHEMA, "name": f"{namespace(release.download_url)}/palms",
                       "title": "PALMS", "description": DESCRIPTION, "version": release.version,
                       "packages": [package]}, indent=2) + "\n"
