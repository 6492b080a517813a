"""Keeps a client on loopback. Some look for a cloud's services as they start, and no test may."""

import sys
from typing import Any

LOOPBACK = {"", "localhost", "127.0.0.1", "::1"}


def refuse_other_hosts(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        if arguments[1][0] not in LOOPBACK:
            raise OSError(f"the tests do not connect to {arguments[1][0]}")


sys.addaudithook(refuse_other_hosts)
