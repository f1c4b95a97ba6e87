"""What the kubelet makes of the references between a pod's variables and an overlay's."""

from support import policy
from test_containers import command_pod, output


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def test_references_resolve_in_both_directions(api, installation, namespace):
    installation.apply()
    installation.put_in_force(namespace, policy("agent", overlays=[{
        "name": "agent",
        "container": {"env": variables(AGENT="$(SCHEME)://$(HOST)", SCHEME="http")}}]))
    created = api.create(command_pod(
        "echo", namespace, ["sh", "-c", 'echo "$URL $PLAIN"'],
        env=variables(HOST="collector", PLAIN="$$(AGENT)", URL="$(AGENT):1")))
    assert output(api, created) == "http://collector:1 $(AGENT)\n"


def test_a_container_sees_joined_variables(api, installation, namespace):
    installation.apply()
    installation.put_in_force(namespace, policy("agent", overlays=[
        {"name": "after", "onConflict": "Append",
         "container": {"env": variables(OWN="-agent", MAPPED="-agent", ABSENT="-agent")}},
        {"name": "before", "onConflict": "Prepend", "separator": ":",
         "container": {"env": variables(LIBRARIES="/agent")}}]))
    api.create({"apiVersion": "v1", "kind": "ConfigMap",
                "metadata": {"name": "options", "namespace": namespace},
                "data": {"MAPPED": "-Xmx2g", "LIBRARIES": "/lib"}})
    mapped = [{"name": key, "valueFrom": {"configMapKeyRef": {"name": "options", "key": key}}}
              for key in ("MAPPED", "LIBRARIES")]
    created = api.create(command_pod(
        "echo", namespace, ["sh", "-c", 'echo "$OWN|$MAPPED|$ABSENT|$LIBRARIES"'],
        env=[*variables(OWN="-Xmx1g"), *mapped]))
    assert output(api, created) == "-Xmx1g -agent|-Xmx2g -agent|-agent|/agent:/lib\n"
