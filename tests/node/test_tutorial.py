"""docs/tutorial.md, command by command, with pods that run."""

from in_cluster import POD_TIMEOUT
from small_images import load_image
from support import OPERATOR_NAMESPACE, ROOT, find_program
from support.release import MACHINES, is_native, unpack
from support.tools import optional_program
from support.transcript import Reader

# Like the real pause, it waits and ends on SIGTERM.
PAUSE = ["busybox", "sh", "-c", "trap exit TERM; busybox sleep inf & wait"]


def test_from_install_to_undo(cluster, api, installation, release, tmp_path):
    command = unpack(release.command(next(filter(is_native, MACHINES))), tmp_path / "command")
    reader = Reader(ROOT / "docs/tutorial.md", cluster, tmp_path, POD_TIMEOUT,
                    podmutator=command / "podmutator", kubectl=find_program("kubectl"),
                    helm=optional_program("helm4"))
    installation.remove()
    load_image("registry.k8s.io/pause:3.10", ["busybox"], Entrypoint=PAUSE)

    for title, _ in list(reader.sections):
        reader.follow(title)

    assert api.find("Namespace", OPERATOR_NAMESPACE) is None
    assert api.list("MutatingWebhookConfiguration") == []
