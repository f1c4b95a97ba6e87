"""Follows a page of commands and their output, as a reader would."""

import re
import subprocess

from .waiting import PATIENCE, wait_for

# These change nothing, and are repeated until the cluster has come to what the page shows.
LOOKS = ("kubectl get", "kubectl run", "podmutator")
COMMAND_TIMEOUT = 300


def steady(output):
    """Without ages and made-up parts of names, and so without the columns' widths."""
    output = re.sub(r"(?<= )(\d+[ms])+\b", "AGE", output)
    output = re.sub(r"\b(api|web)-[a-z0-9]{6,10}(-[a-z0-9]{5})?\b", r"\1-POD", output)
    return [line.split() for line in output.strip().splitlines()]


class Reader:
    """Works in `folder`, with the files that the page says to save, and with these links."""

    def __init__(self, page, cluster, folder, patience=PATIENCE, **links):
        self.cluster, self.folder, self.patience = cluster, folder, patience
        text = page.read_text()
        self.sections = [each.partition("\n")[::2] for each in text.split("\n## ")[1:]]
        for name, content in re.findall(r" as `([\w.-]+)`:\n\n```yaml\n(.*?)```", text, re.S):
            (folder / name).write_text(content)
        for name, path in links.items():
            (folder / name).symlink_to(path)

    def run(self, command):
        return subprocess.run(
            ["bash", "-c", command], cwd=self.folder, text=True, timeout=COMMAND_TIMEOUT,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={"PATH": f"{self.folder}:/usr/bin:/bin", "HOME": self.cluster.directory,
                 "KUBECONFIG": self.cluster.kubeconfig}).stdout

    def check(self, command, shown):
        output = self.run(command)
        if steady(output) != steady(shown):
            raise AssertionError(f"$ {command}\n{output}")
        return True

    def follow(self, title):
        """Runs the commands of the next section, which must have this title."""
        heading, text = self.sections.pop(0)
        assert heading == title
        session = "".join(re.findall(r"```console\n(.*?)```", text, re.S))
        commands = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M)
        assert commands
        for command, shown in commands:
            if command.startswith(LOOKS):
                wait_for(lambda: self.check(command, shown), f"the output under '{title}'",
                         self.patience)
            else:
                self.check(command, shown)
