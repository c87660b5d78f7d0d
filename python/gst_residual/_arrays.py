"""From any library's array to frames that the extension can read."""

import sys
from typing import Any, Protocol

import numpy as np

from . import _native

# DLPack's numbers for kinds of memory, and for CUDA's default stream.
_HOST_MEMORY = (1, 3)
_CUDA_MEMORY = (2, 13)
_DEFAULT_STREAM = 1

_LUMA_WEIGHTS = (9798, 19235, 3735)


class Array(Protocol):
    """NumPy's, or that of any other library with DLPack."""

    def __dlpack_device__(self) -> Any: ...


def as_array(image: object) -> Any:
    """A NumPy view of an array on the host, or an array on a CUDA device as it is."""
    array: Any = image
    if not isinstance(array, np.ndarray):
        if not hasattr(array, "__dlpack_device__"):
            raise TypeError(
                "an image must be a NumPy array or support DLPack, "
                f"and this is a {type(array).__name__}"
            )
        memory, _ = array.__dlpack_device__()
        if memory not in _HOST_MEMORY + _CUDA_MEMORY:
            raise TypeError(f"an image must be on the host or CUDA, not {memory!r}")
    if type_name(array) not in ("uint8", "uint16"):
        raise TypeError(f"an image must be uint8 or uint16, not {type_name(array)}")
    if isinstance(array, np.ndarray):
        return np.asarray(array, array.dtype.newbyteorder("="))
    return np.from_dlpack(array) if memory in _HOST_MEMORY else array


def type_name(array: Any) -> str:
    """Such as "uint8", whichever library the array is of."""
    if not hasattr(array, "dtype"):
        return str(np.from_dlpack(array).dtype)
    return str(getattr(array.dtype, "name", array.dtype)).rpartition(".")[2]


def library_of(array: Any) -> Any:
    """The module that has the array's functions, such as torch."""
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    for base in reversed(type(array).__mro__):
        module = sys.modules.get(base.__module__.partition(".")[0])
        if hasattr(module, "from_dlpack"):
            return module
    raise TypeError(f"the library of {type(array).__name__} has no from_dlpack()")


def is_one_picture(array: Any) -> bool:
    """Whether it is HxW or HxWx3."""
    return bool(array.ndim == 2 or (array.ndim == 3 and array.shape[2] == 3))


def one_picture(image: object) -> Any:
    """As as_array(), but only for HxW or HxWx3."""
    array = as_array(image)
    if not is_one_picture(array):
        raise ValueError(
            f"an image must have the shape HxW or HxWx3, not {tuple(array.shape)}"
        )
    return array


def frames_of(stack: Any) -> _native.Frames:
    """Reads NxHxW or NxHxWx3 in place if it can, or else a copy on the same device."""
    if stack.ndim == 4 and type_name(stack) == "uint16":
        stack = _deep_luma(stack)
    frames = _view(stack) or _view(_packed(stack))
    if frames is None:
        raise ValueError(f"this {type(stack).__name__} cannot be made contiguous")
    return frames


def _view(stack: Any) -> _native.Frames | None:
    if isinstance(stack, np.ndarray):
        return _native.Frames.of(stack) if stack.flags.aligned else None
    return _native.Frames.of(stack.__dlpack__(stream=_DEFAULT_STREAM))


def _packed(stack: Any) -> Any:
    if hasattr(stack, "contiguous"):  # PyTorch has no copy().
        return stack.contiguous()
    return stack.copy(order="C")


def _deep_luma(stack: Any) -> Any:
    """No video format is RGB in 16 bits, so the array's own library finds the luma."""
    library = library_of(stack)
    wide = library.asarray(stack, dtype=library.int32)
    total = sum(wide[..., i] * weight for i, weight in enumerate(_LUMA_WEIGHTS))
    return library.asarray((total + (1 << 14)) >> 15, dtype=library.uint16)
