#!/usr/bin/env bash
# Builds the example as a user would, against an installed copy of the project.
# Usage: c_example_test.sh sharpest.c BUILD_DIRECTORY
set -euo pipefail
example=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$CMAKE" --install "$2" --prefix "$scratch/prefix" >/dev/null
libdir=$(dirname "$(find "$scratch/prefix" -name libgstresidual-1.0.so)")
export PKG_CONFIG_PATH=$libdir/pkgconfig LD_LIBRARY_PATH=$libdir
export GST_PLUGIN_PATH=$libdir/gstreamer-1.0:$scratch/plugins GST_REGISTRY=$scratch/registry.bin

mkdir plugins
read -ra flags <<<"$CFLAGS $(pkg-config --cflags --libs gstreamer-residual-1.0 gstreamer-base-1.0)"
echo "#include <gst/residual/residual.h>" | "$CC" -x c -std=c99 -pedantic-errors -fsyntax-only - "${flags[@]}"
"$CC" -Wall -Wextra -Werror -shared -fPIC "$example" -o plugins/libgstsharpest.so "${flags[@]}"

measure() {
  gst-launch-1.0 -q videotestsrc pattern=ball num-buffers=60 ! residual ! "$1" ! residualsink
}
expected=$(measure identity | jq -cs 'reduce .[] as $record ([];
  if $record.measures.sharpness > (.[-1].measures.sharpness // 0) then . + [$record] else . end)
  | map(.frame)')
kept=$(measure sharpest | jq -cs 'map(.frame)')
echo "kept frames $kept, and expected $expected"
[[ $kept == "$expected" ]]
jq -e 'length > 1 and length < 60' <<<"$kept"
