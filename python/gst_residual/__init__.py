"""Exact residual filters and Spatial Rich Model features, on the CPU or a CUDA GPU.

An image is an array of uint8 or uint16 with the shape HxW, or HxWx3 for RGB, which is
read as luma. It may be NumPy's, or any that supports DLPack, on the host or a CUDA device.

Every call gives the same result on each `backend`: "cpu", "cuda", or "auto" for the
quicker. It releases the GIL, and any thread may make it. A wrong argument raises TypeError
or ValueError. A GPU that is needed and is missing or fails raises RuntimeError.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _arrays, _memory, _native
from ._arguments import Filters
from ._arrays import Array
from ._runners import runner_for

__all__ = ["maps", "measure", "srm", "srm_submodels"]
__version__ = _native.version

Backend: TypeAlias = Literal["auto", "cpu", "cuda"]
Model: TypeAlias = Literal["srm", "srmq1"]


def measure(
    image: Array,
    filters: Filters = "camera",
    grid: tuple[int, int] = (1, 1),
    boxes: Iterable[Iterable[int]] | None = None,
    backend: Backend = "auto",
) -> dict[str, Any]:
    """Sums each filter's residuals, and gives a dict shaped like the element's record.

    Its "measures" are such as "sharpness" and "noise", and its "filters" the exact sums.

    Args:
        filters: Presets' names, as in "camera, kv", a dict from names to matrices of
            integer taps, or a list of either.
        grid: Columns and rows of tiles. With several, each filter also has "tiles".
        boxes: Rectangles, each as x, y, width and height. "objects" then has the
            results for each, clipped to the image.
    """
    array = _arrays.one_picture(image)
    processor = _arguments.choice("backend", _native.Processor, backend)
    bank = _arguments.bank_of(filters)
    tiles = _arguments.integers("grid must be 2 integers: columns and rows", grid, 2)
    regions = [] if boxes is None else _arguments.boxes_of(boxes)
    frames = _arrays.frames_of(array[None])
    with runner_for([frames], processor) as runner:
        whole = runner.measure(frames, bank, tiles, None)
        parts = [runner.measure(frames, bank, (1, 1), box) for box in regions]

    deep = _arrays.type_name(array) == "uint16"
    record = {
        "version": 1,
        "width": array.shape[1],
        "height": array.shape[0],
        "format": "RGB" if array.ndim == 3 else "GRAY16_LE" if deep else "GRAY8",
        "channel": "luma",
        "range": "unknown",
        "bit_depth": 16 if deep else 8,
        **whole,
    }
    if boxes is not None:
        record["copied_bytes"] += sum(part["copied_bytes"] for part in parts)
        record["objects"] = [
            {
                "id": index,
                "class": None,
                "box": part["region"],
                "filters": part["filters"],
                "measures": part["measures"],
            }
            for index, part in enumerate(parts)
        ]
    return record


def maps(
    image: Array, filters: Filters = "srm30", backend: Backend = "auto"
) -> dict[str, Any]:
    """Gives a dict from each filter's name to its int32 residuals.

    There is no padding, so a 5x5 filter's have the shape (H-4, W-4). They are NumPy
    arrays for an image on the host. For one on a GPU they are on that GPU, and are of the
    image's own library. `filters` is as for measure().
    """
    array = _arrays.one_picture(image)
    processor = _arguments.choice("backend", _native.Processor, backend)
    bank = _arguments.bank_of(filters)
    frames = _arrays.frames_of(array[None])
    if frames.device is None and processor is _native.Processor.auto:
        # Fetching residuals from a GPU takes longer than the CPU needs to compute them.
        processor = _native.Processor.cpu

    with runner_for([frames], processor) as runner:
        if frames.device is None:
            flat = _memory.empty(frames.map_room(bank))
            runner.map_on_host(frames, bank, flat)
        else:
            from_dlpack = _arrays.library_of(array).from_dlpack
            flat = from_dlpack(runner.map_on_device(frames, bank))

    planes = {}
    start = 0
    for name, rows, cols in frames.map_shapes(bank):
        planes[name] = flat[start : start + rows * cols].reshape((rows, cols))
        start += rows * cols
    return planes


def srm(
    images: Array | Sequence[Array], model: Model = "srm", backend: Backend = "auto"
) -> NDArray[np.float32]:
    """Gives the Spatial Rich Model's features, equal to those of its authors' Matlab.

    Args:
        images: One uint8 image of at least 8x8, or N of them: in an array with one more
            axis in front, or in a list, where they may differ in size. The CPU shares
            them out among all its cores.
        model: "srm" has 34,671 features, and "srmq1" 12,753.

    Returns:
        A NumPy array, with the shape (features,) for one image and (N, features) for N.
    """
    chosen = _arguments.choice("model", _native.Model, model)
    processor = _arguments.choice("backend", _native.Processor, backend)
    if isinstance(images, list | tuple):
        stacks = [_listed_for_srm(image, i)[None] for i, image in enumerate(images)]
        count: tuple[int, ...] = (len(stacks),)
    else:
        array = _for_srm(_arrays.as_array(images))
        alone = _arrays.is_one_picture(array)
        stacks = [array[None] if alone else array]
        count = () if alone else (array.shape[0],)

    features = np.empty((*count, _native.dimension(chosen)), np.float32)
    if features.size:
        frames = [_arrays.frames_of(stack) for stack in stacks]
        with runner_for(frames, processor) as runner:
            runner.extract(frames, chosen, features)
    return features


def _for_srm(array: Any) -> Any:
    """Raises unless it is one picture that the SRM can take, or a stack of them."""
    shape = tuple(array.shape)
    alone = _arrays.is_one_picture(array)
    # No picture is as narrow as a row of channels, such as RGBA's.
    is_stack = (len(shape) == 3 and shape[2] > 4) or shape[3:] == (3,)
    if not (alone or is_stack):
        raise ValueError(
            f"images must have the shape HxW, HxWx3, NxHxW or NxHxWx3, not {shape}"
        )
    if _arrays.type_name(array) != "uint8":
        raise TypeError("SRM features need uint8, of 8 bits, not uint16")
    if min(shape[:2] if alone else shape[1:3]) < 8:
        raise ValueError(f"SRM features need at least 8x8, not the shape {shape}")
    return array


def _listed_for_srm(image: Array, index: int) -> Any:
    try:
        return _for_srm(_arrays.one_picture(image))
    except (TypeError, ValueError) as error:
        raise type(error)(f"images[{index}]: {error}") from None


def srm_submodels(model: Model = "srm") -> dict[str, slice]:
    """Gives a dict from each submodel's name to its slice of the features, in order."""
    chosen = _arguments.choice("model", _native.Model, model)
    return {
        name: slice(offset, offset + size)
        for name, offset, size in _native.submodels(chosen)
    }
