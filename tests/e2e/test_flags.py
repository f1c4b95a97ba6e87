"""Flags, variables and the configuration file."""

import json
import re
import socket

import pytest

from support import ROOT, example, free_port, pod, podmutator, stays
from support.authority import Identity
from support.clients import LABELLER
from support.offline import NoCluster, OfflineOperator


def flags_in_help():
    return set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", podmutator("run", "--help").stdout,
                          re.MULTILINE)) - {"help"}


def key_of(flag):
    return re.sub(r"-(\w)", lambda found: found[1].upper(), flag)


def refusal(*arguments, **options):
    result = podmutator(*arguments, **options)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    [line] = result.stderr.splitlines()
    return line


def test_help_and_version():
    assert re.fullmatch(r"podmutator \d+\.\d+\.\d+\n", podmutator("--version").stdout)
    overview = podmutator("--help")
    assert overview.returncode == 0 and re.search(r"^  run ", overview.stdout, re.MULTILINE)
    assert podmutator("help", "run").stdout == podmutator("run", "-h").stdout


def test_the_docs_list_every_flag_with_its_default():
    rows = dict(re.findall(r"^\| `--([\w-]+)` \| (.*?) \|",
                           (ROOT / "docs/configuration.md").read_text(), re.MULTILINE))
    assert rows.keys() == flags_in_help()
    defaults = re.findall(r"--([\w-]+).*\(default (.*)\)", podmutator("run", "--help").stdout)
    assert defaults and defaults == [(flag, rows[flag].strip("`")) for flag, _ in defaults]


def test_every_flag_has_a_key(tmp_path):
    (tmp_path / "config.yaml").write_text("logLevle: debug")
    line = refusal("run", "--config", tmp_path / "config.yaml")
    assert "unknown key 'logLevle'" in line
    assert set(line.split("the keys are: ")[1].split(", ")) == {
        key_of(flag) for flag in flags_in_help() - {"config"}}


@pytest.mark.parametrize("arguments, message", [
    ("", "give a command: run"),
    ("rnu", "unknown command 'rnu'"),
    ("run now", "unexpected argument 'now'"),
    ("run --lag-level=info", "unknown flag --lag-level"),
    ("run --log-level=\x1b[2J", r"'\x1b[2J' is not one of: debug, info, warn, error"),
    ("run --failure-policy=ignore", "not one of: Ignore, Fail"),
    ("run --controllers=*,-pod",
     "'pod'; the controllers are: pods, workloads, status, certificates, webhook-config"),
    ("run --webhook-listen=9443", "--webhook-listen: '9443' is not HOST:PORT"),
    ("run --webhook-url=http://127.0.0.1:1", "must have the form https://HOST:PORT"),
    ("run --webhook-url=https://me:word@127.0.0.1", "--webhook-url: must have the form"),
    ("run --watch-namespaces=shop,Team", "'Team' is not a namespace"),
    ("run --watch-namespaces=team-*", "'team-*' is not a namespace"),
    ("run --exclude-namespaces=Team", "'Team' is not a namespace"),
    ("run --exclude-namespaces=openshift-.*", "'openshift-.*' must be a name or a glob"),
    ("run --tenant-node-labels=example.com/*,rack=1", "'rack=1' is not a label key"),
    ("run --tls-cert-file=a", "must be given together"),
    ("run --tls-ca-file=a", "--tls-ca-file needs"),
    ("run --cert-lifetime=1s", "--cert-lifetime must be from"),
    ("run --cert-lifetime=365d", "'365d' is not a duration"),
    ("run --leader-elect-lease-duration=10s", "must be longer than"),
    ("run --leader-elect-retry-period=0", "must be above 0"),
    ("run --rollout-stall-timeout=0", "--rollout-stall-timeout must be from 1s to 720h"),
    ("run --rollout-stall-timeout=721h", "--rollout-stall-timeout must be from 1s to 720h"),
    ("run --kube-api-burst=0", "at least 1"),
    ("run --config=/nonexistent", "/nonexistent"),
    ("run --kubeconfig=/nonexistent", "/nonexistent"),
])
def test_bad_usage_is_one_line(arguments, message):
    assert message in refusal(*arguments.split())


def test_every_flag_is_also_read_from_its_variable_and_its_key(tmp_path):
    """No flag takes this value, and each source must lead to the same complaint about it."""
    kubeconfig = NoCluster(tmp_path).write_kubeconfig("user", {"token": "unused"})
    config, bad = tmp_path / "config.yaml", str(tmp_path / "missing")
    usual = {"KUBECONFIG": kubeconfig}
    listeners = f"webhookListen: 127.0.0.1:{free_port()}\nmetricsListen: off\n"
    for flag in sorted(flags_in_help() - {"config"}):
        variable = "PODMUTATOR_" + flag.upper().replace("-", "_")
        command = ["run", "--config", config]
        config.write_text(listeners)
        complaint = refusal(*command, f"--{flag}={bad}", environment=usual)
        assert bad in complaint or f"--{flag}" in complaint
        assert refusal(*command, environment={**usual, variable: bad}) == complaint.replace(
            f"--{flag}: ", f"{variable}: ")
        config.write_text(re.sub(f"{key_of(flag)}: .*\n", "", listeners) + f"{key_of(flag)}: {bad}")
        assert refusal(*command, environment=usual) == complaint.replace(
            f"--{flag}: ", f"{config}: {key_of(flag)}: ")


