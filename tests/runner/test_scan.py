"""`gst-residual scan`, on H.264 recordings into which ffmpeg has put faults."""

import base64
import html.parser
import io
import json
import os
import pty
import subprocess

import pytest
from harness import PATIENCE, PROGRAM
from PIL import Image, ImageStat
from recordings import FAULTS, GOP_SECONDS, ffmpeg, record, record_road


def scan(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [PROGRAM, "scan", *arguments]
    return subprocess.run(
        command, text=True, check=False, timeout=5 * PATIENCE, **options
    )


def assert_finds(path, faults):
    result = scan(path, "--json")
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["alarm"] for line in found] == [f[0] for f in faults], found
    for line, (alarm, start, end) in zip(found, faults):
        error = GOP_SECONDS if alarm == "frozen" else 0.5
        assert (line["start"], line["end"]) == pytest.approx((start, end), abs=error)
        assert line["file"] == str(path)
    assert result.returncode == (3 if faults else 0)


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "faulty.mp4"
    return record(path, 16, [("blurred", 4, 7), ("dark", 10, 13)])


@pytest.mark.parametrize("alarm", FAULTS)
def test_two_seconds_are_enough_at_the_start_in_the_middle_and_at_the_end(
    tmp_path, alarm
):
    faults = [(alarm, 0, 2), (alarm, 9.3, 11.3), (alarm, 18, 20)]
    assert_finds(record(tmp_path / "a.mp4", 20, faults), faults)


@pytest.mark.parametrize(
    "seconds, faults",
    [
        (20, []),
        (20, [("blurred", 1, 3.2)]),
        (20, [("blurred", 0, 15)]),
        (20, [("covered", 0, 14)]),
        (20, [("noisy", 5, 20)]),
        (30, [("moved", 12, 30)]),
        (20, [("blurred", 5, 9), ("dark", 9, 13)]),
        (20, [("frozen", 6, 14)]),
        (90, [("blurred", 70.5, 73)]),
    ],
    ids=str,
)
def test_the_normal_picture_is_found_wherever_it_is(tmp_path, seconds, faults):
    assert_finds(record(tmp_path / "a.mp4", seconds, faults), faults)


@pytest.mark.parametrize(
    "faults",
    [
        [],
        [("blurred", 8.5, 10.5)],
        [("frozen", 0, 2.5)],
        [("frozen", 8.5, 10.5)],
        [("frozen", 2, 10)],
        [("frozen", 17.5, 20)],
    ],
    ids=str,
)
def test_a_fault_is_found_while_a_car_crosses_a_plain_road(tmp_path, faults):
    assert_finds(record_road(tmp_path / "a.mp4", 20, faults), faults)


@pytest.mark.parametrize("crf", [24, 27, 32])
def test_a_still_scene_behind_a_thrifty_encoder_is_not_frozen(tmp_path, crf):
    assert "frozen" not in scan(record(tmp_path / "a.mp4", 8, [], crf=crf)).stdout


def test_a_change_of_size_is_no_fault(tmp_path):
    large = record(tmp_path / "large.ts", 6, [])
    small = record(tmp_path / "small.ts", 4, [], then="scale=160:90", crf=26)
    large.write_bytes(large.read_bytes() + small.read_bytes())
    assert_finds(large, [])


def test_a_moment_is_no_fault(tmp_path):
    assert_finds(
        record(tmp_path / "a.mp4", 12, [("covered", 4, 4.8), ("blurred", 8, 8.8)]), []
    )


@pytest.mark.parametrize("suffix", ["ts", "mkv", "avi", "h264"])
def test_times_count_from_the_first_frame_in_any_container(tmp_path, faulty, suffix):
    copy = tmp_path / f"a.{suffix}"
    ffmpeg("-i", faulty, "-c", "copy", "-bsf:v", "h264_mp4toannexb", copy)
    assert_finds(copy, [("blurred", 4, 7), ("dark", 10, 13)])


@pytest.mark.parametrize(
    "codec, suffix", [("msvideo1", "avi"), ("qtrle", "mov"), ("flashsv", "flv")]
)
def test_a_codec_that_paints_over_its_last_picture_keeps_its_times(
    tmp_path, codec, suffix
):
    # With less noise, msvideo1 skips whole frames, which is a freeze.
    noisy_gap = "noise=c0s=30:c0f=t,select='not(between(t,3,7))'"
    gap = record(tmp_path / "gap.mkv", 10, [], then=noisy_gap)
    copy = tmp_path / f"a.{suffix}"
    ffmpeg("-i", gap, "-vsync", "vfr", "-c:v", codec, copy)
    assert_finds(copy, [("stalled", 3, 7)])


