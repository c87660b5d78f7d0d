"""Takes several videos through NVIDIA's real decoder, muxer, converter and demuxer.

python3 tests/plugin/deepstream/nvidia_pipeline.py BLURRED.mp4 HEALTHY.mp4...

The first must go out of focus after 12 s or more. It needs a GPU, those elements and
gst-launch-1.0. docs/deepstream.md says how to set it up.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

MEASURE = "residual require-zero-copy=true temporal=true"
HEALTH = "residualhealth learn=8 hold=3"
CONVERT = "nvvideoconvert ! video/x-raw(memory:NVMM),format=RGBA"


def decode(video):
    return f"filesrc location={video} ! qtdemux ! h264parse ! nvv4l2decoder"


def records_by_camera(pipeline):
    """SINK in the text stands for a residualsink."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "records.jsonl")
        sink = f"residualsink tiles=true async=false location={path}"
        command = ["gst-launch-1.0", "-q", *pipeline.replace("SINK", sink).split()]
        subprocess.run(command, check=True, timeout=60, stdout=subprocess.DEVNULL)
        cameras = defaultdict(list)
        for line in path.read_text().splitlines():
            record = json.loads(line)
            cameras[record["camera"]].append(record)
    return cameras


def check(name, pipeline, expected):
    cameras = records_by_camera(pipeline)
    assert sorted(cameras) == sorted(expected), sorted(cameras)
    for camera, on_cpu in expected.items():
        records = cameras[camera]
        assert len(records) == len(on_cpu) > 0, (camera, len(records), len(on_cpu))
        for field in ("frame", "pts_ns", "width", "height", "filters"):
            assert [r[field] for r in records] == [r[field] for r in on_cpu], field
        assert {(r["memory"], r["copied_bytes"]) for r in records} == {("nvmm", 0)}
        alarms = {alarm for r in records for alarm in r["health"]["alarms"]}
        assert alarms == ({"blurred"} if camera == "site-0" else set()), (
            camera,
            alarms,
        )
    frames = sum(map(len, cameras.values()))
    print(f"{name}: {frames} frames equal the CPU's, and only site-0 is blurred")


def main(*videos):
    pads = range(len(videos))
    expected = {}
    for pad in pads:
        expected |= records_by_camera(
            f"{decode(videos[pad])} ! nvvideoconvert ! video/x-raw,format=NV12 ! "
            f"residual backend=cpu temporal=true camera=site-{pad} ! SINK"
        )

    def muxed(each=""):
        inputs = (
            f"{decode(videos[pad])} ! {each.format(pad)} mux.sink_{pad}" for pad in pads
        )
        return f"{' '.join(inputs)} nvstreammux name=mux batch-size={len(videos)}"

    def demuxed(each=""):
        outputs = (f"demux.src_{pad} ! queue ! {each.format(pad)} SINK" for pad in pads)
        return f"nvstreamdemux name=demux {' '.join(outputs)}"

    after = f"{muxed()} ! {MEASURE} camera=site ! {HEALTH}"
    before = muxed(MEASURE + " camera=site-{} !")
    check("after the muxer", f"{after} ! {CONVERT} ! SINK", expected)
    check("before the muxer", f"{before} ! {HEALTH} ! {CONVERT} ! SINK", expected)
    check("read after the demuxer", f"{after} ! {demuxed()}", expected)
    each = f"{MEASURE} camera=site-{{}} ! {HEALTH} !"
    check("measured after the demuxer", f"{muxed()} ! {demuxed(each)}", expected)


main(*sys.argv[1:])
