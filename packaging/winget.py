"""The three files of the winget manifest, for a portable program in a zip."""

from release import AUTHOR, DESCRIPTION, LICENCE, Release, sha256

IDENTIFIER = "PALMS.PALMS"
SCHEMA = "1.6.0"


def manifest(release: Release) -> dict[str, str]:
    """Each file's text by its name; none without the zip."""
    archive = release.folder / f"palms-{release.version}-winget-x86_64.zip"
    if not archive.exists():
        return {}

    def document(kind: str, *lines: str) -> str:
        schema = f"https://aka.ms/winget-manifest.{kind}.{SCHEMA}.schema.json"
        return "\n".join([f"# yaml-language-server: $schema={schema}", "",
                          f"PackageIdentifier: {IDENTIFIER}",
                          f'PackageVersion: "{release.version}"', *lines,
                          f"ManifestType: {kind}", f"ManifestVersion: {SCHEMA}", ""])

    return {
        f"{IDENTIFIER}.yaml": document("version", "DefaultLocale: en-US"),
        f"{IDENTIFIER}.locale.en-US.yaml": document(
            "defaultLocale",
            "PackageLocale: en-US",
            f"Publisher: {AUTHOR}",
            "PackageName: PALMS",
            f"License: {LICENCE}",
            f"ShortDescription: {DESCRIPTION}",
            "InstallationNotes: Run `palms setup` now, and `palms setup --remove` before you "
            "uninstall PALMS."),
        f"{IDENTIFIER}.installer.yaml": document(
            "installer",
            "MinimumOSVersion: 10.0.17763.0",
            "InstallerType: zip",
            "NestedInstallerType: portable",
            "NestedInstallerFiles:",
            "  - RelativeFilePath: bin\\palms.exe",
            "    PortableCommandAlias: palms",
            "Installers:",
            "  - Architecture: x64",
            f"    InstallerUrl: {release.url(archive)}",
            f'    InstallerSha256: "{sha256(archive).upper()}"'),
    }