def test_missing_frames_are_a_stall_and_a_low_rate_is_not(tmp_path):
    gap = record(tmp_path / "gap.mkv", 14, [], then="select='not(between(t,5,9))'")
    assert_finds(gap, [("stalled", 5, 9)])
    slow = record(tmp_path / "slow.mkv", 3, [], then="setpts=N*4/TB")
    assert_finds(slow, [])


def test_an_unreadable_file_is_named_and_the_rest_go_on(tmp_path, faulty):
    (tmp_path / "day").mkdir()
    (tmp_path / "day/z\x1b[2J.mp4").symlink_to(faulty)
    (tmp_path / "a.mp4").write_text("not a video")
    (tmp_path / "b.mp4").touch()
    (tmp_path / "notes.txt").write_text("nor this")
    os.mkfifo(tmp_path / "c.mp4")
    result = scan(tmp_path / "absent.mp4", tmp_path)
    assert result.returncode == 1
    for name in ("absent", "a", "b", "c"):
        assert f"/{name}.mp4: cannot be read: " in result.stderr
    assert "notes" not in result.stderr and "\x1b" not in result.stdout + result.stderr
    title, _, *rows = result.stdout.splitlines()
    assert title.endswith(".mp4: 2 faults in 0:16.0")
    assert [row.split()[2] for row in rows] == ["blurred", "dark"]


def test_what_cannot_be_judged_is_said(tmp_path):
    assert "too short" in scan(record(tmp_path / "a.mp4", 0.2, [])).stderr
    blank = record(tmp_path / "blank.mp4", 8, [("covered", 0, 8)])
    assert "too little to judge" in scan(blank).stderr


def test_a_wrong_call_harms_nothing(tmp_path, faulty):
    size = faulty.stat().st_size
    for arguments in (
        [],
        ["--report", faulty, faulty],
        [faulty, "--report", tmp_path / "no/a.html"],
    ):
        assert scan(*arguments).returncode == 2
    assert faulty.stat().st_size == size


def test_a_terminal_shows_progress(faulty):
    screen, terminal = pty.openpty()
    scan(faulty, stderr=terminal)
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert f"[1/1] {faulty}: reading, 0%" in shown and "\n" not in shown


def test_the_report_stands_alone_and_shows_each_fault(tmp_path, faulty):
    named = tmp_path / "<script>&'ü.mp4"
    named.symlink_to(faulty)
    report = tmp_path / "report.html"
    assert scan(named, tmp_path / "absent.mp4", "--report", report).returncode == 1
    tags, texts = [], []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.append(
        (name, dict(attributes))
    )
    parser.handle_data = texts.append
    parser.feed(report.read_text())

    names = [name for name, _ in tags]
    assert str(named) in texts and "2 faults in 2 recordings, 1 unreadable" in texts
    assert not {"script", "link"} & set(names) and names.count("polyline") == 3
    ids = {"#" + attributes.get("id", "") for _, attributes in tags}
    assert [attributes["href"] in ids for name, attributes in tags if name == "a"] == [
        True
    ] * 2
    normal, blurred, dark = (
        ImageStat.Stat(Image.open(io.BytesIO(base64.b64decode(text))).convert("L"))
        for name, attributes in tags
        if name == "img"
        for text in [attributes["src"].removeprefix("data:image/jpeg;base64,")]
    )
    assert dark.mean[0] < 20 and 5 < blurred.stddev[0] < 0.8 * normal.stddev[0]


def test_memory_does_not_grow_with_the_length(tmp_path):
    def peak_kib(path):
        process = subprocess.Popen([PROGRAM, "scan", path], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) == 3
        return usage.ru_maxrss

    # The latest minute is kept to find where a fault began.
    short = record(tmp_path / "short.mp4", 64, [("blurred", 20, 24)], fps=5)
    long = tmp_path / "long.mp4"
    ffmpeg("-stream_loop", "9", "-i", short, "-c", "copy", long)
    assert peak_kib(long) < peak_kib(short) + 8 * 1024
