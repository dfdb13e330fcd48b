#!/bin/sh
# arm64_root.sh FOLDER PACKAGE...: unpacks Debian's arm64 packages there, with all that they need.
set -eu
mkdir -p "$1/apt/lists/partial" "$1/apt/archives/partial"
root=$(cd "$1" && pwd)
shift
: >"$root/apt/status"
apt_get() {
	apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
		-o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$root/apt/lists" \
		-o Dir::State::status="$root/apt/status" -o Dir::Cache="$root/apt" "$@"
}
# A source may have nothing for arm64. If that matters, the next step fails.
apt_get update || :
apt_get install -y --download-only --no-install-recommends "$@"
for package in "$root"/apt/archives/*.deb; do
	dpkg -x "$package" "$root"
done
find "$root" -lname '/*' -exec sh -c 'for link; do ln -sfn "$0$(readlink "$link")" "$link"; done' "$root" {} +
rm -r "$root/apt"
