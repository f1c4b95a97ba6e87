"""A thin Kubernetes client. Resources are named by kind: api.get("Pod", "web", "shop")."""

import json
import re

import requests

PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}
ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
REQUEST_TIMEOUT = 60
# On a busy machine, one request for a thousand could meet that time-out.
DELETIONS_AT_ONCE = 100
CONNECTIONS = 64


class ApiError(Exception):
    """A refusal: `code` is the HTTP status and `message` the server's explanation."""

    def __init__(self, response):
        self.code = response.status_code
        try:
            self.message = response.json()["message"]
        except (ValueError, KeyError):
            self.message = response.text
        super().__init__(f"{response.request.method} {response.request.path_url}: "
                         f"{self.code}: {self.message}")


class Object(dict):
    """An object's JSON, with shortcuts. `warnings` holds the reply's Warning headers."""

    warnings = ()
    name = property(lambda self: self["metadata"]["name"])
    namespace = property(lambda self: self["metadata"].get("namespace"))
    labels = property(lambda self: self["metadata"].get("labels", {}))
    annotations = property(lambda self: self["metadata"].get("annotations", {}))
    spec = property(lambda self: self["spec"])
    status = property(lambda self: self.get("status", {}))


def direct_session(ca_file):
    """Returns a requests session that trusts `ca_file` and ignores proxy variables."""
    session = requests.Session()
    session.trust_env = False
    session.verify = str(ca_file) if ca_file else True
    return session


def _warnings(response):
    quoted = re.findall(r'299 - "((?:[^"\\]|\\.)*)"', response.headers.get("Warning", ""))
    return [re.sub(r"\\(.)", r"\1", text).encode("latin-1").decode() for text in quoted]


def _identity(body):
    return body["kind"], body["metadata"].get("name"), body["metadata"].get("namespace")


class Api:
    """One user's connection to an API server; threads may share it.

    Calls raise ApiError when refused. Writes take `dry_run=True`. Any other keyword becomes a
    query parameter, such as `labelSelector="app=web"` or `fieldValidation="Strict"`.
    """

    def __init__(self, url, ca_file, token):
        self.url = url
        self.session = direct_session(ca_file)
        self.session.mount("https://", requests.adapters.HTTPAdapter(pool_maxsize=CONNECTIONS))
        self.session.headers["Authorization"] = f"Bearer {token}"
        self._resources = {}

    def with_token(self, token):
        """Another user's connection to the same server. It needn't discover the kinds again."""
        other = Api(self.url, self.session.verify, token)
        other._resources = self._resources
        return other

    def send(self, method, path, body=None, content_type="application/json", dry_run=False,
             stream=False, accept="*/*", **query):
        """Makes any request, and returns the `requests` response."""
        if dry_run:
            query["dryRun"] = "All"
        response = self.session.request(
            method, self.url + path, params=query, stream=stream, timeout=REQUEST_TIMEOUT,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Content-Type": content_type, "Accept": accept})
        if not response.ok:
            raise ApiError(response)
        return response

    def request(self, method, path, body=None, **options):
        """Makes any request, and returns the reply as an Object."""
        response = self.send(method, path, body, **options)
        result = Object(response.json())
        result.warnings = _warnings(response)
        return result

    def _discover(self):
        groups = self.request("GET", "/apis")["groups"]
        for version in ["v1", *(group["preferredVersion"]["groupVersion"] for group in groups)]:
            prefix = "/api/v1" if version == "v1" else f"/apis/{version}"
            for resource in self.request("GET", prefix)["resources"]:
                if "/" not in resource["name"]:
                    self._resources.setdefault(resource["kind"], (prefix, resource["name"]))

    def path(self, kind, name=None, namespace=None, subresource=None):
        if kind not in self._resources:
            self._discover()
        prefix, plural = self._resources[kind]
        scope = namespace and f"namespaces/{namespace}"
        return "/".join(part for part in (prefix, scope, plural, name, subresource) if part)

    def create(self, body, **options):
        kind, _, namespace = _identity(body)
        return self.request("POST", self.path(kind, None, namespace), body, **options)

    def replace(self, body, subresource=None, **options):
        return self.request("PUT", self.path(*_identity(body), subresource), body, **options)

    def apply(self, body, manager="tests", force=True, **options):
        """Server-side apply."""
        return self.patch(*_identity(body), body=body, style="apply", fieldManager=manager,
                          force=str(force).lower(), **options)

    def patch(self, kind, name, namespace=None, *, body, style="merge", subresource=None,
              **options):
        """`style` is merge, json, strategic or apply."""
        return self.request("PATCH", self.path(kind, name, namespace, subresource), body,
                            content_type=PATCH_TYPES[style], **options)

    def label(self, kind, name, namespace=None, *, labels):
        """Sets labels; a value of None removes one."""
        return self.patch(kind, name, namespace, body={"metadata": {"labels": labels}})

    def bind(self, pod, node_name, metadata=None, **options):
        """Binds a pod as a scheduler does. `metadata` is added to the Binding's."""
        binding = {"apiVersion": "v1", "kind": "Binding",
                   "metadata": {"name": pod.name, "uid": pod["metadata"]["uid"],
                                **(metadata or {})},
                   "target": {"kind": "Node", "name": node_name}}
        return self.request("POST", self.path(*_identity(pod), "binding"), binding, **options)

    def get(self, kind, name, namespace=None):
        return self.request("GET", self.path(kind, name, namespace))

    def find(self, kind, name, namespace=None):
        """Like `get`, but None for an object that doesn't exist."""
        return self._unless_missing("GET", self.path(kind, name, namespace))

    def refresh(self, body):
        """Returns the current state of an object."""
        return self.get(*_identity(body))

    def list(self, kind, namespace=None, **query):
        """Without a namespace, lists all of them."""
        reply = self.request("GET", self.path(kind, None, namespace), **query)
        return [Object(item, kind=kind, apiVersion=reply["apiVersion"]) for item in reply["items"]]

    def list_metadata(self, kind):
        """Like `list`, but with only the objects' metadata, which is cheaper if they're big."""
        reply = self.request("GET", self.path(kind), accept=ONLY_METADATA)
        return [Object(item) for item in reply["items"] or []]

    def watch(self, kind, namespace=None, resourceVersion="0", **query):
        """Yields (event type, Object), beginning with what exists, or after `resourceVersion`.

        With no version at all, Kubernetes 1.34 waits for its cache to reach etcd's revision. On an
        old etcd that takes a change to an object of this kind, so on a quiet server it times out.
        """
        with self.send("GET", self.path(kind, None, namespace), stream=True, watch="true",
                       resourceVersion=resourceVersion, **query) as response:
            for line in response.iter_lines(chunk_size=None):
                if line:
                    event = json.loads(line)
                    yield event["type"], Object(event["object"])

    def delete(self, kind, name=None, namespace=None, **options):
        """Deletes an object if it exists, or with no name a whole collection. Pods go at once."""
        options = {"gracePeriodSeconds": 0, "propagationPolicy": "Background", **options}
        path = self.path(kind, name, namespace)
        if name:
            return self._unless_missing("DELETE", path, **options)
        while True:
            page = self._unless_missing("DELETE", path, limit=DELETIONS_AT_ONCE, **options)
            options["continue"] = page and page["metadata"].get("continue")
            if not options["continue"]:
                return page

    def _unless_missing(self, method, path, **options):
        try:
            return self.request(method, path, **options)
        except ApiError as error:
            if error.code != requests.codes.not_found:
                raise
            return None
