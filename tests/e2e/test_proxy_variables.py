"""podmutator and the real kubectl choose the same proxy, or none, from the same variables."""

import subprocess
import sys

import pytest
import yaml

from support import find_program, podmutator, proxy_island
from support.operators import binary

DIRECT = None
PROXY, OTHER_PROXY, HTTP_PORT = 3128, 3129, 80
UNSHARE = ["unshare", "--map-root-user", "--net"]
NAME, IPV4, IPV6 = "api.shop.invalid:6443", "192.0.2.130:6443", "[2001:db8::5]:6443"


@pytest.fixture(scope="module")
def assert_both_use(tmp_path_factory):
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("this machine lets us make no network namespace")
    log, config = (tmp_path_factory.mktemp("island") / name for name in ("log", "config"))

    def proxies_called_by(variables, *command):
        log.write_text("")
        result = podmutator(f"--target={island.pid}", "--user", "--net", "--preserve-credentials",
                            *command, f"--kubeconfig={config}", program="nsenter",
                            environment=variables)
        assert "kubeconfig" not in result.stderr and "nsenter" not in result.stderr
        return set(map(int, log.read_text().split()))

    def check(proxy, cluster, variables):
        config.write_text(yaml.safe_dump({
            "current-context": "a", "clusters": [{"name": "a", "cluster": cluster}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "users": [{"name": "a", "user": {"token": "a"}}]}))
        expected = {proxy} - {DIRECT}
        assert proxies_called_by(variables, find_program("kubectl"), "get", "--raw=/") == expected
        assert proxies_called_by(variables, binary(), "status") == expected

    with subprocess.Popen([*UNSHARE, sys.executable, "-I", proxy_island.__file__, log,
                           *map(str, (PROXY, OTHER_PROXY, HTTP_PORT))],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as island:
        assert island.stdout.readline() == b"ready\n"
        yield check


def url(port):
    return f"http://127.0.0.1:{port}"


# Each list that leads to the proxy is of near misses.
@pytest.mark.parametrize("server, no_proxy, proxy", [
    (NAME, "a.invalid , SHOP.invalid ,", DIRECT),
    (NAME, ".shop.invalid", DIRECT),
    (NAME, "*.shop.invalid:6443", DIRECT),
    (NAME, "a.invalid,*", DIRECT),
    ("API.invalid", "api.invalid:443", DIRECT),
    (NAME, ".api.shop.invalid,*.api.shop.invalid,hop.invalid,*shop.invalid,api.*,shop.invalid.,"
           "api.shop.invalid:443,:6443,*:6443,.,a.invalid shop.invalid,0.0.0.0/0", PROXY),
    (IPV4, "192.0.2.128/25", DIRECT),
    (IPV4, "192.0.2.1/24", DIRECT),
    (IPV4, "192.0.2.130:6443", DIRECT),
    (IPV4, "::ffff:192.0.2.0/120", DIRECT),
    (IPV4, "192.0.2.0/25,192.0.2.13,192.0.2.130:443,.130,192.0.2.*,::/0,192.0.2.130/33,"
           "192.0.2.130/,192.0.2.130/-0,192.0.2.0/24:6443", PROXY),
    (IPV6, "2001:DB8::/33", DIRECT),
    (IPV6, "2001:db8:0::05", DIRECT),
    (IPV6, "[2001:db8::5]:6443", DIRECT),
    (IPV6, "2001:db8:8000::/33,[2001:db8::5]:443,[2001:db8::5],2001:db8::5:6443,0.0.0.0/0", PROXY),
    ("localhost:1", "", DIRECT),
    ("127.0.0.2:1", "", DIRECT),
    ("[0::1]:1", "", DIRECT),
])
def test_no_proxy(assert_both_use, server, no_proxy, proxy):
    assert_both_use(proxy, {"server": f"https://{server}"},
                    {"HTTPS_PROXY": url(PROXY), "NO_PROXY": no_proxy})


@pytest.mark.parametrize("no_proxy, proxy", [("192.0.2.0/24", DIRECT), ("name.invalid", PROXY)])
def test_no_proxy_is_about_the_address_and_not_the_tls_name(assert_both_use, no_proxy, proxy):
    assert_both_use(proxy, {"server": f"https://{IPV4}", "tls-server-name": "name.invalid"},
                    {"HTTPS_PROXY": url(PROXY), "NO_PROXY": no_proxy})


@pytest.mark.parametrize("scheme, variables, proxy", [
    ("https", {"HTTPS_PROXY": url(PROXY), "https_proxy": url(OTHER_PROXY),
               "NO_PROXY": "a.invalid", "no_proxy": "*"}, PROXY),
    ("https", {"HTTPS_PROXY": "", "https_proxy": f"127.0.0.1:{OTHER_PROXY}"}, OTHER_PROXY),
    ("https", {"HTTPS_PROXY": url(PROXY), "NO_PROXY": "", "no_proxy": "*"}, DIRECT),
    ("https", {"HTTPS_PROXY": "127.0.0.1"}, HTTP_PORT),
    ("https", {"HTTP_PROXY": url(PROXY)}, DIRECT),
    ("http", {"HTTP_PROXY": url(PROXY), "http_proxy": url(OTHER_PROXY)}, PROXY),
])
def test_which_variable_counts(assert_both_use, scheme, variables, proxy):
    assert_both_use(proxy, {"server": f"{scheme}://{NAME}"}, variables)


def test_a_proxy_in_the_kubeconfig_ignores_the_variables(assert_both_use):
    assert_both_use(OTHER_PROXY, {"server": "https://127.0.0.1:1", "proxy-url": url(OTHER_PROXY)},
                    {"HTTPS_PROXY": url(PROXY), "NO_PROXY": "*"})
