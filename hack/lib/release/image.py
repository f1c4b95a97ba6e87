"""Joining the architectures' images under one index. See the OCI Image Layout Specification."""

import hashlib
import json
import tarfile
from pathlib import Path
from typing import Any

from .archives import files_under, write_archive
from .build import Build
from .plan import Plan

INDEX_TYPE = "application/vnd.oci.image.index.v1+json"
# containerd's `ctr images import` names the image by this.
NAME_ANNOTATION = "io.containerd.image.name"


def digest_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def _blob_name(digest: str) -> str:
    return f"blobs/{digest.replace(':', '/')}"


def manifest_entry(build: Build) -> dict[str, Any]:
    [entry] = json.loads((build.layout / "index.json").read_bytes())["manifests"]
    return {**{key: entry[key] for key in ("mediaType", "digest", "size")},
            "platform": {"architecture": build.architecture, "os": "linux"}}


def open_layer(build: Build) -> tarfile.TarFile:
    manifest = build.layout / _blob_name(manifest_entry(build)["digest"])
    [layer] = json.loads(manifest.read_bytes())["layers"]
    return tarfile.open(build.layout / _blob_name(layer["digest"]))


def _index(entries: list[dict[str, Any]]) -> bytes:
    return json.dumps({"schemaVersion": 2, "mediaType": INDEX_TYPE, "manifests": entries}).encode()


def write_image(plan: Plan, builds: list[Build], scratch: Path, folder: Path, time: int) -> None:
    index = _index([manifest_entry(build) for build in builds])
    name = plan.image if plan.registry else f"docker.io/library/{plan.image}"
    top = _index([{"mediaType": INDEX_TYPE, "digest": digest_of(index), "size": len(index),
                   "annotations": {"org.opencontainers.image.ref.name": plan.version,
                                   NAME_ANNOTATION: name}}])
    files = {}
    for build in builds:
        files.update(files_under(build.layout))
    for member, content in ((_blob_name(digest_of(index)), index), ("index.json", top)):
        files[member] = scratch / Path(member).name
        files[member].write_bytes(content)
    write_archive(folder / plan.image_file, files, time)


def name_and_digest(image_file: Path) -> tuple[str, str]:
    with tarfile.open(image_file) as archive:
        [entry] = json.load(archive.extractfile("index.json"))["manifests"]
    return entry["annotations"][NAME_ANNOTATION], entry["digest"]
