"""The archives of one version in a folder, and the address from which they are downloaded."""

import hashlib
import platform
import re
from dataclasses import dataclass
from pathlib import Path

AUTHOR = "The PALMS authors"
DESCRIPTION = "Runs commands for AI coding agents and reports how they ended"
LICENCE = "MIT"
# No character in it needs an escape in Ruby or YAML, and it cannot hold a password.
DOWNLOAD_URL = re.compile(r"https?://[A-Za-z0-9.-]+(:[0-9]+)?(/[A-Za-z0-9._~%+/-]*)?")


@dataclass(frozen=True)
class Release:
    folder: Path
    version: str
    download_url: str

    def archives(self) -> dict[str, Path]:
        """Those that exist, by system."""
        endings = {"linux": f"{platform.machine()}.tar.gz", "macos": "arm64.tar.gz",
                   "windows": "x86_64.zip"}
        paths = {system: self.folder / f"palms-{self.version}-{system}-{ending}"
                 for system, ending in endings.items()}
        return {system: path for system, path in paths.items() if path.exists()}

    def url(self, file: Path) -> str:
        return f"{self.download_url.rstrip('/')}/{file.name}"


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
