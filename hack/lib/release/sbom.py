"""The bill of materials, in CycloneDX 1.5: the Debian packages in each image and each archive."""

import datetime
import email
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from .archives import sha256
from .build import Build
from .image import manifest_entry, open_layer
from .plan import Plan

Component = dict[str, Any]
DISTRIBUTION_VERSION = "12"


def _package(record: str) -> Component:
    """Advisories name source packages, so the purl gives that as `upstream`."""
    fields = email.message_from_string(record)
    name, version = fields["Package"], fields["Version"]
    qualifiers = {"arch": fields["Architecture"], "distro": f"debian-{DISTRIBUTION_VERSION}"}
    if fields["Source"]:
        qualifiers["upstream"] = re.sub(r" \((.*)\)", r"@\1", fields["Source"])
    purl = f"pkg:deb/debian/{quote(name)}@{quote(version)}?{urlencode(qualifiers)}"
    return {"bom-ref": purl, "type": "library", "name": name, "version": version, "purl": purl,
            "description": fields["Description"].splitlines()[0]}


def _image_records(build: Build) -> list[str]:
    with open_layer(build) as layer:
        return [layer.extractfile(entry).read().decode() for entry in layer
                if "/status.d/" in entry.name]


def _product(plan: Plan, kind: str, reference: str, name: str, checksum: str) -> Component:
    return {"bom-ref": reference, "type": kind, "name": name, "version": plan.version,
            "hashes": [{"alg": "SHA-256", "content": checksum}]}


def _products(plan: Plan, build: Build, folder: Path) -> Iterator[tuple[Component, list[str]]]:
    """Each with the records of the packages in it."""
    checksum = manifest_entry(build)["digest"].removeprefix("sha256:")
    yield (_product(plan, "container", f"image-{build.architecture}", plan.repository, checksum),
           _image_records(build))
    name = plan.command_file(build.architecture)
    yield (_product(plan, "file", f"command-{build.architecture}", name, sha256(folder / name)),
           (build.exported / "packages").read_text(encoding="utf-8").strip().split("\n\n"))


def write_sbom(plan: Plan, builds: list[Build], folder: Path, time: int) -> None:
    components = {"debian": {"bom-ref": "debian", "type": "operating-system", "name": "debian",
                             "version": DISTRIBUTION_VERSION}}
    contents: dict[str, list[str]] = {"podmutator": []}
    for build in builds:
        for product, records in _products(plan, build, folder):
            packages = [_package(record) for record in records]
            components.update({each["bom-ref"]: each for each in (product, *packages)})
            contents["podmutator"].append(product["bom-ref"])
            contents[product["bom-ref"]] = sorted(each["bom-ref"] for each in packages)
    moment = datetime.datetime.fromtimestamp(time, datetime.timezone.utc)
    (folder / plan.file("-sbom.cdx.json")).write_text(json.dumps({
        "bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1,
        "metadata": {"timestamp": moment.isoformat(),
                     "component": {"bom-ref": "podmutator", "type": "application",
                                   "name": "podmutator", "version": plan.version}},
        "components": [components[reference] for reference in sorted(components)],
        "dependencies": [{"ref": reference, "dependsOn": parts}
                         for reference, parts in contents.items()]}, indent=2) + "\n")
