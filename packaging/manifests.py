"""Writes the bundle, its server.json, the formula and the winget manifest for a set of archives."""

import argparse
from pathlib import Path

import homebrew
import mcp_bundle
import winget
from release import DOWNLOAD_URL, Release


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path, help="the folder that holds them")
    parser.add_argument("output", type=Path)
    parser.add_argument("version")
    parser.add_argument("download_url")
    parser.add_argument("time", type=int, help="of the bundle's files, in seconds since 1970")
    parser.add_argument("level", type=int, help="of the bundle's compression")
    arguments = parser.parse_args()
    if not DOWNLOAD_URL.fullmatch(arguments.download_url):
        parser.error("PALMS_DOWNLOAD_URL must be the http or https address of a folder, with no "
                     "user, query or fragment, and with unusual characters percent-encoded")
    release = Release(arguments.archives, arguments.version, arguments.download_url)
    if not release.archives():
        parser.error(f"{release.folder} holds no archive of version {release.version}")
    arguments.output.mkdir()
    bundle = arguments.output / f"palms-{release.version}.mcpb"
    mcp_bundle.write_bundle(release, bundle, arguments.time, arguments.level)
    files = {f"winget/{name}": text for name, text in winget.manifest(release).items()}
    files["server.json"] = mcp_bundle.server_json(release, bundle)
    if formula := homebrew.formula(release):
        files["palms.rb"] = formula
    for name, text in files.items():
        path = arguments.output / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
