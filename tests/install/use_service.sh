#!/usr/bin/env bash
# fresh_root.sh runs this in its root, once that has the package and has booted.
set -euxo pipefail
[[ -f /usr/sbin/policy-rc.d && -d /run/systemd/system ]]
readonly config=/etc/gst-residual/config.yaml records=/var/log/gst-residual/records.jsonl
trap 'journalctl --no-pager --output=cat --unit=gst-residual' EXIT
cd /root

eventually() { timeout 60 bash -c "until $1; do sleep 0.2; done"; }
main_pid() { systemctl show --value --property=MainPID gst-residual; }

cat >site.yaml <<'END'
version: 1
cameras:
  ${FIRST}: {source: test, health: {learn: 1s}}
outputs: {jsonl: /var/log/gst-residual/records.jsonl, prometheus: {}}
END
echo FIRST=gate >passwords.env
install -D -m 644 site.yaml $config
install -m 600 passwords.env /etc/gst-residual/environment
systemctl enable --now gst-residual
eventually "grep -q '\"camera\":\"gate\"' $records && [[ -s /var/lib/gst-residual/gate.baseline ]]"
[[ $(stat --format=%U $records) == gst-residual ]]
first=$(main_pid)

touch /var/lib/gst-residual/gate.baseline.relearn
eventually "[[ ! -e /var/lib/gst-residual/gate.baseline.relearn ]]"

echo 'nonsense: 1' >>$config
if systemctl reload gst-residual; then exit 1; fi
sed 's/^outputs/  yard: {source: test}\n&/' site.yaml >$config
systemctl reload gst-residual
eventually "grep -q '\"camera\":\"yard\"' $records"

# As logrotate does.
mv $records $records.1
systemctl kill --signal=HUP gst-residual
eventually "[[ -s $records ]]"
[[ $(main_pid) == "$first" ]]

kill -KILL "$first"
rm $records
eventually "[[ -s $records ]]"

systemctl stop gst-residual
[[ $(systemctl show --value --property=Result gst-residual) == success ]]
