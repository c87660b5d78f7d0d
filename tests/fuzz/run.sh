#!/usr/bin/env bash
# run.sh [SECONDS [TARGET...]] fuzzes each target in turn, with libFuzzer, ASan and UBSan.
# It needs the [ci] group of packages.txt. The config target also needs the ordinary build.
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../../cmake/build.sh"

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(filters grid roi baseline config)
export GST_PLUGIN_PATH=$build/lib/gstreamer-1.0
export TMPDIR=/dev/shm # Storing a baseline waits for the disk.
fuzzers=$root/build-fuzz

CC=clang CXX=clang++ cmake -S "$root" -B "$fuzzers" -G Ninja --log-level=WARNING \
  -DRESIDUAL_LIBFUZZER=ON -DRESIDUAL_CUDA=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 \
-gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined,fuzzer-no-link \
-fno-sanitize-recover=all"

for target in "${targets[@]}"; do
  cmake --build "$fuzzers" --target "fuzz-$target"
  mkdir -p "$fuzzers/corpus/$target"
  log=$fuzzers/$target.log
  TIMEFORMAT="$target: %R s, of which the CPU gave %U s (user) and %S s (system)"
  # Left to grow by themselves, the inputs of a slow target would stay under 1 KiB.
  time "$fuzzers/bin/fuzz-$target" -max_total_time="$seconds" -max_len=8192 -len_control=0 \
    -timeout=20 -print_funcs=0 -dict="$root/tests/fuzz/words.dict" \
    -artifact_prefix="$fuzzers/$target-" \
    "$fuzzers/corpus/$target" "$root/tests/fuzz/corpus/$target" 2>"$log" ||
    { grep -v '^#[0-9]' "$log" | tail -n 80 && exit 1; }
  grep DONE "$log"
done
