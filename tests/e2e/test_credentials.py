"""Every way in that a kubeconfig offers. The operator is ready only once it has been let in."""

import base64
import json
import os
import shlex

import pytest
import yaml

from support import OPERATOR_NAMESPACE, OPERATOR_USER, ROOT, free_port, podmutator, wait_for
from support.authority import Identity
from support.loopback import new_tls
from support.tunnel import Tunnel

EXEC_GROUP = "client.authentication.k8s.io"
# One of the names in the API server's certificate. Only a Tunnel is ever asked for it.
SERVER_NAME = "kubernetes.default.svc"


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


def entries(**by_kind):
    return {f"{kind}s": [{"name": "test", kind: body}] for kind, body in by_kind.items()}


def write_kubeconfig(path, server, user):
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump({
        "current-context": "test",
        **entries(cluster=server, user=user, context={"cluster": "test", "user": "test"})}))
    return path


def write_plugin(directory, script, version="v1", **fields):
    """Returns a kubeconfig's user whose plugin is this shell script."""
    (directory / "plugin").write_text(f'#!/bin/sh\ncd "{directory}"\n{script}\n')
    (directory / "plugin").chmod(0o755)
    return {"exec": {"command": "./plugin", "apiVersion": f"{EXEC_GROUP}/{version}",
                     "interactiveMode": "Never", **fields}}


def answer(version="v1", **status):
    return "printf %s " + shlex.quote(json.dumps(
        {"kind": "ExecCredential", "apiVersion": f"{EXEC_GROUP}/{version}", "status": status}))


@pytest.fixture
def token(cluster):
    return cluster.token("podmutator", OPERATOR_NAMESPACE)


@pytest.fixture
def start(cluster, start_operator, tmp_path):
    """start(user, server) runs the operator with these entries of a kubeconfig in `tmp_path`."""
    def start(user, server=None, **options):
        server = {"server": cluster.url, "certificate-authority": str(cluster.ca_file),
                  **(server or {})}
        path = write_kubeconfig(tmp_path / "config", server, user)
        return start_operator(f"--kubeconfig={path}", **options)
    return start


@pytest.mark.parametrize("inline", [True, False], ids=["data", "relative-files"])
def test_a_client_certificate(cluster, start, tmp_path, inline):
    pair = Identity(cluster.clients, OPERATOR_USER).save(tmp_path / "client")
    files = dict(zip(("client-certificate", "client-key"), pair))
    if inline:
        start({f"{field}-data": encoded(path) for field, path in files.items()},
              {"certificate-authority": None,
               "certificate-authority-data": encoded(cluster.ca_file)})
    else:
        start({field: path.name for field, path in files.items()},
              {"certificate-authority": os.path.relpath(cluster.ca_file, tmp_path.resolve())})


def test_the_first_of_several_files_wins_and_a_context_can_be_chosen(
        cluster, start_operator, token, tmp_path):
    first = tmp_path / "first" / "config"
    first.parent.mkdir()
    first.write_text(json.dumps({"current-context": "absent", **entries(user={"tokenFile": "t"})}))
    first.with_name("t").write_text(token + "\n")
    second = write_kubeconfig(tmp_path / "second" / "config",
                              {"server": cluster.url + "/", "certificate-authority": "ca"},
                              {"token": "wrong"})
    second.with_name("ca").symlink_to(cluster.ca_file)
    start_operator("--kubeconfig=", "--context=test",
                   environment={"KUBECONFIG": f"{tmp_path}/missing:{first}::{second}"})


def test_the_home_folder_and_the_namespace_of_the_context(cluster, api, start_operator, token,
                                                          tmp_path):
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube" / "config").write_text(yaml.safe_dump({"current-context": "test", **entries(
        cluster={"server": cluster.url, "insecure-skip-tls-verify": True}, user={"token": token},
        context={"cluster": "test", "user": "test", "namespace": OPERATOR_NAMESPACE})}))
    start_operator("--kubeconfig=", "--namespace=", environment={"HOME": tmp_path})
    wait_for(lambda: api.find("Lease", "podmutator", OPERATOR_NAMESPACE))


def test_impersonation(cluster, start):
    admin = yaml.safe_load(cluster.kubeconfig.read_text())["users"][0]["user"]
    operator = start({**admin, "as": "nobody", "as-groups": ["a", "b"]}, wait=False)
    wait_for(lambda: r'User \"nobody\" cannot list' in operator.log)


def test_headers_of_fifty_kilobytes_hold_up_no_write(cluster, tmp_path):
    admin = yaml.safe_load(cluster.kubeconfig.read_text())["users"][0]["user"]
    groups = ["system:masters", *(f"team-{number}" for number in range(1700))]
    server = {"server": cluster.url, "certificate-authority": str(cluster.ca_file)}
    path = write_kubeconfig(tmp_path / "config", server,
                            {**admin, "as": "somebody", "as-groups": groups})
    result = podmutator("validate", "--server", "-p", ROOT / "examples/lxcfs.yaml",
                        f"--kubeconfig={path}")
    assert (result.returncode, result.stdout) == (0, "1 policy is valid\n"), result.stderr