@pytest.mark.parametrize("spoil, message", [
    (lambda text: text + "\tusers: [", "user.kubeconfig:"),
    (lambda text: text.replace("current-context: test", "current-context: gone"), "gone"),
    (lambda text: text.replace("self-signed.crt", "missing.crt"), "missing.crt"),
    (lambda text: text.replace("token: unused", "tokenFile: /nonexistent"), "/nonexistent"),
    (lambda text: text.replace("server:", "sever:"), "server"),
], ids=["syntax", "context", "authority", "token", "server"])
def test_a_bad_kubeconfig_is_one_line(tmp_path, spoil, message):
    kubeconfig = NoCluster(tmp_path).write_kubeconfig("user", {"token": "unused"})
    kubeconfig.write_text(spoil(kubeconfig.read_text()))
    assert message in refusal("run", "--kubeconfig", kubeconfig, "--metrics-listen=off",
                              f"--webhook-listen=127.0.0.1:{free_port()}")


def test_what_cannot_be_served_is_one_line(tmp_path):
    cluster = NoCluster(tmp_path)
    _, other_key = Identity().save(tmp_path / "other")
    command = ["run", "--kubeconfig", cluster.write_kubeconfig("user", {"token": "unused"}),
               "--metrics-listen=off", f"--webhook-listen=127.0.0.1:{free_port()}"]
    assert "the key does not belong to the certificate" in refusal(
        *command, "--tls-cert-file", cluster.ca_file, "--tls-key-file", other_key)
    assert "the client CA: not PEM" in refusal(*command, "--tls-client-ca-file", other_key)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Address already in use" in refusal(
            *command, f"--metrics-listen=127.0.0.1:{taken.getsockname()[1]}")


def test_flags_override_variables_which_override_the_file(tmp_path):
    port = free_port()
    config = tmp_path / "config.yaml"
    config.write_text("logFormat: json\nlogLevel: error\nnamespace: from-file\n")
    environment = {"PODMUTATOR_CONFIG": config, "PODMUTATOR_LOG_LEVEL": "info",
                   "PODMUTATOR_NAMESPACE": "from-variable", "PODMUTATOR_METRICS_LISTEN": "off",
                   "PODMUTATOR_WEBHOOK_LISTEN": f"localhost:{port}",
                   # Kubernetes sets these for a Service named podmutator.
                   "PODMUTATOR_PORT": "tcp://10.96.0.9:443", "PODMUTATOR_SERVICE_HOST": "10.96.0.9"}
    with OfflineOperator(tmp_path, "--namespace", "from-flag", environment=environment) as operator:
        [started] = [line for line in map(json.loads, operator.log.splitlines())
                     if line["msg"] == "starting"]
    assert (started["namespace"], started["webhook"]) == ("from-flag", f"localhost:{port}")
    assert "metrics" not in started


def test_a_controller_that_is_off_writes_nothing(api, namespace, start_operator, apply_policy,
                                                 audit):
    old = api.create(pod("old", namespace))
    start_operator("--controllers=*,-pods", "--leader-elect=false")
    apply_policy(LABELLER)
    assert api.create(pod("new", namespace)).labels["tier"] == "web"
    stays(lambda: "tier" not in api.refresh(old).labels, seconds=0.5,
          after=lambda: api.get("PodMutationPolicy", "tier").status["pods"]["pending"] == 1)
    assert not audit.writes(resource="pods") and not audit.requests(resource="leases")


def test_only_the_listed_controllers_write(api, namespace, start_operator, audit):
    old = api.create(pod("old", namespace))
    start_operator("--controllers=pods,certificates")
    api.create(LABELLER)
    stays(lambda: {each.resource for each in audit.writes()} <= {"pods", "secrets", "events"},
          after=lambda: audit.writes(resource="pods", name=old.name, code=200), seconds=1.5)


def test_the_default_pod_security_is_for_unlabelled_namespaces(cluster, api, namespace,
                                                               start_operator, apply_policy):
    start_operator("--default-pod-security=baseline")
    apply_policy(example("lxcfs"))
    allowing = cluster.add_namespace(f"{namespace}-privileged",
                                     {"pod-security.kubernetes.io/enforce": "privileged"})
    wish = {"initializer.kubernetes.io/lxcfs": "true"}
    guarded, allowed = (api.create(pod("web", each, annotations=wish))
                        for each in (namespace, allowing))
    assert "hostPath" in str(allowed.spec["volumes"])
    assert "hostPath" not in str(guarded.spec["volumes"]) and "PodSecurity" in guarded.warnings[0]
