"""Proxies in a network namespace that has only loopback, so that no other address can be reached.

Run under unshare(1) with a file's name and ports, it notes in the file each port that is called.
"""

import fcntl
import select
import socket
import struct
import sys

SET_INTERFACE_FLAGS = 0x8914
INTERFACE_UP = 1


def serve(log, ports):
    fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))
    listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
    print("ready", flush=True)
    while sys.stdin not in (waiting := select.select([sys.stdin, *listeners], [], [])[0]):
        with waiting[0].accept()[0] as caller:
            with open(log, "a") as file:
                print(caller.getsockname()[1], file=file)
            caller.recv(4096)
            caller.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


if __name__ == "__main__":
    serve(sys.argv[1], map(int, sys.argv[2:]))
