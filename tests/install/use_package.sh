#!/usr/bin/env bash
# fresh_root.sh runs this inside its root, with /tmp/package.deb and perhaps /tmp/video.mp4 there.
set -euxo pipefail
[[ -f /tmp/package.deb && -f /usr/sbin/policy-rc.d ]]
readonly configs=/usr/share/gst-residual/configs
cd /tmp

apt-get install -qq --no-install-recommends ./package.deb >apt.log
gst-residual doctor
gst-launch-1.0 -q videotestsrc num-buffers=3 ! residual ! residualhealth ! residualoverlay ! \
  residualsink | grep -c '"sharpness":'

[[ -f video.mp4 ]] || gst-launch-1.0 -q videotestsrc num-buffers=30 ! avenc_mpeg4 ! mp4mux ! \
  filesink location=video.mp4
cp $configs/file.yaml .
gst-residual run file.yaml
grep -c '"sharpness":' records.jsonl

gst-residual run $configs/demo.yaml 2>&1 | tee demo.log
grep -q blurred demo.log

# With systemd there, installing again makes the service's user.
apt-get install -qq --no-install-recommends systemd man-db >apt.log
dpkg --install package.deb
id gst-residual
systemd-analyze verify gst-residual.service
man gst-residual | grep 'EXIT STATUS'

apt-get purge -qq gst-residual
if gst-inspect-1.0 --exists residual; then exit 1; fi
[[ -z $(find /usr /etc -iname '*residual*') ]]