def test_a_plugin_is_told_of_the_cluster_and_run_again_on_a_401(cluster, start, token, tmp_path):
    user = write_plugin(
        tmp_path, f"""echo "$1|$COLOUR|$KUBERNETES_EXEC_INFO" >>runs
        if [ "$(wc -l <runs)" = 1 ]; then {answer(token="stale")}; else {answer(token=token)}; fi
        """, args=["$HOME *"], env=[{"name": "COLOUR", "value": "red"}], provideClusterInfo=True)
    operator = start(user, {"extensions": [{"name": f"{EXEC_GROUP}/exec", "extension": {"a": 1}}]})
    first, second = (tmp_path / "runs").read_text().splitlines()
    argument, colour, info = first.split("|")
    assert (argument, colour, second) == ("$HOME *", "red", first)
    assert json.loads(info) == {
        "apiVersion": f"{EXEC_GROUP}/v1", "kind": "ExecCredential",
        "spec": {"interactive": False, "cluster": {
            "server": cluster.url, "certificate-authority-data": encoded(cluster.ca_file),
            "config": {"a": 1}}}}
    assert token not in operator.log


def test_a_plugin_that_fails_at_first_then_gives_a_certificate_that_expires(
        cluster, start, tmp_path):
    client = Identity(cluster.clients, OPERATOR_USER)
    expired = answer("v1beta1", clientCertificateData=client.certificate.decode(),
                     clientKeyData=client.key.decode(), expirationTimestamp="2020-01-01T00:00:00Z")
    script = f"[ -e runs ] || {{ touch runs; echo SECRET >&2; exit 7; }}; echo >>runs; {expired}"
    operator = start(write_plugin(tmp_path, script, "v1beta1", interactiveMode=None))
    wait_for(lambda: len((tmp_path / "runs").read_text()) >= 2)
    assert "plugin exited with status 7" in operator.log and "SECRET" not in operator.log


def test_a_missing_plugin_is_logged_with_its_hint(start, tmp_path):
    operator = start(write_plugin(tmp_path, "", command="./absent", installHint="Install it."),
                     wait=False)
    wait_for(lambda: "cannot be started: No such file or directory: Install it." in operator.log)


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
def test_a_proxy(cluster, start, token, tmp_path, scheme):
    tls, ca_file = new_tls(tmp_path)
    (tmp_path / "bundle").write_text(ca_file.read_text() + cluster.ca_file.read_text())
    with Tunnel(cluster, tls if scheme == "https" else None) as tunnel:
        start({"token": token}, {"server": f"https://{SERVER_NAME}",
                                 "certificate-authority": "bundle",
                                 "proxy-url": f"{scheme}://{tunnel.address}"})
        assert SERVER_NAME.encode() in tunnel.openings[0]


def test_the_proxy_variable_with_a_password_and_a_server_name(cluster, start, token):
    with Tunnel(cluster) as tunnel:
        start({"token": token}, {"server": "https://api.invalid:6443",
                                 "tls-server-name": SERVER_NAME},
              environment={"HTTPS_PROXY": f"http://me:word@{tunnel.address}"})
        assert tunnel.openings[0].startswith(b"CONNECT api.invalid:6443 ")
        assert b"Basic " + base64.b64encode(b"me:word") in tunnel.openings[0]


@pytest.mark.parametrize("fault", ["name", "authority"])
def test_a_server_that_cannot_be_verified_gets_no_request(start, token, tmp_path, audit, fault):
    server, cause = {
        "name": ({"tls-server-name": "other.invalid"}, "subject name matches"),
        "authority": ({"certificate-authority": str(new_tls(tmp_path)[1])},
                      "SSL certificate problem")}[fault]
    operator = start({"token": token}, server, wait=False)
    wait_for(lambda: cause in operator.log)
    assert not operator.replica.ready and not audit.requests(verb="list")


def run_fails(*flags):
    result = podmutator("run", f"--webhook-listen=127.0.0.1:{free_port()}", "--metrics-listen=off",
                        *flags)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert "SECRET" not in line
    return line


@pytest.mark.parametrize("server, user, cause", [
    ({"server": None}, {}, 'cluster "test": server is missing'),
    ({"certificate-authority": "absent"}, {}, "absent: No such file or directory"),
    ({"certificate-authority": "config"}, {}, "the certificate authority is not a PEM certificate"),
    ({}, {"tokenFile": "config", "token": "SECRET"}, "config: the token has a line break"),
    ({}, {"client-certificate": "a.crt", "client-key": "b.key"}, "key does not belong to"),
    ({}, {"auth-provider": {"name": "oidc", "config": {"id-token": "SECRET"}}}, "use an exec"),
])
def test_a_bad_entry_gives_one_line_and_status_2(tmp_path, server, user, cause):
    for name in "ab":
        Identity().save(tmp_path / name)
    path = write_kubeconfig(tmp_path / "config", {"server": "https://127.0.0.1:1", **server}, user)
    line = run_fails(f"--kubeconfig={path}")
    assert line.startswith(f"podmutator: kubeconfig: {path}: ") and cause in line


@pytest.mark.parametrize("content, cause", [
    (None, "No such file or directory"),
    (b"", "there is no current-context"),
    (b"users:\n\t- SECRET", "config:2:"),
    (b"\x00\xff\x01", "config:1:"),
    (b"kind: Pod", "kind must be Config"),
    (b"current-context: gone", 'there is no context named "gone"'),
])
def test_a_bad_file_gives_one_line_and_status_2(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "config").write_bytes(content)
    line = run_fails(f"--kubeconfig={tmp_path}/config")
    assert line.startswith(f"podmutator: kubeconfig: {tmp_path}/config") and cause in line


def test_having_no_credentials_at_all_says_what_to_do():
    assert "give --kubeconfig" in run_fails()
