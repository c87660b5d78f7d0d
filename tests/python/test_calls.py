import hashlib
import importlib.resources
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from gst_residual import __version__, maps, measure, srm, srm_submodels
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

TAPS = [[1, 0, -3], [7, -2, 0]]
GREY = np.zeros((9, 9), np.uint8)

VIEWS = {
    "packed": lambda a: a,
    "cropped": lambda a: a[1:-2, 3:-1],
    "every other": lambda a: a[::2, ::2],
    "flipped": lambda a: a[::-1, ::-1],
    "last axis reversed": lambda a: a[..., ::-1],
    "transposed": lambda a: a.swapaxes(0, 1),
    "planar": np.asfortranarray,
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "one column": lambda a: a[:, 2:3],
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
}


def luma(image):
    wide = image.astype(np.int64)
    return wide if image.ndim == 2 else (wide @ [9798, 19235, 3735] + 16384) >> 15


def correlate(image, taps):
    if any(np.less(image.shape[:2], np.shape(taps))):
        return np.zeros(np.maximum(np.subtract(image.shape[:2], np.shape(taps)) + 1, 0))
    return (sliding_window_view(luma(image), np.shape(taps)) * taps).sum((2, 3))


def textured():
    """The picture that tests/kernels/srm_test.cpp compares with sealwatch."""
    draws = np.random.RandomState(1).randint(0, 2**32, (47, 61), np.uint32)
    return (100 + draws % (2 + np.arange(61) * 12 // 61)).astype(np.uint8)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("colours", [(), (3,)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_any_strides_give_what_numpy_does(backend, random, view, colours, dtype):
    whole = random.integers(0, np.iinfo(dtype).max, (21, 26, *colours), dtype, True)
    image = VIEWS[view](whole)
    expected = correlate(image, TAPS)
    filters = ["identity", {"mine": TAPS}]

    found = maps(image, filters, backend)
    assert found["mine"].dtype == np.int32
    assert np.array_equal(found["mine"], expected)
    assert np.array_equal(found["identity"], luma(image))
    assert measure(image, filters, backend=backend)["filters"][1] == {
        "name": "mine",
        "count": expected.size,
        "sum": expected.sum(),
        "sum_abs": abs(expected).sum(),
        "sum_sq": (expected**2).sum(),
        "saturated": False,
    }
    if dtype == np.uint8 and view != "one column":
        packed = luma(image).astype(np.uint8, "C")
        assert np.array_equal(srm(image, "srmq1", backend), srm(packed, "srmq1", "cpu"))


def test_the_worked_example_has_the_fields_of_the_record():
    image = np.array([[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 20]], np.uint8)
    totals = {"count": 6, "sum": -100, "sum_abs": 100, "sum_sq": 2004}
    tiles = {"count": [4, 2], "sum": [-54, -46], "sum_abs": [54, 46]}
    assert measure(image, {"mine": [[1, 0], [0, -2]]}, (2, 1), backend="cpu") == {
        "version": 1,
        "width": 4,
        "height": 3,
        "format": "GRAY8",
        "channel": "luma",
        "range": "unknown",
        "bit_depth": 8,
        "backend": "cpu",
        "memory": "host",
        "copied_bytes": 0,
        "region": [0, 0, 4, 3],
        "grid": [2, 1],
        "measures": {},
        "filters": [
            {
                "name": "mine",
                **totals,
                "saturated": False,
                "tiles": {**tiles, "sum_sq": [746, 1258]},
            }
        ],
    }


def test_each_box_is_measured_as_a_picture_of_its_own(backend, random):
    image = random.integers(0, 256, (30, 40), np.uint8)
    boxes = np.array([[5, 2, 10, 20], [-5, 25, 12, 99], [50, 0, 5, 5]])
    record = measure(image, boxes=boxes, backend=backend)
    assert record["measures"]["brightness"] == pytest.approx(image.mean())
    inside, clipped, outside = record["objects"]
    assert inside["filters"] == measure(image[2:22, 5:15])["filters"]
    assert clipped["box"] == [0, 25, 7, 5]
    assert clipped["measures"] == measure(image[25:, :7])["measures"]
    assert (outside["id"], outside["measures"]) == (2, {})


def test_detail_follows_the_manuals_formula():
    stripes = np.tile(np.uint8([0, 0, 100, 100]), (9, 8))  # They give `kb` nothing.
    found = measure(stripes)["measures"]
    assert found["detail"] == pytest.approx(100 * 100**2 / 50**2)


def test_maps_gives_the_thirty_filters_and_counts_a_repeat_once():
    found = maps(GREY)
    assert len(found) == 30
    assert (found["kb"].shape, found["kv"].shape) == ((7, 7), (5, 5))
    assert len(maps(GREY, "camera, srm30")) == 32


def test_memory_is_used_again_only_once_no_map_is_left(random):
    first, second = random.integers(0, 256, (2, 20, 20), np.uint8)
    row = maps(first, "kb, identity")["identity"][3]
    address = maps(second, "kb, identity")["kb"].ctypes.data
    assert maps(second, "kb, identity")["kb"].ctypes.data == address
    assert np.array_equal(row, first[3])


def test_the_features_are_those_of_an_independent_program(backend):
    features = srm(textured(), backend=backend)
    assert (features.shape, features.dtype) == ((34671,), np.float32)
    assert hashlib.sha256(features).hexdigest()[:16] == "bc8daf640703581e"


def test_the_features_are_those_of_the_authors_matlab(backend):
    """For a directory of pictures, each beside a .mat file of its submodels."""
    directory = os.environ.get("RESIDUAL_SRM_VECTORS") or pytest.skip("no vectors")
    loadmat = pytest.importorskip("scipy.io").loadmat
    files = list(Path(directory).glob("*.mat"))
    assert files
    for file in files:
        expected = {k: v for k, v in loadmat(file).items() if not k.startswith("_")}
        features = srm(np.asarray(Image.open(file.with_suffix(".png"))), "srm", backend)
        assert list(expected) == list(srm_submodels())
        assert np.array_equal(features, np.hstack(list(expected.values()))[0])


def test_srmq1_is_a_part_of_srm():
    whole, q1 = srm(textured()), srm(textured(), "srmq1")
    assert (len(srm_submodels()), len(srm_submodels("srmq1"))) == (106, 39)
    assert q1.shape == (12753,)
    for name, place in srm_submodels("srmq1").items():
        assert np.array_equal(q1[place], whole[srm_submodels()[name]])


def test_a_batch_gives_a_row_for_each_picture(backend, random):
    images = random.integers(0, 9, (70, 10, 12), np.uint8)
    expected = np.stack([srm(image, "srmq1", "cpu") for image in images])
    assert np.array_equal(srm(images, "srmq1", backend), expected)
    assert np.array_equal(srm(images[::-9], "srmq1", backend), expected[::-9])
    mixed = srm([textured(), images[3]], "srmq1", backend)
    assert np.array_equal(mixed, [srm(textured(), "srmq1"), expected[3]])
    assert srm(images[:0]).shape == srm([]).shape == (0, 34671)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: measure([[1]]), TypeError, "is a list"),
        (lambda: srm("cover.png"), TypeError, "is a str"),
        (lambda: maps(GREY.astype(np.float32)), TypeError, "not float32"),
        (lambda: measure(GREY.astype(np.int8)), TypeError, "not int8"),
        (lambda: srm(GREY.astype(np.uint16)), TypeError, "8 bits, not uint16"),
        (lambda: measure(GREY[0]), ValueError, r"not \(9,\)"),
        (lambda: maps(np.zeros((9, 9, 4), np.uint8)), ValueError, r"\(9, 9, 4\)"),
        (lambda: srm(GREY[None, None]), ValueError, r"\(1, 1, 9, 9\)"),
        (lambda: srm(GREY[:7]), ValueError, r"8x8, not the shape \(7, 9\)"),
        (lambda: srm(np.zeros((9, 9, 4), np.uint8)), ValueError, r"HxWx3.*\(9, 9, 4\)"),
        (lambda: srm([GREY, GREY[:7]]), ValueError, r"images\[1\]: .*shape \(7, 9\)"),
        (lambda: srm([GREY, "a.png"]), TypeError, r"images\[1\]: .*is a str"),
        (lambda: measure(GREY[:0]), ValueError, "9x0"),
        (lambda: maps(np.zeros((1, 16385), np.uint8)), ValueError, "16385x1"),
        (lambda: measure(GREY, "sharp"), ValueError, "unknown filter 'sharp'"),
        (lambda: measure(GREY, [[1, 2]]), TypeError, r"named taps, not \[1, 2\]"),
        (lambda: measure(GREY, {"mine": [[0.5]]}), TypeError, "'mine'.*integers"),
        (lambda: measure(GREY, {"mine": [[1], [1, 2]]}), ValueError, "mine"),
        (lambda: measure(GREY, {"mine": [[2**70]]}), ValueError, "mine"),
        (lambda: measure(GREY, ["kb", {"kb": [[1]]}]), ValueError, "named 'kb'"),
        (lambda: measure(GREY, []), ValueError, "filter"),
        (lambda: measure(GREY, grid=(0, 1)), ValueError, "grid 0x1"),
        (lambda: measure(GREY, grid=8), TypeError, "grid"),
        (lambda: measure(GREY, boxes=[(1, 2, 3)]), ValueError, "a box"),
        (lambda: measure(GREY, boxes=5), TypeError, "boxes"),
        (lambda: measure(GREY, boxes=[(5, 5, -2, 2)]), ValueError, "negative width"),
        (lambda: measure(GREY, backend="gpu"), ValueError, "backend.*'gpu'"),
        (lambda: srm_submodels("SRM"), ValueError, "model.*'SRM'"),
    ],
)
def test_a_wrong_argument_is_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_threads_get_their_own_results(backend, random):
    images = random.integers(0, 9, (12, 16, 16), np.uint8)
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda image: srm(image, "srmq1", backend), images))
    assert np.array_equal(rows, srm(images, "srmq1", "cpu"))


