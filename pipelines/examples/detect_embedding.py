#!/usr/bin/env python3
"""Trains a classifier to find ±1 embedding from SRM features, and reports its test error.

    pip install scikit-learn
    python3 detect_embedding.py PICTURE...

Each picture is cut into squares. Each square is a cover, and gets a twin that carries a
random message. Half of the pairs, drawn at random, are kept for the test.
"""

import argparse
from typing import TypeAlias

import gst_residual
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.linear_model import RidgeClassifier

Pictures: TypeAlias = NDArray[np.uint8]


def squares(path: str, side: int) -> Pictures:
    """The picture in grey, cut into as many squares as fit."""
    image = Image.open(path)
    if image.mode.startswith(("I", "F")):  # convert() would clip these to white.
        raise SystemExit(f"{path} has more than 8 bits")
    grey = np.asarray(image.convert("L"))
    rows, cols = grey.shape[0] // side, grey.shape[1] // side
    if rows * cols == 0:
        raise SystemExit(f"{path} is smaller than {side}x{side}: lower --side")
    cut = grey[: rows * side, : cols * side].reshape(rows, side, cols, side)
    return cut.swapaxes(1, 2).reshape(-1, side, side)


def embed(covers: Pictures, payload: float, random: np.random.Generator) -> Pictures:
    """Half of the message's bits are there already. Each other one moves a sample by 1."""
    steps = random.choice([-1, 1], covers.shape)
    steps[covers == 0] = 1
    steps[covers == 255] = -1
    changed = random.random(covers.shape) < payload / 2
    return np.asarray(covers + steps * changed, np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pictures", nargs="+")
    parser.add_argument("--payload", type=float, default=0.4, help="bits a pixel")
    parser.add_argument("--side", type=int, default=64, help="of each square")
    given = parser.parse_args()
    random = np.random.default_rng(0)
    cut = np.concatenate([squares(path, given.side) for path in given.pictures])
    if len(cut) < 2:
        parser.error("that gives only one square: add pictures, or lower --side")
    random.shuffle(cut)

    def examples(covers: Pictures) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        both = np.concatenate([covers, embed(covers, given.payload, random)])
        return gst_residual.srm(both), np.repeat([False, True], len(covers))

    training, test = examples(cut[::2]), examples(cut[1::2])
    classifier = RidgeClassifier(alpha=0.1).fit(*training)
    print(f"Trained on {len(training[1])} squares, and tested on {len(test[1])}.")
    print(f"Test error: {1 - classifier.score(*test):.1%}. Guessing gives 50%.")


if __name__ == "__main__":
    main()
