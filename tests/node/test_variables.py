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
