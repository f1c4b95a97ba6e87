"""A pod that names a Docker Hub image starts from a mirror, on a node that has no route out."""

import socket

import pytest
import yaml

from conftest import ctr_images
from support import example, free_port
from test_containers import BUSYBOX, command_pod, output


@pytest.fixture
def mirror(cluster):
    """The address of a registry on loopback, which containerd calls without TLS."""
    port = free_port()
    settings = cluster.directory / "registry.yaml"
    settings.write_text(yaml.safe_dump({
        "version": "0.1", "http": {"addr": f"127.0.0.1:{port}"}, "storage": {"inmemory": {}}}))
    cluster.spawn("docker-registry", "serve", settings)
    cluster.wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None,
                       "the registry to listen")
    yield f"127.0.0.1:{port}"
    cluster.processes.pop("docker-registry").kill()


def test_a_docker_hub_image_is_pulled_from_the_mirror(api, installation, namespace, mirror):
    mirrored = f"{mirror}/hub/library/busybox"
    assert ctr_images("push", "--plain-http", f"{mirrored}:test", BUSYBOX)
    rewrite = example("registry-mirror")
    rewrite["spec"]["imageRewrites"][0]["to"] = f"{mirror}/hub"
    installation.apply()
    installation.put_in_force(namespace, rewrite)
    manifest = command_pod("hub", namespace, ["echo", "started"])
    manifest["spec"]["containers"][0]["image"] = "busybox:test"
    assert api.create(manifest, dry_run=True).spec["containers"][0]["image"] == f"{mirrored}:test"

    created = api.create(manifest)
    assert output(api, created) == "started\n"
    # Only a pull gives an image a digest under a repository's name.
    [status] = api.refresh(created).status["containerStatuses"]
    assert status["imageID"].startswith(f"{mirrored}@sha256:")
