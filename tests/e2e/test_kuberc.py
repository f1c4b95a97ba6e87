"""An exec plugin runs only if the user's kuberc allows it."""

import os

import pytest
import yaml

from support import podmutator

HEAD = "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n"
DENY_ALL = HEAD + "credentialPluginPolicy: DenyAll\n"
NOT_LISTED = "is not in credentialPluginAllowlist"


def allow(*entries):
    return HEAD + yaml.safe_dump({"credentialPluginPolicy": "Allowlist",
                                  "credentialPluginAllowlist": list(entries)})


@pytest.fixture
def refusal(tmp_path):
    """refusal(kuberc) is the error about it, or None if the plugin ran. HOME stands for its path.

    There are two plugins, bin/login and other/login. Only bin is on the PATH.
    """
    for folder in ("bin", "other", ".kube"):
        (tmp_path / folder).mkdir()
    for folder in ("bin", "other"):
        (tmp_path / folder / "login").write_text(f'#!/bin/sh\ntouch "{tmp_path}/ran"\nexit 1\n')
        (tmp_path / folder / "login").chmod(0o755)

    def run(kuberc, command="login", encoding="utf-8", user=None, **variables):
        (tmp_path / ".kube/kuberc").write_text(kuberc.replace("HOME", str(tmp_path)), encoding)
        (tmp_path / ".kube/config").write_text(yaml.safe_dump({
            "current-context": "a",
            "clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1"}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "users": [{"name": "a", "user": {**(user or {}), "exec": {
                "command": command.replace("HOME", str(tmp_path)),
                "apiVersion": "client.authentication.k8s.io/v1beta1"}}}]}))
        result = podmutator("status", "--kubeconfig=.kube/config", cwd=tmp_path, environment={
            "HOME": tmp_path, "PATH": f"{tmp_path}/bin:{os.defpath}", **variables})
        if (tmp_path / "ran").exists():
            return None
        assert result.returncode == 2
        [line] = result.stderr.splitlines()
        return line
    return run


@pytest.mark.parametrize("kuberc, command", [
    ("# nothing yet\n", "login"),
    (HEAD + "aliases: [{name: a, command: get}]\n", "login"),
    (HEAD + "fieldOfANewerKubectl: true\n", "login"),
    (HEAD.replace("beta", "alpha"), "login"),
    (HEAD + "credentialPluginPolicy: AllowAll\n---\n" + DENY_ALL, "login"),
    (allow({"command": "another"}, {"command": "login"}), "login"),
    (allow({"name": "login"}), "HOME/bin/login"),
    (allow({"command": "HOME/bin/login"}), "login"),
    (allow({"command": "HOME/other/login"}), "../other/./login"),
])
def test_the_plugin_is_allowed(refusal, kuberc, command):
    assert refusal(kuberc, command) is None


@pytest.mark.parametrize("kuberc, command, cause", [
    (DENY_ALL, "login", '"login" may not run, as credentialPluginPolicy is DenyAll'),
    (HEAD.replace("v1beta1", "v9") + "---\n---\n" + DENY_ALL, "login", "DenyAll"),
    (allow({"command": "login"}), "HOME/other/login", NOT_LISTED),
    (allow({"command": "HOME/other/login"}), "login", NOT_LISTED),
    (allow({"command": "log*"}), "login", NOT_LISTED),
    (allow({"command": "absent"}), "also-absent", NOT_LISTED),
    (allow(), "login", "Allowlist needs a list of commands"),
    (allow({"command": "login"}, {"comand": "a"}), "login", "needs a command"),
    (allow({"command": "login", "name": "a"}), "login", "only one of name and command"),
    (allow({"command": "/a/../login"}), "login", 'write "/a/../login" as "/login"'),
    (HEAD + "credentialPluginAllowlist: [{command: login}]\n", "login", "needs credentialPluginP"),
    (DENY_ALL.replace("DenyAll", "denyall"), "login", "must be AllowAll, DenyAll or Allowlist"),
    (DENY_ALL.replace("DenyAll", "no"), "login", "must be AllowAll, DenyAll or Allowlist"),
    (DENY_ALL.replace("Policy", "Polcy"), "login", 'unknown field "credentialPluginPolcy"'),
    (DENY_ALL.replace("cred", "Cred"), "login", 'unknown field "CredentialPluginPolicy"'),
    (DENY_ALL + "aliases: [\n", "login", "/.kube/kuberc:"),
    (DENY_ALL.replace("Preference", "Config"), "login", "has no Preference"),
])
def test_the_plugin_is_refused(refusal, tmp_path, kuberc, command, cause):
    line = refusal(kuberc, command)
    assert line.startswith(f"podmutator: kuberc: {tmp_path}/.kube/kuberc") and cause in line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(refusal, encoding):
    assert "DenyAll" in refusal(DENY_ALL.replace("\n", "\r\n"), encoding=encoding)


@pytest.mark.parametrize("variable, value", [("KUBERC", "off"), ("KUBECTL_KUBERC", "False"),
                                             ("KUBERC", os.devnull), ("HOME", "/nonexistent")])
def test_a_variable_sets_the_usual_file_aside(refusal, variable, value):
    assert refusal(DENY_ALL, **{variable: value}) is None


def test_a_file_that_is_named_must_exist(refusal):
    assert refusal("", KUBERC="absent") == "podmutator: kuberc: absent: No such file or directory"


def test_a_user_with_a_token_needs_no_kuberc(refusal):
    assert "kuberc" not in refusal("[", user={"token": "a"})
