"""What the user asked for, and the names that follow from it."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

from .tools import BUILD

ARCHITECTURES = ("amd64", "arm64")

# Semantic versions, as Helm and krew demand, but without "+build", which no image tag can hold.
_NUMBER = r"(0|[1-9][0-9]*)"
_IDENTIFIER = rf"({_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_VERSION = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_IDENTIFIER}(\.{_IDENTIFIER})*)?"
# The chart puts it in a label.
_LONGEST_VERSION = 63 - len("podmutator-")

# Without a dot or a port, a first part other than localhost would be taken for a Docker Hub user.
_LABEL = r"[a-z0-9]([a-z0-9-]*[a-z0-9])?"
_HOST = rf"(localhost|{_LABEL}(\.{_LABEL})+|{_LABEL}(?=:))(:[0-9]{{1,5}})?"
_REGISTRY = rf"{_HOST}(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)*"


@dataclass(frozen=True)
class Plan:
    version: str
    registry: str | None
    download_url: str | None
    architectures: tuple[str, ...]
    output: Path
    allow_dirty: bool
    builds: bool
    pushes: bool

    @property
    def repository(self) -> str:
        return f"{self.registry}/podmutator" if self.registry else "podmutator"

    @property
    def image(self) -> str:
        return f"{self.repository}:{self.version}"

    def file(self, ending: str) -> str:
        return f"podmutator-{self.version}{ending}"

    @property
    def image_file(self) -> str:
        return self.file("-image.oci.tar")

    def command_file(self, architecture: str) -> str:
        return self.file(f"-linux-{architecture}.tar.gz")


def _version(text: str) -> str:
    version = text.removeprefix("v")
    if not re.fullmatch(_VERSION, version) or version.endswith("-"):
        raise argparse.ArgumentTypeError(f"{text!r} isn't a version such as 1.2.3 or 1.2.3-rc.1")
    if len(version) > _LONGEST_VERSION:
        raise argparse.ArgumentTypeError(f"it has more than {_LONGEST_VERSION} characters")
    return version


def _registry(text: str) -> str:
    if not re.fullmatch(_REGISTRY, text.rstrip("/")):
        raise argparse.ArgumentTypeError(
            f"{text!r} isn't HOST[:PORT][/PATH] in lower case, such as registry.example.com/team")
    return text.rstrip("/")


def _download_url(text: str) -> str:
    if not re.fullmatch(r"https?://[^/\s?#]+[^\s?#]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} isn't the http or https address of a folder")
    return text.rstrip("/")


def _architectures(text: str) -> tuple[str, ...]:
    names = set(text.split(","))
    if not names <= set(ARCHITECTURES):
        raise argparse.ArgumentTypeError(f"{text!r} isn't a list of {' and '.join(ARCHITECTURES)}")
    return tuple(sorted(names))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hack/release", allow_abbrev=False,
        description="Makes all that a release needs, in one folder. See docs/releasing.md.")
    add = parser.add_argument
    add("version", metavar="VERSION", type=_version,
        help="such as 1.2.3; it replaces the checkout's own version in all that is made")
    add("--registry", metavar="NAME", type=_registry,
        help="the image is NAME/podmutator:VERSION (default: podmutator:VERSION)")
    add("--download-url", metavar="URL", type=_download_url,
        help="where you will put the archives, for the krew manifest")
    add("-o", "--output", metavar="FOLDER", type=Path,
        help="a new or empty folder (default: build/release/VERSION)")
    add("--architectures", metavar="LIST", type=_architectures, default=ARCHITECTURES,
        help=f"default: {','.join(ARCHITECTURES)}")
    add("--allow-dirty", action="store_true",
        help="take the files as they are now, in place of the last commit")
    pushing = parser.add_mutually_exclusive_group()
    pushing.add_argument("--push", action="store_true", help="then push the image to the registry")
    pushing.add_argument("--push-only", action="store_true",
                         help="build nothing, and push the image that the folder already holds")
    return parser


def parse_arguments() -> Plan:
    parser = _parser()
    given = parser.parse_args()
    pushes = given.push or given.push_only
    if pushes and not given.registry:
        parser.error("pushing needs --registry")
    return Plan(version=given.version, registry=given.registry, download_url=given.download_url,
                architectures=given.architectures, allow_dirty=given.allow_dirty,
                output=(given.output or BUILD / "release" / given.version).absolute(),
                builds=not given.push_only, pushes=pushes)
