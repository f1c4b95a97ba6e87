"""Applying policies, and knowing when they are in force."""

import contextlib
import uuid

import yaml

from .api import ApiError
from .builders import policy
from .process import ROOT
from .waiting import wait_for

VALIDATING = "ValidatingWebhookConfiguration"
CLUSTER_KIND = "PodMutationPolicy"
TENANT_KIND = "NamespacedPodMutationPolicy"


def policy_name(manifest):
    """What these helpers and the operator call a policy: NAME, or a tenant's NAMESPACE/NAME."""
    metadata = manifest["metadata"]
    if manifest["kind"] == TENANT_KIND:
        return f"{metadata['namespace']}/{metadata['name']}"
    return metadata["name"]


def get_policy(api, name):
    """The cluster's policy NAME, or the tenant's NAMESPACE/NAME."""
    namespace, _, name = name.rpartition("/")
    return api.get(TENANT_KIND if namespace else CLUSTER_KIND, name, namespace)


def example(name):
    """Returns the policy in examples/NAME.yaml, which must hold just one."""
    documents = yaml.safe_load_all((ROOT / "examples" / f"{name}.yaml").read_text())
    [found] = [each for each in documents if each and each["kind"] in (CLUSTER_KIND, TENANT_KIND)]
    return found


def condition(found, kind):
    """Returns a policy's condition of this type, or {} if it has none for this generation."""
    for entry in found.get("status", {}).get("conditions", []):
        if (entry["type"] == kind
                and entry.get("observedGeneration") == found["metadata"]["generation"]):
            return entry
    return {}


def wait_for_condition(api, name, kind, status="True"):
    """Waits until the named policy has this condition, and returns the policy."""
    def reached():
        found = get_policy(api, name)
        assert condition(found, kind).get("status") == status, found.status
        return found
    return wait_for(reached, f"{kind}={status} on the policy {name}")


def wait_for_webhooks(api, kind="MutatingWebhookConfiguration"):
    """Returns once the API server acts on every configuration of this kind written so far.

    The server learns of them through one ordered watch. So this writes one more, whose match
    condition fails to evaluate, and waits until that refuses a dry run. It calls no webhook.
    """
    name = f"barrier-{uuid.uuid4().hex}"
    api.create({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": kind,
        "metadata": {"name": name},
        "webhooks": [{
            "name": "barrier.example.com", "admissionReviewVersions": ["v1"],
            "sideEffects": "None", "failurePolicy": "Fail", "clientConfig": {"url": api.url},
            "objectSelector": {"matchLabels": {"barrier": name}},
            "matchConditions": [{"name": "fails", "expression": "object.data.barrier == ''"}],
            "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"],
                       "resources": ["configmaps"]}]}]})
    probe = {"apiVersion": "v1", "kind": "ConfigMap",
             "metadata": {"name": name, "namespace": "default", "labels": {"barrier": name}}}

    def refused():
        try:
            api.create(probe, dry_run=True)
        except ApiError as error:
            return "object.data.barrier" in error.message
        return False
    try:
        wait_for(refused, "the API server to load its webhook configurations")
    finally:
        api.delete(kind, name)


def apply_policy(api, manifest, ready=True):
    """Creates or updates a policy, and returns it once it acts on the very next pod.

    With `ready=False`, waits for Ready=False instead. `api` must be an administrator's.
    """
    applied = api.apply(manifest)
    found = wait_for_condition(api, policy_name(applied), "Ready", str(ready))
    wait_for_webhooks(api)
    return found


def wait_for_validation(api):
    """Returns once the API server asks the operator about policies, and refuses a bad one."""
    bad = policy("probe", overlays=[{"name": "a", "container": {"stdin": "yes"}}])

    def refused():
        try:
            api.create(bad, dry_run=True)
        except ApiError as error:
            return "policies.podmutator.dev" in error.message
        return False
    wait_for(refused, "a bad policy to be refused")


@contextlib.contextmanager
def unvalidated(api, *operators):
    """Within it, policies are stored unchecked, as they are while the webhook is down.

    It switches the validating webhook off. The operators would repair that, so they are paused
    until it is on again: do nothing meanwhile but write policies.
    """
    def register(webhooks):
        api.patch(VALIDATING, "podmutator", body={"webhooks": webhooks})
        wait_for_webhooks(api, VALIDATING)

    with contextlib.ExitStack() as afterwards:
        for replica in (each for operator in operators for each in operator.replicas):
            if replica.running:
                replica.pause()
                afterwards.callback(replica.resume)
        webhooks = (api.find(VALIDATING, "podmutator") or {}).get("webhooks")
        if webhooks:
            afterwards.callback(register, webhooks)
            register([{**each, "rules": []} for each in webhooks])
        yield


def apply_invalid(api, manifest, *operators):
    """Gets a bad policy past the webhook, and returns it once it is Invalid."""
    with unvalidated(api, *operators):
        applied = api.apply(manifest)

    def invalid():
        found = api.refresh(applied)
        assert condition(found, "Ready").get("reason") == "Invalid", found.status
        return found
    found = wait_for(invalid, f"the policy {policy_name(applied)} to be Invalid")
    wait_for_webhooks(api)
    return found
