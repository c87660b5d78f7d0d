"""Every common kind of camera works from its URL alone."""

import functools
import http.server
import threading
import time
from contextlib import closing

import pytest
from cameras import Hls, Mjpeg, Rtsp, Snapshot
from clips import clip, write_clip
from harness import QUICK_HEALTH, wait_for
from peers import Ffmpeg


def watch(site, source):
    return site.configure({"a": {"source": source, "health": QUICK_HEALTH}}).start()


def assert_healthy(site):
    site.wait_for_state("a", "ok")
    assert site.stop() == 0
    assert set(site.states("a")) <= {"learning", "ok", "stalled"}
    assert site.records()[-1]["width"] == 320


@pytest.mark.parametrize("codec", ["h264", "hevc"])
@pytest.mark.parametrize("bframes", [0, 2])
def test_rtsp(site, codec, bframes):
    with Rtsp(clip(codec, bframes=bframes), codec=codec) as camera:
        assert_healthy(watch(site, camera.url()))
    assert "down" not in site.log()


@pytest.mark.parametrize(
    "part_head",
    [
        Mjpeg.part_head,
        "--frame\r\nContent-Length: {}\r\nContent-Type: image/jpeg\r\n\r\n",
        "--frame\r\ncontent-type: image/jpeg\r\n\r\n",
    ],
    ids=["usual", "length first", "no length"],
)
def test_mjpeg_over_http(site, part_head):
    with Mjpeg(clip("mjpeg"), part_head=part_head) as camera:
        assert_healthy(watch(site, camera.url()))
    assert len(camera.requests) == 1


SRT = "-f mpegts {}?mode=listener", "srt://127.0.0.1:{}"


@pytest.mark.parametrize(
    "codec, output, url",
    [
        ("mjpeg", "-f mpjpeg -listen 1 {}", "http://127.0.0.1:{}/video"),
        ("h264", "-f mpegts -listen 1 {}", "http://127.0.0.1:{}/video"),
        pytest.param("h264", *SRT, marks=pytest.mark.srt),
        pytest.param("hevc", *SRT, marks=pytest.mark.srt),
    ],
    ids=["mjpeg", "mpeg-ts", "srt h264", "srt hevc"],
)
def test_ffmpeg_as_the_server(site, codec, output, url):
    with closing(Ffmpeg()) as server:
        url = url.format(server.port)
        server.start(codec, output.format(url))
        # After a refusal the runner connects once to find the cause, which would use ffmpeg up.
        if url.startswith("http"):
            wait_for(server.is_listening)
        assert_healthy(watch(site, url))


def test_hls_as_ffmpeg_writes_it(site):
    playlist = site.directory / "live.m3u8"
    files = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=site.directory
    )
    with (
        closing(Ffmpeg().start("h264", f"-f hls -hls_time 1 {playlist}")),
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        wait_for(playlist.exists)
        assert_healthy(watch(site, f"http://127.0.0.1:{server.server_port}/live.m3u8"))
        server.shutdown()


def segments(directory):
    """Of 4 s each, which is longer than the default timeout."""
    # One muxer writes them all, as HLS demands that its packets' count goes on.
    output = "-f segment -segment_time 4 -individual_header_trailer 0"
    write_clip(directory / "%02d.ts", "h264", 40 * 30, output, gop=40)
    return [path.read_bytes() for path in sorted(directory.glob("*.ts"))]


def test_hls_is_not_stalled_between_long_segments(site):
    with Hls(segments(site.directory)) as camera:
        watch(site, camera.url()).wait_for_frames("a")
        site.wait_for_frames("a", 40 * 4)
    assert "stalled" not in site.log() and "down" not in site.log()
    assert site.metric("frames_dropped_total", cause="overload") == 0


def test_the_last_segments_of_a_dead_camera_are_measured_once(site):
    with Hls(segments(site.directory)) as camera:
        camera.dead_since = camera.began
        watch(site, camera.url()).wait_for_log("alarm raised: stalled")
        measured = site.metric("frames_total")
        wait_for(lambda: camera.requests.count("/2.ts") >= 2)
        camera.dead_since = None
        site.wait_for_log("alarm cleared: stalled")
    assert 110 <= measured <= 120
    sums = [str(record["filters"]) for record in site.records() if record["filters"]]
    assert len(set(sums)) == len(sums)


class HlsWithGap(Hls):
    """Says that a segment is missing just while it is slow with the playlist."""

    seconds = 1
    has_gap = True

    def __init__(self, *arguments):
        self.playlists = 0
        self.refreshing = threading.Event()
        super().__init__(*arguments)

    def respond(self, session, target):
        if self.has_gap and target != self.path:
            self.refreshing.wait(10)
            self.has_gap = False
            return self.send(session, "text/plain", b"", "404 Not Found")
        self.playlists += target == self.path
        if self.has_gap and self.playlists > 1:
            self.refreshing.set()
            time.sleep(0.5)
        return super().respond(session, target)


def test_a_missing_segment_does_not_hang_hls(site):
    with HlsWithGap(segments(site.directory)) as camera:
        watch(site, camera.url()).wait_for_frames("a")
    assert site.metric("pipelines_abandoned_total") == 0


@pytest.mark.parametrize("more", [{}, {"interval": "200ms"}], ids=["alone", "interval"])
def test_a_snapshot_url_is_polled_quietly(site, more):
    with Snapshot(clip("mjpeg")) as camera:
        watch(site, {"uri": camera.url(), "live": True, **more})
        site.wait_for_frames("a", 4)
        assert_healthy(site)
    assert "down" not in site.log() and site.log().count("running") == 1


def test_a_snapshot_url_needs_no_other_key(site):
    with Snapshot(clip("mjpeg")) as camera:
        watch(site, camera.url()).wait_for_frames("a")


@pytest.mark.parametrize(
    "kind, footage, words",
    [
        (Snapshot, [b"<html><body>Log in</body></html>"], "not a picture"),
        (Mjpeg, None, "`interval` is for a URL that gives one picture"),
    ],
)
def test_a_snapshot_url_that_gives_something_else(site, kind, footage, words):
    with kind(footage or clip("mjpeg")) as camera:
        watch(site, {"uri": camera.url(), "interval": "1s"}).wait_for_log(words)
    assert site.metric("frames_total") == 0


def test_a_web_page_is_named_once(site):
    with Snapshot([b"<!DOCTYPE html><html><body>Log in</body></html>"]) as camera:
        watch(site, camera.url())
        wait_for(lambda: (site.metric("reconnects_total") or 0) >= 3)
    assert site.log().count("down, retrying: it is a web page") == 1
    assert site.log().count("warning") <= 1
