#!/bin/sh
# Unpacks Debian's Dovecot and Alertmanager, and the libraries that they lack here, into a folder. Since nothing is
# installed, it needs no root, and no service starts now or at the next boot.
# Usage: unpack-peers.sh FOLDER
set -eu

folder=$1
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial"

apt() {
  apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o Debug::NoLocking=1 \
    -o APT::Sandbox::User="$(id -un)" "$@"
}

apt update
apt install --download-only --reinstall --no-install-recommends dovecot-core dovecot-imapd prometheus-alertmanager
for package in "$work"/archives/*.deb; do dpkg --extract "$package" "$work/root"; done

# The programs have these paths built in. Each becomes one of the same length that starts at the working directory.
built_in='/usr/(lib/dovecot/modules|bin/doveconf|share/prometheus/alertmanager)'
export LC_ALL=C
grep -rlZE "$built_in" "$work/root/usr" | xargs -0 sed -i -E "s,$built_in,usr//\\1,g"
mv "$work/root" "$folder"
