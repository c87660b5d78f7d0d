import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import sys
import termios
import zlib
from pathlib import Path

import numpy as np
import pytest
from gst_residual import srm
from PIL import Image

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "gst_residual", "srm"]


@pytest.fixture(autouse=True)
def in_a_new_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def grey(random):
    picture = random.integers(0, 9, (12, 16), np.uint8)
    Image.fromarray(picture).save("grey.png")
    return picture


def run(*arguments):
    return subprocess.run(
        [*COMMAND, *arguments], capture_output=True, text=True, check=False
    )


def deep_colour_png():
    """Pillow reads these, but cannot write them."""

    def chunk(body):
        return (
            struct.pack(">I", len(body) - 4)
            + body
            + struct.pack(">I", zlib.crc32(body))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", 8, 8, 16, 2, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(bytes(8 * (1 + 8 * 6)))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, rows, b"IEND")))


def test_pictures_give_their_own_samples_however_they_are_saved(grey, random):
    colour = random.integers(0, 256, (9, 20, 3), np.uint8)
    palette = Image.fromarray(8 - grey)
    palette.putpalette([8 - i for i in range(9) for _ in range(3)])
    saved = {
        "in/a b.PGM": (Image.fromarray(grey), grey),
        "in/alpha.png": (Image.fromarray(colour).convert("RGBA"), colour),
        "in/deeper/é.tiff": (Image.fromarray(colour), colour),
        "in/grey-alpha.png": (Image.fromarray(grey).convert("LA"), grey),
        "in/grey.bmp": (Image.fromarray(grey).convert("RGB"), grey),
        "in/palette.gif": (palette, grey),
        os.fsdecode(b"in/\xff.ppm"): (Image.fromarray(colour), colour),
    }
    os.makedirs("in/deeper")
    for name, (image, _) in saved.items():
        image.save(name)
    Path("in/notes.txt").write_text("not a picture")
    Path("in/._alpha.png").write_text("left by macOS")

    assert run("in", "grey.png", "-o", "out.npz").returncode == 0
    stored = np.load("out.npz")
    assert list(stored["files"]) == [*saved, "grey.png"]
    expected = srm([picture for _, picture in saved.values()] + [grey])
    assert np.array_equal(stored["features"], expected)


@pytest.mark.parametrize("shape", [(9, 20), (9, 20, 3)])
def test_the_orientation_is_ignored(random, shape):
    picture = random.integers(0, 9, shape, np.uint8)
    exif = Image.Exif()
    for exif[274] in range(1, 9):
        image = Image.fromarray(picture)
        image.save(f"{exif[274]}.png", exif=exif)
        for compression in ("raw", "tiff_lzw"):
            name = f"{exif[274]}-{compression}.tif"
            image.save(name, exif=exif, compression=compression)
    assert run(".", "-o", "out.npz").returncode == 0
    assert np.array_equal(np.load("out.npz")["features"], [srm(picture)] * 24)


def test_deep_colour_is_skipped_though_pillow_calls_it_rgb():
    """Pillow cannot write these. They are from ffmpeg and tifffile, named by their bits."""
    pictures = ROOT / "tests/python/pictures"
    done = run(pictures, "-o", "out.npz")
    skipped = re.findall(r"Skipped '.*/(.*)': .*more than 8 bits", done.stderr)
    assert skipped == ["10.avif", "16-planar.tif", "16.j2k", "16.jp2"]
    stored = [Path(name).name for name in np.load("out.npz")["files"]]
    assert stored == ["8-planar.tif", "8.avif", "8.j2k", "8.jp2"]


def test_bad_files_among_many_are_named_and_skipped(grey, random):
    os.mkdir("in")
    pictures = random.integers(0, 9, (40, 8, 8), np.uint8)
    for i, picture in enumerate(pictures):
        Image.fromarray(picture).save(f"in/{i:02}.png")
    Path("in/03-cut.png").write_bytes(Path("grey.png").read_bytes()[:90])
    Path("in/15-empty.jpg").touch()
    Image.fromarray(grey[:7]).save("in/16-small.png")
    Image.fromarray(grey.astype(np.uint16)).save("in/20-deep.png")
    Path("in/21-deep.png").write_bytes(deep_colour_png())
    Path("in/22-deep.ppm").write_bytes(b"P6 8 8 1023\n" + bytes(8 * 8 * 6))
    Path("in/39-huge.pgm").write_bytes(b"P5 60000 60000 255\n")

    done = run("in", "gone.png", "-o", "out.npz", "--model", "srmq1")
    assert done.returncode == 1
    causes = dict(re.findall(r"Skipped '(?:in/)?(.*)': (.*)", done.stderr))
    expected = {
        "03-cut.png": "truncated",
        "15-empty.jpg": "not a picture",
        "16-small.png": "16x7",
        "20-deep.png": "8 bits",
        "21-deep.png": "8 bits",
        "22-deep.ppm": "8 bits",
        "39-huge.pgm": "60000x60000",
        "gone.png": "No such file",
    }
    assert list(causes) == list(expected)
    assert all(words in causes[name] for name, words in expected.items()), causes
    stored = np.load("out.npz")
    assert list(stored["files"]) == [f"in/{i:02}.png" for i in range(40)]
    assert np.array_equal(stored["features"], srm(pictures, "srmq1"))


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["empty", "-o", "old.npz"], 1, "holds no pictures"),
        (["grey.png", "-o", "nowhere/out.npz"], 1, "cannot write 'nowhere/out.npz'"),
        (["empty", "-o", "grey.png"], 2, "ends in .npz"),
        (["grey.png"], 2, "--output"),
    ],
)
def test_a_failure_says_why_and_changes_nothing(grey, arguments, status, words):
    os.mkdir("empty")
    Path("old.npz").write_text("kept")
    done = run(*arguments)
    assert (done.returncode, words in done.stderr) == (status, True), done.stderr
    assert sorted(os.listdir()) == ["empty", "grey.png", "old.npz"]
    assert Path("old.npz").read_text() == "kept"


