"""The extension module, which python/native/module.cpp defines."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str

class Processor(Enum):
    auto = 0
    cpu = 1
    cuda = 2

class Model(Enum):
    srm = 0
    srmq1 = 1

class Filter:
    def __init__(self, name: str, taps: Sequence[Sequence[int]], /) -> None: ...
    @property
    def name(self) -> str: ...
    def same_taps(self, other: Filter, /) -> bool: ...

class Bank:
    def __init__(self, filters: Sequence[Filter], /) -> None: ...

class Frames:
    @staticmethod
    def of(array: object, /) -> Frames | None: ...
    @property
    def device(self) -> int | None: ...
    def map_shapes(self, bank: Bank, /) -> list[tuple[str, int, int]]: ...
    def map_room(self, bank: Bank, /) -> int: ...

class Runner:
    def __init__(self, processor: Processor, device: int, /) -> None: ...
    def measure(
        self,
        frames: Frames,
        bank: Bank,
        grid: Sequence[int],
        box: Sequence[int] | None,
        /,
    ) -> dict[str, Any]: ...
    def map_on_host(
        self, frames: Frames, bank: Bank, out: NDArray[np.int32], /
    ) -> None: ...
    def map_on_device(self, frames: Frames, bank: Bank, /) -> object: ...
    def extract(
        self, stacks: Sequence[Frames], model: Model, out: NDArray[np.float32], /
    ) -> None: ...

def preset(name: str, /) -> list[Filter]: ...
def submodels(model: Model, /) -> list[tuple[str, int, int]]: ...
def dimension(model: Model, /) -> int: ...
