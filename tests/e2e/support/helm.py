"""Helm, and the chart."""

import json
import subprocess

import yaml

from .process import ROOT
from .tools import optional_program

CHART = ROOT / "config/helm"
HELM_PROGRAMS = ("helm3", "helm4")


def switches(*components):
    """The values that stand for these kustomize components."""
    def camel_case(name):
        return name[0] + name.title().replace("-", "")[1:]
    return {camel_case(name): {"enabled": True} for name in components}


class Helm:
    """One of HELM_PROGRAMS. Its `home` holds its settings; only `cluster` can be reached."""

    def __init__(self, program, home, cluster=None):
        self._program = optional_program(program)
        self._environment = {"HOME": home,
                             "KUBECONFIG": cluster.kubeconfig if cluster else home / "no-cluster"}

    def __call__(self, *arguments, check=True, **values):
        """Returns the CompletedProcess. Keywords are the chart's values."""
        result = subprocess.run(
            [self._program, *map(str, arguments), *(["--values=-"] if values else [])],
            input=json.dumps(values), env=self._environment, capture_output=True, text=True,
            timeout=300)
        assert not check or result.returncode == 0, f"helm {arguments}: {result.stderr}"
        return result

    def render(self, *arguments, chart=CHART, **values):
        """Returns the objects. A warning fails the test."""
        result = self("template", "any", chart, *arguments, **values)
        assert not result.stderr
        return [each for each in yaml.load_all(result.stdout, yaml.CSafeLoader) if each]
