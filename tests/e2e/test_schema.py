"""What src/pod knows of a pod, beside what the API server does.

On the generated table's own minor release, it and the server must be identical. On another, the
fields that both have must agree.
"""

import json
import re

import pytest
import schema_table
import yaml

from support import ROOT, ApiError, pod, podmutator, policy
from support.commands import succeed

COMMITTED = schema_table.TABLE.read_text()
TABLE_VERSION = int(re.search(r"Kubernetes 1\.(\d+)", COMMITTED)[1])
# Kubernetes 1.31 moved this alpha field's members into its holder.
WITHDRAWN = {("PodResourceClaim", "source"), ("ClaimSource", "resourceClaimName"),
             ("ClaimSource", "resourceClaimTemplateName")}
LOOSELY_WRITTEN = yaml.safe_load((ROOT / "tests/e2e/loosely_written.yaml").read_text())


def fields_in(table):
    return {(row[1], row[2]): row[0] for row in re.finditer(r"(?m)^\w+\((\w+), (\w+), .*", table)}


def test_the_table_agrees_with_the_server(control_plane):
    served = schema_table.table(control_plane)
    if control_plane.minor_version == TABLE_VERSION:
        assert served == COMMITTED, "run hack/generate-schema"
    ours, theirs = fields_in(COMMITTED), fields_in(served)
    assert ("Container", "ports") in theirs
    if control_plane.minor_version > TABLE_VERSION:
        compared = ours.keys() & theirs.keys()
    else:
        compared = theirs.keys() - WITHDRAWN
    assert {field: ours.get(field) for field in compared} == {
        field: theirs[field] for field in compared}


def stored(api, spec):
    template = {"apiVersion": "v1", "kind": "PodTemplate", "template": {"spec": spec},
                "metadata": {"name": "a", "namespace": "default"}}
    return api.create(template, dry_run=True, fieldValidation="Strict")["template"]["spec"]


def test_the_normal_form_that_render_works_out_is_the_servers(api, save):
    """So an overlay finds nothing to overwrite in what the server has made of that overlay."""
    policies = save(policy("all", overlays=[
        {"name": "a", "onConflict": "Overwrite", **LOOSELY_WRITTEN}]))
    written = pod("web", "shop", **LOOSELY_WRITTEN["pod"])
    written["spec"]["containers"][0].update(LOOSELY_WRITTEN["container"])
    normal = {**written, "spec": stored(api, written["spec"])}
    patches = succeed("render", "-p", policies, "-f", save(normal, pod("bare", "shop")), "-o",
                      "patch").stdout.splitlines()
    changed = [[step["path"] for step in json.loads(patch) if step["path"].startswith("/spec")]
               for patch in patches]
    assert changed[0] == [] and "/spec/volumes" in changed[1]


@pytest.mark.parametrize("spec, field", [
    ({"hostAliases": [{"ip": "192.0.2.1", "hostnames": "a"}]}, "hostAliases[0].hostnames"),
    ({"affinity": []}, "affinity"),
    ({"setHostnameAsFQDN": "true"}, "setHostnameAsFQDN"),
    ({"volumes": [{"name": "v", "emptyDir": {"sizeLimit": True}}]},
     "volumes[0].emptyDir.sizeLimit"),
])
def test_render_refuses_a_type_that_the_server_refuses(api, save, spec, field):
    manifest = pod("web", "default", **spec)
    with pytest.raises(ApiError) as refusal:
        api.create(manifest, dry_run=True)
    assert refusal.value.code == 400
    result = podmutator("render", "-p", ROOT / "examples", "-f", save(manifest))
    assert result.returncode == 2 and f" spec.{field}: must be a " in result.stderr
