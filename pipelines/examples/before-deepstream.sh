#!/bin/sh
# In front of DeepStream: one residual for each camera, before the muxer makes batches.
# Each record crosses the muxer as a user meta of its frame.
exec gst-launch-1.0 -q -e \
  nvarguscamerasrc ! 'video/x-raw(memory:NVMM),width=1920,height=1080' ! \
  residual camera=gate require-zero-copy=true ! mux.sink_0 \
  nvstreammux name=mux batch-size=1 width=1920 height=1080 live-source=true ! \
  nvinfer config-file-path="${1:?usage: before-deepstream.sh NVINFER_CONFIG}" ! \
  residualsink location=gate.jsonl
