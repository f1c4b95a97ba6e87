"""Somebody else's mutating webhook for pods."""

import base64
import contextlib
import http.server
import json

from .loopback import LoopbackServer, new_tls


@contextlib.contextmanager
def other_webhook(cluster, name, operation, patch_for):
    """Registers one that answers with `patch_for(pod)`, a JSON Patch. Webhooks run in the order of
    their names. It fails open, so wait until a dry run shows its patch."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = review.pop("request")
            patch = json.dumps(patch_for(request["object"])).encode()
            review["response"] = {"uid": request["uid"], "allowed": True, "patchType": "JSONPatch",
                                  "patch": base64.b64encode(patch).decode()}
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(review).encode())

    tls, ca_file = new_tls(cluster.directory)
    with LoopbackServer(Handler, tls) as server:
        cluster.api.create({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
            "metadata": {"name": name},
            "webhooks": [{
                "name": f"{name}.example.com", "sideEffects": "None", "failurePolicy": "Ignore",
                "admissionReviewVersions": ["v1"],
                "clientConfig": {"url": f"https://{server.address}",
                                 "caBundle": base64.b64encode(ca_file.read_bytes()).decode()},
                "rules": [{"operations": [operation], "apiGroups": [""], "apiVersions": ["v1"],
                           "resources": ["pods"]}]}]})
        yield
