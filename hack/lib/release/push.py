"""Pushing the folder's image, byte for byte."""

import re
import tempfile
from pathlib import Path

from .checksums import require_intact
from .image import digest_of, name_and_digest
from .plan import Plan
from .tools import ReleaseError, run

# As with Docker, a registry on this machine needs no TLS.
LOOPBACK = r"(localhost|127(\.[0-9]+){3})[:/]"
# Registries word this in many ways. Some deny that a repository exists until the first push.
NO_SUCH_TAG = r"(manifest|name) unknown|not.found|was deleted|denied|unauthorized"


def _unfinished(plan: Plan, error: ReleaseError) -> ReleaseError:
    return ReleaseError(f"{error}\nThe release in {plan.output} is complete. "
                        "To try the push again, use --push-only.")


def _tls_options(plan: Plan, option: str) -> list[str]:
    return [f"{option}=false"] if re.match(LOOPBACK, plan.image) else []


def _published_digest(plan: Plan) -> str:
    return digest_of(run("skopeo", "inspect", "--raw", *_tls_options(plan, "--tls-verify"),
                         f"docker://{plan.image}"))


def _require_free_tag(plan: Plan, digest: str) -> None:
    try:
        published = _published_digest(plan)
    except ReleaseError as error:
        if re.search(NO_SUCH_TAG, str(error), re.IGNORECASE):
            return
        raise _unfinished(plan, error) from None
    if published != digest:
        raise ReleaseError(f"{plan.image} is already another image, {published}; "
                           "choose a new version, or delete that tag first")


def push(plan: Plan) -> str:
    """Returns the digest."""
    require_intact(plan.output, plan.image_file)
    name, digest = name_and_digest(plan.output / plan.image_file)
    if name != plan.image:
        raise ReleaseError(f"the manifests in {plan.output} name {name}, not {plan.image}")
    _require_free_tag(plan, digest)
    with tempfile.TemporaryDirectory() as scratch:
        # skopeo would end the path at a colon.
        link = Path(scratch, "image.tar")
        link.symlink_to(plan.output / plan.image_file)
        try:
            run("skopeo", "copy", "--all", "--preserve-digests",
                *_tls_options(plan, "--dest-tls-verify"), f"oci-archive:{link}",
                f"docker://{plan.image}")
        except ReleaseError as error:
            raise _unfinished(plan, error) from None
    if _published_digest(plan) != digest:
        raise ReleaseError(f"the registry has changed {plan.image}, which should be {digest}")
    return digest
