"""Checks the arguments that are not images, and names whatever is wrong."""

import functools
import operator
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any, TypeAlias, TypeVar

from numpy.typing import ArrayLike

from . import _native

Taps: TypeAlias = Mapping[str, ArrayLike]
Filters: TypeAlias = str | Taps | Iterable[str | Taps]

_Choice = TypeVar("_Choice", bound=Enum)
_LARGEST = 2**31 - 1


def choice(what: str, choices: type[_Choice], name: object) -> _Choice:
    """The member with that name."""
    if isinstance(name, str) and name in choices.__members__:
        return choices[name]
    known = ", ".join(map(repr, choices.__members__))
    raise ValueError(f"{what} must be one of {known}, not {name!r}")


def integers(wanted: str, values: Any, count: int | None = None) -> list[int]:
    """Whole numbers that fit a C int. `wanted` starts the message if they are not."""
    try:
        found = [operator.index(value) for value in values]
    except TypeError:
        raise TypeError(f"{wanted}, not {values!r}") from None
    if count not in (None, len(found)):
        raise ValueError(f"{wanted}, not {values!r}")
    if any(abs(value) > _LARGEST for value in found):
        raise ValueError(f"{wanted} of at most {_LARGEST}, not {values!r}")
    return found


def boxes_of(boxes: Any) -> list[list[int]]:
    """Each as x, y, width and height."""
    if not isinstance(boxes, Iterable):
        raise TypeError(f"boxes must be a list of boxes, not {boxes!r}")
    wanted = "a box must be 4 integers: x, y, width and height"
    found = [integers(wanted, box, 4) for box in boxes]
    for box in found:
        if min(box[2:]) < 0:
            raise ValueError(f"a box cannot have a negative width or height: {box}")
    return found


def bank_of(filters: Filters) -> _native.Bank:
    """A filter that is listed twice counts once."""
    return _named_bank(filters) if isinstance(filters, str) else _bank(filters)


@functools.lru_cache
def _named_bank(names: str) -> _native.Bank:
    """Kept, because a back end prepares each bank once."""
    return _bank(names)


def _bank(filters: Filters) -> _native.Bank:
    listed: dict[str, _native.Filter] = {}
    for found in _expand(filters):
        if not listed.setdefault(found.name, found).same_taps(found):
            raise ValueError(f"two different filters are named {found.name!r}")
    return _native.Bank(list(listed.values()))


def _expand(filters: Any) -> Iterator[_native.Filter]:
    several = isinstance(filters, Iterable) and not isinstance(filters, str | Mapping)
    for item in filters if several else [filters]:
        if isinstance(item, str):
            for name in item.split(","):
                yield from _native.preset(name.strip())
        elif isinstance(item, Mapping):
            yield from (_custom(name, taps) for name, taps in item.items())
        else:
            raise TypeError(
                f"filters must be presets' names or a dict of named taps, not {item!r}"
            )


def _custom(name: object, taps: Any) -> _native.Filter:
    if not isinstance(name, str):
        raise TypeError(f"a filter's name must be a str, not {name!r}")
    wanted = f"the taps of filter {name!r} must be rows of integers"
    if not isinstance(taps, Iterable):
        raise TypeError(f"{wanted}, not {taps!r}")
    return _native.Filter(name, [integers(wanted, row) for row in taps])
