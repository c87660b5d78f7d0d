"""The file that the command writes. An older one stays until the new one is whole."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import BinaryIO


def check(path: str) -> None:
    """Raises OSError if the path is bad or write-protected, before any work is spent."""
    tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()
    if os.path.exists(path):
        os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """As if the file were written in place: a link is followed, and the mode is kept."""
    target = os.path.realpath(path)
    partial = f"{target}.{os.getpid()}.part"
    try:
        with open(partial, "wb") as file:
            if os.path.exists(target):
                shutil.copymode(target, partial)
            yield file
        os.replace(partial, target)
    finally:
        if os.path.exists(partial):
            os.remove(partial)
