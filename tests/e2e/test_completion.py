"""Completion, as the real kubectl asks for it, and as real shells show it when Tab is pressed."""

import os
import pty
import select
import shutil
import subprocess

import pytest

from support import ROOT, find_program, podmutator, wait_for
from support.operators import binary

SCRIPTS = ROOT / "src/cli/completion"
FILES = {"bash": "podmutator", "zsh": "_podmutator", "fish": "podmutator.fish",
         "kubectl": "kubectl_complete-podmutator"}
PATHS, NO_PATHS = ":0", ":4"


@pytest.fixture
def environment(tmp_path):
    """The commands are on its PATH as `make install` leaves them."""
    (tmp_path / "bin").mkdir()
    for name, target in {"podmutator": binary(), "kubectl-podmutator": binary(),
                         "kubectl": find_program("kubectl"),
                         FILES["kubectl"]: SCRIPTS / FILES["kubectl"]}.items():
        (tmp_path / "bin" / name).symlink_to(target)
    return {"PATH": f"{tmp_path}/bin:{os.defpath}", "HOME": str(tmp_path), "TERM": "dumb"}


@pytest.mark.parametrize("line, offers, directive", [
    ("r", "run render", NO_PATHS),
    ("--v", "--version", NO_PATHS),
    ("help st", "status", NO_PATHS),
    ("nothing ", "", NO_PATHS),
    ("status tier -o ", "text json", NO_PATHS),
    ("render -o ", "yaml json diff patch explain", NO_PATHS),
    ("run --log-format=j", "json", NO_PATHS),
    ("validate --server --k", "--kubeconfig --kubernetes-version", NO_PATHS),
    ("validate --server=", "true false", NO_PATHS),
    ("plan -n ", "", NO_PATHS),
    ("plan -n -p --kubec", "--kubeconfig", NO_PATHS),
    ("plan --nothing=", "", NO_PATHS),
    ("plan -p ", "", PATHS),
    ("plan --kubeconfig=a", "", PATHS),
    ("test ", "", PATHS),
    ("test a -R b", "", PATHS),
    ("test a --r", "--recursive", NO_PATHS),
    ("test -- --r", "", PATHS),
    ("completion ", "bash zsh fish kubectl", NO_PATHS),
    ("completion bash ", "--help", NO_PATHS),
])
def test_what_kubectl_is_offered(environment, line, offers, directive):
    output = subprocess.check_output(["kubectl", "__complete", "podmutator", *line.split(" ")],
                                     env=environment, text=True)
    *found, last = (each.split("\t")[0] for each in output.splitlines())
    assert (sorted(found), last) == (sorted(offers.split()), directive)


@pytest.mark.parametrize("shell", FILES)
def test_the_program_prints_each_script(shell):
    assert podmutator("completion", shell).stdout == (SCRIPTS / FILES[shell]).read_text()


def test_another_shell_is_refused():
    result = podmutator("completion", "tcsh")
    assert (result.returncode, result.stdout) == (2, "")
    assert "'tcsh' is not one of: bash, zsh, fish, kubectl" in result.stderr


# The folder that the shell is in holds only "my policies/tier.yaml".
TYPED = {
    "ren\t": "render",
    "render --out\tdi\t": "render|--output|diff",
    "render --output=di\t": "render|--output=diff",
    "eval 'a + b' --kubernetes-v\t": "eval|a + b|--kubernetes-version",
    "plan -p m\t\t": "plan|-p|my policies/tier.yaml",
    "plan --policies=m\tt\t": "plan|--policies=my policies/tier.yaml",
    "test a m\tt\t--rec\t": "test|a|my policies/tier.yaml|--recursive",
    "plan -n m\t": "plan|-n|m",
}
START_OF_LINE = "\x01"
SHELLS = {"bash": ["bash", "--norc", "-i"], "zsh": ["zsh", "--no-rcs", "-i"],
          "fish": ["fish", "--no-config", "-i"]}
COMPINIT = "bindkey -e; autoload compinit; compinit -D -u"


def complete_in(shell, set_up, command, environment, home):
    """Returns each line of TYPED as the shell has completed it, with | between its words."""
    if not shutil.which(shell, path=environment["PATH"]):
        pytest.skip(f"{shell} is not installed")
    (home / "work/my policies").mkdir(parents=True)
    (home / "work/my policies/tier.yaml").touch()
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", *SHELLS[shell]], stdin=terminal,
                               stdout=terminal, stderr=terminal, env=environment, cwd=home / "work")

    def enter(keys, result):
        def is_written():
            while select.select([keyboard], [], [], 0)[0]:
                print(os.read(keyboard, 4096).decode(errors="replace"), end="")
            return result.exists() and result.read_text()
        os.write(keyboard, f"{keys}\n".encode())
        return wait_for(is_written)

    try:
        enter(f"{set_up}; echo done >~/ready", home / "ready")
        return [enter(f"{command} {keys}{START_OF_LINE}printf '%s|' >~/{number} ",
                      home / str(number)) for number, keys in enumerate(TYPED)]
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.parametrize("shell, command, set_up", [
    ("bash", "podmutator", 'eval "$(podmutator completion bash)"'),
    ("bash", "~/bin/podmutator", f". '{SCRIPTS}/podmutator'"),
    ("zsh", "podmutator", COMPINIT + '; eval "$(podmutator completion zsh)"'),
    ("zsh", "~/bin/podmutator", f"fpath+='{SCRIPTS}'; {COMPINIT}"),
    ("fish", "podmutator", "podmutator completion fish | source"),
    ("bash", "kubectl podmutator",
     '. /usr/share/bash-completion/bash_completion; eval "$(kubectl completion bash)"'),
], ids=["bash", "bash-file", "zsh", "zsh-fpath", "fish", "kubectl-in-bash"])
def test_tab_in_a_shell(environment, tmp_path, shell, command, set_up):
    start = command.replace("~", str(tmp_path)).replace(" ", "|")
    assert complete_in(shell, set_up, command, environment, tmp_path) == [
        f"{start}|{line}|" for line in TYPED.values()]
