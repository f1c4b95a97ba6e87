"""Dry runs, on connections that stay open. `requests` would cost more than the server does."""

import http.client
import json
import re
import ssl
import threading
from dataclasses import dataclass

from ..api import REQUEST_TIMEOUT
from ..control_plane import ControlPlane
from . import pools
from .trees import Json

QUERY = "dryRun=All&fieldValidation=Ignore"
TOKEN_VOLUME = re.compile(rb"kube-api-access-\w{5}")


@dataclass(frozen=True)
class Reply:
    code: int
    body: Json
    warnings: list[str]

    @property
    def admitted(self) -> bool:
        return self.code == http.client.CREATED

    @property
    def causes(self) -> list[Json]:
        return self.body.get("details", {}).get("causes", [])


class Server:
    """Threads may share it."""

    def __init__(self, cluster: ControlPlane):
        self._cluster = cluster
        self._tls = ssl.create_default_context(cafile=cluster.ca_file)
        self._headers = {"Authorization": cluster.api.session.headers["Authorization"],
                         "Content-Type": "application/json"}
        self._connections: dict[int, http.client.HTTPSConnection] = {}

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _create(self, namespace: str, resource: str, body: Json) -> Reply:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = http.client.HTTPSConnection(
                self._cluster.address, self._cluster.port, timeout=REQUEST_TIMEOUT,
                context=self._tls)
        connection = self._connections[thread]
        connection.request("POST", f"/api/v1/namespaces/{namespace}/{resource}?{QUERY}",
                           json.dumps(body).encode(), self._headers)
        response = connection.getresponse()
        # The token's volume has a random name, which would make equal pods differ.
        content = TOKEN_VOLUME.sub(pools.TOKEN_VOLUME.encode(), response.read())
        warnings = [each.removeprefix('299 - "').removesuffix('"').replace('\\"', '"')
                    for each in response.headers.get_all("Warning", [])]
        return Reply(response.status, json.loads(content), warnings)

    def pod(self, pod: Json, namespace: str) -> Reply:
        metadata = {**pod["metadata"], "name": "pod", "namespace": namespace}
        return self._create(namespace, "pods", {"apiVersion": "v1", "kind": "Pod",
                                                "metadata": metadata, "spec": pod["spec"]})

    def template(self, template: Json) -> Reply:
        return self._create("default", "podtemplates", {
            "apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "template"},
            "template": template})