def test_an_older_output_keeps_its_link_and_its_mode(grey):
    Path("real.npz").touch(0o600)
    Path("link.npz").symlink_to("real.npz")
    assert run("grey.png", "-o", "link.npz").returncode == 0
    assert list(np.load("real.npz")["files"]) == ["grey.png"]
    assert (
        Path("link.npz").is_symlink() and os.stat("real.npz").st_mode & 0o777 == 0o600
    )


def test_a_protected_output_is_not_replaced(grey):
    Path("old.npz").write_text("kept")
    os.chmod("old.npz", 0o444)
    # Root may write anything, unless it gives that up.
    give_up = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    modest = give_up if os.geteuid() == 0 else []
    command = [*modest, *COMMAND, "grey.png", "-o", "old.npz"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, Path("old.npz").read_text()) == (1, "kept")
    assert "cannot write 'old.npz': Permission denied" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_in_mid_work_and_leaves_nothing(stop):
    # A shell starts its background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.mkfifo("slow.png")
    command = subprocess.Popen([*COMMAND, "slow.png", "-o", "out.npz"])
    with open("slow.png", "wb"):  # This waits until the command reads it.
        command.send_signal(stop)
        assert command.wait(60) == -stop
    assert os.listdir() == ["slow.png"]


def test_a_terminal_gets_a_progress_bar(grey):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    subprocess.run([*COMMAND, "grey.png", "-o", "out.npz"], stderr=theirs, check=True)
    assert b"100%" in os.read(ours, 4096)


@pytest.mark.parametrize("page", ["python.md", "srm.md"])
def test_the_manuals_first_example_runs(page):
    text = (ROOT / "docs" / page).read_text()
    code = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_example_finds_what_is_embedded_in_smooth_pictures(random):
    pytest.importorskip("sklearn")
    for i in range(4):
        coarse = Image.fromarray(random.integers(60, 200, (6, 6), np.uint8))
        coarse.resize((128, 128), Image.Resampling.BICUBIC).save(f"{i}.png")
    example = ROOT / "pipelines/examples/detect_embedding.py"
    command = [sys.executable, example, *(f"{i}.png" for i in range(4))]
    report = subprocess.check_output(command, text=True)
    assert float(re.search(r"Test error: ([\d.]+)%", report)[1]) < 10
    Image.fromarray(np.full((128, 128), 999, np.uint16)).save("0.png")
    refused = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (refused.returncode, refused.stderr) == (1, "0.png has more than 8 bits\n")
