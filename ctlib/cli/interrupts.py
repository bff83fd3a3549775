"""Make Ctrl-C prompt, even inside compiled code, where Python cannot raise KeyboardInterrupt."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STATUS = 130
GRACE = 3  # Seconds for a command to stop its workers and remove its drafts.


@contextmanager
def watching() -> Iterator[None]:
    """On Ctrl-C, print one line and exit. Writes are atomic, so a forced exit damages nothing."""
    reading, writing = socket.socketpair()
    writing.setblocking(False)
    pressed = threading.Event()

    def watch() -> None:
        if signal.SIGINT in map(ord, iter(lambda: reading.recv(1), b"")):
            pressed.set()
            # What libraries print as they unwind, or at a second Ctrl-C, is only noise.
            os.write(2, b"\r\x1b[K" * os.isatty(2) + b"ctlib: interrupted\n")
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            force = threading.Timer(GRACE, os._exit, [STATUS])
            force.daemon = True
            force.start()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    before = signal.set_wakeup_fd(writing.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        writing.shutdown(socket.SHUT_WR)
        watcher.join()
        writing.close()
        reading.close()
        if pressed.is_set():  # A library may have made another error of it, or swallowed it.
            sys.exit(STATUS)
