"""Finds picture files, and reads their samples as they are stored."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

Picture: TypeAlias = NDArray[np.uint8]

_SUFFIXES = (
    *(".avif", ".bmp", ".gif", ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"),
    *(".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"),
)
_SMALLEST = 8
_LARGEST = 16384

# Pillow does not tell these formats' depth. Each has a pattern for the byte that holds it,
# and the bits of that byte that are set above 8: SIZ's Ssiz, and av1C's high_bitdepth.
_DEPTH_BYTES = {
    "JPEG2000": (rb"\xff\x4f\xff\x51.{38}(.)", 0x78),
    "AVIF": (rb"av1C\x81.(.)", 0x40),
}

_BITS_PER_SAMPLE = 258
_ORIENTATION = 274
# For each orientation, what turns the picture as it is shown back into the stored one.
_TURN_BACK = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def find(paths: Iterable[str], skip: Callable[[str, str], None]) -> Iterator[str]:
    """Each file that is named, and the pictures under each directory, sorted by name."""
    for path in paths:
        if not os.path.isdir(path):
            yield path
            continue
        found = []
        for parent, directories, names in os.walk(
            path, onerror=lambda error: skip(error.filename, why(error))
        ):
            directories[:] = [name for name in directories if not name.startswith(".")]
            found += [
                os.path.join(parent, name)
                for name in names
                if name.lower().endswith(_SUFFIXES) and not name.startswith(".")
            ]
        if not found:
            skip(path, "it holds no pictures")
        yield from sorted(found)


def read(path: str) -> Picture:
    """HxW for a grey picture and HxWx3 for any other. Raises if the SRM cannot take it."""
    # Given a path, Pillow maps a raw TIFF into memory, and scrambles one that is turned.
    with open(path, "rb") as file, Image.open(file) as image:
        if not _SMALLEST <= min(image.size) <= max(image.size) <= _LARGEST:
            raise ValueError(
                f"it is {image.width}x{image.height}, and each side must be "
                f"from {_SMALLEST} to {_LARGEST}"
            )
        if _is_deep(image, file):
            raise ValueError("its samples have more than 8 bits")
        image.info.pop("transparency", None)
        # Only for a TIFF does Pillow apply the orientation.
        turn = image.getexif().get(_ORIENTATION, 1) if image.format == "TIFF" else 1
        pixels = image.convert("L" if image.mode in ("1", "L", "LA") else "RGB")
        if turn in _TURN_BACK:
            pixels = pixels.transpose(_TURN_BACK[turn])
        return np.asarray(pixels)


def _is_deep(image: Image.Image, file: BinaryIO) -> bool:
    """Pillow would quietly drop the low bits of colour, so this asks how it is stored."""
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(_BITS_PER_SAMPLE, 1)) > 8)
    if image.format in _DEPTH_BYTES:
        pattern, deep_bits = _DEPTH_BYTES[image.format]
        file.seek(0)
        found = re.search(pattern, file.read(), re.DOTALL)
        return bool(found and ord(found[1]) & deep_bits)
    for decoder, _, _, arguments in getattr(image, "tile", ()):
        layout = arguments if isinstance(arguments, tuple) else (arguments,)
        if str(layout[0]).endswith((";16B", ";16L", ";16N")):
            return True
        if decoder.startswith("ppm") and image.mode != "1" and layout[-1] > 255:
            return True
    return str(image.mode).startswith(("I", "F"))


def why(error: BaseException) -> str:
    """The cause, without the file's name."""
    if isinstance(error, UnidentifiedImageError):
        return "it is not a picture, or not of a kind that Pillow reads"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
