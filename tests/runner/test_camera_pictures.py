"""Only real pictures are judged, and a reconnect is not news about them."""

import re

import pytest
from cameras import Mjpeg, Rtsp
from clips import SOFT, clip, with_scaling_lists, write_clip
from harness import QUICK_HEALTH, wait_for

CODECS = ["h264", "hevc"]


def pictures(site, camera):
    """Sums are exact, so they tell one picture from every other."""
    return [str(r["filters"]) for r in site.records(camera) if r["filters"]]


def assert_only_true_pictures(site, whole, broken, frames=40):
    """Of two cameras with the same clip."""
    site.configure({"whole": {"source": whole.url()}, "a": {"source": broken.url()}})
    site.start().wait_for_frames("a", frames)
    wait_for(lambda: len(set(pictures(site, "whole"))) == len(whole.clip))
    assert set(pictures(site, "a")) <= set(pictures(site, "whole"))


@pytest.mark.parametrize("codec", CODECS)
def test_joining_between_key_frames(site, codec):
    with (
        Rtsp(clip(codec), 25, codec=codec) as whole,
        Rtsp(clip(codec), 25, codec=codec, first_frame=3) as late,
    ):
        assert_only_true_pictures(site, whole, late)


@pytest.mark.parametrize("codec", CODECS)
def test_lost_packets(site, codec):
    with (
        Rtsp(clip(codec), 25, codec=codec) as whole,
        Rtsp(clip(codec), 25, codec=codec, loss=0.1) as lossy,
    ):
        assert_only_true_pictures(site, whole, lossy)
    assert site.metric("frames_dropped_total", camera="a", cause="damaged") > 0
    assert site.log().count("skipping damaged frames") == 1


@pytest.mark.parametrize("frame, packet", [(25, 2), (25, 0), (20, 9)])
def test_a_lost_packet_of_a_transport_stream(site, frame, packet):
    data = write_clip(site.directory / "whole.ts", "h264", 60, gop=20).read_bytes()
    starts = [at for at in range(0, len(data), 188) if data[at + 1 : at + 3] == b"A\0"]
    lost = starts[frame] + 188 * packet
    (site.directory / "a.ts").write_bytes(data[:lost] + data[lost + 188 :])
    site.configure({"whole": {"source": "whole.ts"}, "a": {"source": "a.ts"}})
    assert site.call().stderr.count("skipping damaged frames") == 1
    whole, left = pictures(site, "whole"), pictures(site, "a")
    # Frames that the decoder's threads still hold at the loss are left out too.
    assert len(left) > 20 and left == whole[: len(left) - 20] + whole[40:]


OPEN_GOP = {"bframes": 3, "more": ":open-gop=1:b-adapt=0"}


@pytest.mark.parametrize(
    "codec, options",
    [("h264", OPEN_GOP), ("hevc", OPEN_GOP), ("h264", {"more": ":intra-refresh=1"})],
    ids=["h264 open GOP", "hevc open GOP", "intra refresh"],
)
def test_lost_packets_when_key_frames_are_no_clean_start(site, codec, options):
    footage = clip(codec, 60, **options)
    with (
        Rtsp(footage, 50, codec=codec) as whole,
        Rtsp(footage, 50, codec=codec, loss=0.03) as lossy,
    ):
        assert_only_true_pictures(site, whole, lossy, 200)


@pytest.mark.parametrize(
    "codec, rewrite", [("h264", bytes), ("h264", with_scaling_lists), ("hevc", bytes)]
)
def test_each_key_frame_of_an_open_gop_is_decoded(site, codec, rewrite):
    footage = [list(map(rewrite, units)) for units in clip(codec, 60, **OPEN_GOP)]
    with Rtsp(footage, 50, codec=codec) as camera:
        key_frames = {"uri": camera.url(), "decode": "keyframes"}
        site.configure({"whole": {"source": camera.url()}, "a": {"source": key_frames}})
        site.start()
        wait_for(lambda: len(set(pictures(site, "a"))) == 6)
        wait_for(lambda: set(pictures(site, "a")) <= set(pictures(site, "whole")))


def test_jpeg_pictures_that_are_cut_short(site):
    with Mjpeg(clip("mjpeg"), 25) as whole, Mjpeg(clip("mjpeg"), 25, loss=0.1) as lossy:
        assert_only_true_pictures(site, whole, lossy)
    assert site.metric("frames_dropped_total", camera="a", cause="damaged") > 0


def test_a_key_frame_may_be_further_off_than_the_timeout(site):
    with Rtsp(clip("h264", 130, gop=130), first_frame=1) as camera:
        site.configure({"a": {"source": camera.url()}}).start().wait_for_frames("a")
    assert camera.requests.count("PLAY") == 1 and "stalled" not in site.log()


def test_learning_holds_and_alarms_carry_across_reconnects(site):
    """Each session is shorter than the time to learn, and than the hold."""
    with Rtsp(clip("h264"), frames_per_session=10) as camera:
        health = {"learn": "2s", "hold": "2s"}
        site.configure({"a": {"source": camera.url(), "health": health}}).start()
        site.wait_for_state("a", "ok")
        camera.clip = clip("h264", look=SOFT)
        site.wait_for_state("a", "blurred")
        site.wait_for_frames("a", 15)
    states = [state for state in site.states("a") if state != "stalled"]
    assert set(states[states.index("blurred") :]) == {"blurred"}
    assert re.search(r"raised: blurred at \d{4}-\d\d-\d\d \d\d:\d\d:\d\d", site.log())


@pytest.mark.parametrize("codec", CODECS)
def test_health_works_on_key_frames_alone(site, codec):
    with Rtsp(clip(codec, 40), 30, codec=codec) as camera:
        source = {"uri": camera.url(), "decode": "keyframes"}
        site.configure({"a": {"source": source, "health": QUICK_HEALTH}}).start()
        site.wait_for_state("a", "ok")
        site.wait_for_frames("a", 6)
        assert len(set(pictures(site, "a"))) == 4
        camera.clip = clip(codec, 40, look=SOFT)
        site.wait_for_state("a", "blurred")
    assert "slow" not in site.log()
