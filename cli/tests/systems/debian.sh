#!/bin/sh
# debian.sh FOLDER RELEASE COMMAND...: as root, runs a command in a copy of this source tree, on a
# release of Debian that is installed in that folder.
set -eu
root=$1 release=$2
shift 2
[ -e "$root/src" ] || debootstrap --variant=minbase "$release" "$root" >&2
mkdir -p "$root/src"
git ls-files -z | tar -c --null -T - | tar -x -C "$root/src"
# The mounts end with the command.
# shellcheck disable=SC2016
exec unshare --mount sh -ec '
	for folder in dev proc sys; do mount --rbind "/$folder" "$0/$folder"; done
	exec chroot "$0" env -C /src PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 "$@"' "$root" "$@"
