#!/usr/bin/env bash
# Tries the project on a fresh system: a minimal debootstrap root, which it removes afterwards.
# Run it as root.
#
#   fresh_root.sh package DEB [VIDEO]  installs the package, runs the main job, and purges it
#   fresh_root.sh service DEB          installs it, boots with systemd-nspawn, and uses the service
#   fresh_root.sh readme               clones the last commit, and runs the README's two commands
#
# SUITE and MIRROR default to this system's. DEBOOTSTRAP_OPTIONS go to debootstrap, and TMPDIR
# holds the root. With KEEP_ROOT=1, the root stays.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

case ${1-}:$# in
  package:[23] | service:2 | readme:1) ;;
  *) echo "usage: $0 package DEB [VIDEO] | service DEB | readme" >&2 && exit 2 ;;
esac

suite=${SUITE:-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)}
# shellcheck disable=SC2016 # apt expands it.
mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' "Release: $suite" | sed -n 1p)}
read -ra options <<<"${DEBOOTSTRAP_OPTIONS-}"

root=$(mktemp -d "${TMPDIR:-/var/tmp}/gst-residual-root.XXXXXX")
chmod 755 "$root"
[[ ${KEEP_ROOT-} ]] || trap 'rm -rf --one-file-system "$root"' EXIT

# Every mount and process belongs to these namespaces, and ends with the command.
isolated() { unshare --mount-proc --pid --fork --kill-child "$@"; }
inside() {
  # shellcheck disable=SC2016 # The shell in the root expands it.
  isolated --root="$root" env -i HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
    PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -ec \
    'mount -t devpts -o ptmxmode=666 none /dev/pts; mount -t tmpfs none /dev/shm; "$@"' sh "$@"
}

try_package() {
  cp "$1" "$root/tmp/package.deb"
  (($# < 2)) || cp "$2" "$root/tmp/video.mp4"
  cp "$here/use_package.sh" "$root/tmp"
  inside /tmp/use_package.sh
}

try_service() {
  cp "$1" "$root/root/package.deb"
  cp "$here/use_service.sh" "$root/root"
  inside apt-get install -qq --no-install-recommends systemd init-system-helpers /root/package.deb >/dev/null
  systemd-nspawn --quiet --directory="$root" --private-network --register=no --keep-unit \
    --link-journal=no --boot -- systemd.show_status=no systemd.run=/root/use_service.sh
}

try_readme() {
  git clone --quiet --bare --no-local "$here/../.." "$root/srv/gst-residual.git"
  inside sh -ec 'apt-get install -qq --no-install-recommends git sudo
    useradd --create-home newcomer
    chown -R newcomer /srv/gst-residual.git
    echo "newcomer ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/newcomer'
  inside su --login newcomer --command 'set -ex
    git clone file:///srv/gst-residual.git
    cd gst-residual
    pipelines/quickstart.sh
    tests/run.sh'
}

echo "== $suite in $root"
isolated debootstrap --variant=minbase "${options[@]}" "$suite" "$root" "$mirror" |
  tail -n 3
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d" # Start no services.
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
echo "127.0.0.1 localhost $HOSTNAME" >"$root/etc/hosts"
inside apt-get update -qq
"try_$1" "${@:2}"
echo "== $1 passed on $suite"
