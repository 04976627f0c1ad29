"""Loaded by each Python process of the stack: note every host it turns to, and allow only ours."""

import os
import sys

HERE = {"127.0.0.1", "::1", "localhost"}


def note(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    with open(os.environ["WIRETAP"], "a") as log:  # noqa: PTH123
        log.write(f"{host}\n")
    if host not in HERE:
        raise OSError(f"{host} is not part of the stack")


sys.addaudithook(note)
