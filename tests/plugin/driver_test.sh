#!/usr/bin/env bash
# The plugin registers under a broken NVIDIA driver, and uses the GPU once the driver is mended,
# with the same registry cache. Usage: driver_test.sh [DIRECTORY_WITH_A_WORKING_LIBCUDA]
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GST_REGISTRY=$work/registry.bin LD_LIBRARY_PATH=$work${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

launch() {
  gst-launch-1.0 videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8,width=64,height=48 ! \
    residual "$@" ! residualsink >"$work/log" 2>&1
}

expect() {
  grep -q -- "$1" "$work/log" || {
    echo "Expected '$1' in:" && cat "$work/log" && exit 1
  }
}

for contents in "" "not a library"; do
  printf %s "$contents" >"$work/libcuda.so.1"
  gst-inspect-1.0 residual >"$work/log"
  expect require-zero-copy

  launch backend=auto
  expect 'backend=cpu.*because CUDA is not available'
  expect '"backend":"cpu"'

  if launch backend=cuda; then echo "backend=cuda ran without a driver" && exit 1; fi
  expect 'backend=cuda is set, but CUDA is not available'
done

# In this order, libstdc++ throws through libunwind, although libgcc is there too.
LD_PRELOAD="libstdc++.so.6 libunwind.so.8" launch backend=auto
expect 'because CUDA is not available'

if (($# > 0)); then
  expect libcuda.so.1
  ln -sf "$1/libcuda.so.1" "$work/libcuda.so.1"
  launch backend=cuda
  expect '"backend":"cuda"'
fi
