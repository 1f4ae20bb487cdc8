"""Runs in a sandbox's namespaces and starts every program that a test asks for there.

It hands the test a socket that listens on the sandbox's own loopback, for the scripted model.
It exits when the test hangs up, and the kernel then ends everything else in the namespace.
"""

import json
import os
import socket
import subprocess
import sys
import threading


def run(request, stdin, stdout, stderr, status):
    process = subprocess.Popen(
        request["argv"], cwd=request["cwd"], stdin=stdin, stdout=stdout, stderr=stderr
    )
    for descriptor in (stdin, stdout, stderr):
        os.close(descriptor)
    with open(status, "w") as file:
        file.write(str(process.wait()))


def main():
    channel = socket.socket(fileno=0)
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        socket.send_fds(channel, [b"ready"], [listener.fileno()])
    while True:
        request, descriptors, _, _ = socket.recv_fds(channel, 1 << 17, 4)
        if not request:
            return
        threading.Thread(target=run, args=(json.loads(request), *descriptors), daemon=True).start()


if __name__ == "__main__":
    main()
