#!/usr/bin/env bash
# The .deb has its parts where the system looks for them, and depends on nothing of NVIDIA's.
# Usage: package_test.sh BUILD_DIRECTORY
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$CPACK" --config "$1/CPackConfig.cmake" -B "$work"
dpkg-deb --extract "$work"/gst-residual_*.deb "$work/root"
depends=$(dpkg-deb --field "$work"/gst-residual_*.deb Depends)
echo "$depends"

plugins=$(pkg-config --variable=pluginsdir gstreamer-1.0)
libdir=$(dirname "$plugins")
for part in "$plugins/libgstresidual.so" /usr/bin/gst-residual \
  "$libdir"/{libresidual.so.0,libgstresidual-1.0.so.0,cmake/gst-residual/gst-residual-config.cmake} \
  "$libdir"/pkgconfig/{residual,gstreamer-residual-1.0}.pc \
  /usr/include/{residual/engine.hpp,gstreamer-1.0/gst/residual/residual.h} \
  /usr/lib/{systemd/system/gst-residual.service,sysusers.d/gst-residual.conf} \
  /usr/share/{gst-residual/configs/{demo.yaml,schema.json},man/man1/gst-residual.1.gz}; do
  [[ -f $work/root$part ]] || { echo "The package lacks $part" && exit 1; }
done

for needed in libgstreamer1.0-0 libmosquitto gstreamer1.0-plugins-good; do
  [[ $depends == *"$needed"* ]] || { echo "The package does not depend on $needed" && exit 1; }
done
if grep -Ei 'cuda|nvidia|residual' <<<"$depends"; then exit 1; fi
