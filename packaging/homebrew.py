"""The Homebrew formula. It installs the static programs, so it depends on no other formula."""

import platform

from release import DESCRIPTION, LICENCE, Release, sha256

METHODS = '''\
  def install
    prefix.install "bin", "share"
  end

  def caveats
    <<~TEXT
      Run `palms setup` to connect your agent clients.
      Run `palms setup --remove` before you uninstall PALMS.
    TEXT
  end

  test do
    assert_equal "palms #{version}", shell_output("#{bin}/palms --version").strip
  end
end
'''


def formula(release: Release) -> str | None:
    linux_arch = platform.machine().replace("aarch64", "arm64")
    needs = {"macos": ["arch: :arm64", "macos: :ventura"], "linux": [f"arch: :{linux_arch}"]}
    archives = {system: path for system, path in release.archives().items() if system in needs}
    if not archives:
        return None
    lines = ["class Palms < Formula", f'  desc "{DESCRIPTION}"', f'  version "{release.version}"',
             f'  license "{LICENCE}"', ""]
    if len(archives) == 1:
        # Homebrew loads no formula that lacks a URL on its system, so this one stands outside.
        [system] = archives
        lines += [f"  {line}" for line in source(release, system, [f":{system}", *needs[system]])]
        lines.append("")
    else:
        for system in archives:
            lines += [f"  on_{system} do",
                      *(f"    {line}" for line in source(release, system, needs[system])),
                      "  end", ""]
    return "\n".join([*lines, METHODS])


def source(release: Release, system: str, needs: list[str]) -> list[str]:
    archive = release.archives()[system]
    return [f'url "{release.url(archive)}"', f'sha256 "{sha256(archive)}"',
            *(f"depends_on {need}" for need in needs)]
