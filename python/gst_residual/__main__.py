"""python -m gst_residual srm FILE|DIRECTORY... -o features.npz"""

import argparse
import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from . import Backend, Model, _output, _pictures, srm
from ._pictures import Picture

_PROGRAM = "python -m gst_residual"
_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(_PROGRAM)
    command = parser.add_subparsers(required=True, dest="command").add_parser(
        "srm",
        help="store the SRM features of pictures",
        description="Stores the Spatial Rich Model's features of pictures in one .npz "
        "file: a row of `features` for each name in `files`.",
        epilog="Exit status: 0 done, 1 a file was skipped or nothing could be stored, "
        "2 a wrong call, 130 Ctrl-C.",
    )
    command.add_argument(
        "paths",
        nargs="+",
        metavar="FILE|DIRECTORY",
        help="a picture, or a directory to search at any depth",
    )
    command.add_argument("-o", "--output", required=True, metavar="FILE.npz")
    command.add_argument("--model", choices=("srm", "srmq1"), default="srm")
    command.add_argument("--backend", choices=("auto", "cpu", "cuda"), default="auto")
    return parser


def _read_ahead(files: Sequence[str]) -> Iterator[list[tuple[str, Future[Picture]]]]:
    """Batches of pictures. Each is decoded on all cores while the one before is in use."""
    cores = len(os.sched_getaffinity(0))
    size = max(2 * cores, 16)
    with ThreadPoolExecutor(cores) as pool:
        batch: list[tuple[str, Future[Picture]]] = []
        for start in range(0, len(files) + size, size):
            names = files[start : start + size]
            following = [(name, pool.submit(_pictures.read, name)) for name in names]
            yield batch
            batch = following


def _extract(
    files: Sequence[str],
    model: Model,
    backend: Backend,
    skip: Callable[[str, str], None],
) -> tuple[NDArray[np.float32], list[str]]:
    features = np.empty((len(files), srm([], model).shape[1]), np.float32)
    done: list[str] = []
    with tqdm(total=len(files), unit=" pictures", disable=None) as progress:
        for batch in _read_ahead(files):
            pictures = {}
            for name, reading in batch:
                # Decoders raise all kinds of error for a damaged file.
                if error := reading.exception():
                    skip(name, _pictures.why(error))
                else:
                    pictures[name] = reading.result()
            rows = slice(len(done), len(done) + len(pictures))
            features[rows] = srm(list(pictures.values()), model, backend)
            done += pictures
            progress.update(len(batch))
    return features[: len(done)], done


@contextlib.contextmanager
def _stopping_at_once() -> Iterator[None]:
    """For work that leaves nothing to tidy. Ctrl-C would wait for the pictures in hand."""
    before = signal.getsignal(signal.SIGINT)
    if before is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _store(paths: Sequence[str], output: str, model: Model, backend: Backend) -> int:
    skipped = []

    def skip(name: str, cause: str) -> None:
        skipped.append(name)
        tqdm.write(f"Skipped {name!r}: {cause}", sys.stderr)

    _output.check(output)
    with _stopping_at_once():
        files = list(dict.fromkeys(_pictures.find(paths, skip)))
        features, done = _extract(files, model, backend, skip)
    if not done:
        raise RuntimeError("no picture could be read, so nothing was stored")
    with _output.replacing(output) as file:
        np.savez(file, features=features, files=np.array(done))
    print(f"{output}: {len(done)} stored, {len(skipped)} skipped", file=sys.stderr)
    return 1 if skipped else 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = _parser()
    given = parser.parse_args(arguments)
    # Such a slip as `-o *.png` must not replace a picture.
    if not given.output.endswith(".npz") or os.path.isdir(given.output):
        parser.error(
            f"the output must be a file that ends in .npz, not {given.output!r}"
        )
    Image.MAX_IMAGE_PIXELS = None  # _pictures.read() has its own limit.
    try:
        return _store(given.paths, given.output, given.model, given.backend)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        cause = f"cannot write {given.output!r}: {_pictures.why(error)}"
    except (RuntimeError, MemoryError) as error:
        cause = _pictures.why(error)
    print(f"{_PROGRAM}: {cause}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
