"""Clients of the webhook: reviews sent by hand, bare connections, and steady traffic."""

import collections
import contextlib
import http.client
import json
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from .api import REQUEST_TIMEOUT
from .builders import pod, policy
from .reviews import review_of
from .waiting import wait_for

LABELLER = policy("tier", labels=[{"key": "tier", "value": "web"}])
PAUSE_AFTER_REFUSAL = 1


def review(namespace, **request):
    """An AdmissionReview of a new pod, as bytes. Keywords replace members of its request."""
    return json.dumps(review_of(pod("web", namespace), **request)).encode()


def request_head(length, *headers, target="/mutate"):
    """The line and the headers of a POST."""
    return "\r\n".join([f"POST {target} HTTP/1.1", "Host: podmutator", f"Content-Length: {length}",
                        "Content-Type: application/json", *headers, "", ""]).encode()


def tcp_connection(port):
    return socket.create_connection(("127.0.0.1", port), REQUEST_TIMEOUT)


class Connection:
    """One TLS connection that is never dialled again. `identity` is a certificate and key file."""

    def __init__(self, port, ca_file, identity=None, dial=tcp_connection):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(ca_file)
        if identity:
            context.load_cert_chain(*identity)
        self.socket = context.wrap_socket(dial(port), server_hostname="127.0.0.1")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    @property
    def serial(self):
        """Of the server's certificate."""
        return int(self.socket.getpeercert()["serialNumber"], 16)

    def reply(self):
        """Reads one reply, with its `status`, `headers` and `body`."""
        response = http.client.HTTPResponse(self.socket)
        response.begin()
        response.body = response.read()
        return response

    def post(self, body):
        self.socket.sendall(request_head(len(body)) + body)
        return self.reply()


def connect(operator, replica=None, identity=None):
    """A Connection to the given or the only replica, which must be trusted as registered."""
    return Connection((replica or operator.replica).webhook_port, operator.ca_file(), identity)


def was_patched(reply):
    return reply.status == 200 and "patch" in json.loads(reply.body)["response"]


class Traffic:
    """Calls `action` over and over in the background. Any exception of its fails the test."""

    PAUSE = 0.02

    def __init__(self, action):
        self.calls = 0
        self._action = action
        self._failures = []
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def _run(self):
        while not self._ended.wait(self.PAUSE):
            try:
                self._action()
            except Exception as failure:
                self._failures.append(failure)
            self.calls += 1

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        so_far = self.calls
        try:
            wait_for(lambda: self.calls > so_far + 1, "the traffic to go on")
        finally:
            self._ended.set()
            self._thread.join()
        assert not self._failures, f"{len(self._failures)} of {self.calls}: {self._failures[:3]}"


class Flood:
    """Calls `action` over and over from many threads at once. `results` counts what it returns."""

    def __init__(self, action, threads=64):
        self.results = collections.Counter()
        self._action = action
        self._ended = threading.Event()
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(threads)
        self._runs = [self._pool.submit(self._run) for _ in range(threads)]

    def _run(self):
        while not self._ended.is_set():
            result = self._action()
            with self._lock:
                self.results[result] += 1

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._pool.shutdown()
        for run in self._runs:
            run.result()


def insist(port, ca_file, body):
    """Posts a review on a new connection. Returns the status, or None if it was cut off.

    After a refusal it pauses, as an API server would have to read the next request.
    """
    status = None
    with contextlib.suppress(OSError, http.client.HTTPException), Connection(port, ca_file) as line:
        status = line.post(body).status
    if status != http.HTTPStatus.OK:
        time.sleep(PAUSE_AFTER_REFUSAL)
    return status