def test_another_thread_runs_during_a_call_and_ctrl_c_ends_it():
    # Only a thread that gets the GIL can send the signal. The work would take minutes.
    endless = np.broadcast_to(np.zeros((512, 512), np.uint8), (9000, 512, 512))
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        srm(endless, "srmq1", "cpu")
    assert srm(GREY, backend="cpu").sum() == 4 * 106


@pytest.mark.parametrize("pictures", [1, 400])
def test_the_interpreter_may_exit_during_a_daemon_threads_call(pictures):
    script = f"""
import threading, time, numpy, gst_residual
def work():
    while True:
        gst_residual.srm(numpy.zeros(({pictures}, 32, 32), "uint8"), backend="cpu")
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""
    for _ in range(5):
        subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_it_works_in_worker_processes(method, random):
    if method == "fork" and "cuda-double" in os.environ.get("LD_LIBRARY_PATH", ""):
        pytest.skip("the double does not survive a fork")
    batches = random.integers(0, 9, (2, 3, 16, 16), np.uint8)
    expected = [srm(batch) for batch in batches]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert np.array_equal(pool.map_async(srm, batches).get(300), expected)


def test_it_tells_its_version():
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    assert f'version = "{__version__}"' in project


def test_it_is_marked_as_typed():
    files = importlib.resources.files("gst_residual")
    assert (files / "py.typed").is_file() and (files / "_native.pyi").is_file()
