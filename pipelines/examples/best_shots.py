#!/usr/bin/env python3
"""Prints each tracked object's sharpest frame so far, from DeepStream's user meta.

Usage: best_shots.py "gst-launch text that ends after residual objects=all"

It needs DeepStream and its stock Python binding, pyds.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

import gi

gi.require_version("Gst", "1.0")
import pyds
from gi.repository import Gst

RECORD = "GST_RESIDUAL.RECORD"

best: dict[tuple[str, int], float] = {}


def items(node: Any, kind: Any) -> Iterator[Any]:
    while node is not None:
        yield kind.cast(node.data)
        node = node.next


def records(buffer: Gst.Buffer) -> Iterator[dict[str, Any]]:
    batch = pyds.gst_buffer_get_nvds_batch_meta(hash(buffer))
    for frame in items(batch.frame_meta_list, pyds.NvDsFrameMeta):
        for meta in items(frame.frame_user_meta_list, pyds.NvDsUserMeta):
            if meta.base_meta.meta_type == pyds.nvds_get_user_meta_type(RECORD):
                yield json.loads(pyds.get_string(pyds.get_ptr(meta.user_meta_data)))


def on_batch(_pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
    for record in records(info.get_buffer()):
        for seen in record.get("objects", []):
            track = record["camera"], seen["id"]
            detail = seen["measures"].get("detail", 0)
            if seen["id"] is not None and detail > best.get(track, 0):
                best[track] = detail
                print(*track, "frame", record["frame"], seen["box"], f"{detail:.1f}")
    return Gst.PadProbeReturn.OK


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Gst.init([])
    pipeline = Gst.parse_launch(f"{sys.argv[1]} ! fakesink name=sink sync=false")
    pad = pipeline.get_by_name("sink").get_static_pad("sink")
    pad.add_probe(Gst.PadProbeType.BUFFER, on_batch)

    pipeline.set_state(Gst.State.PLAYING)
    ending = Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, ending)
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)


if __name__ == "__main__":
    main()
