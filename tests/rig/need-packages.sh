#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Installs whichever of the Debian 12 packages in the given lists are missing.
set -eu

wanted=$(sed 's/#.*//' "$@" | tr -s ' \t\r' '\n' | sort -u | xargs)

if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
	other_system=yes
fi
if ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian: install the equivalents of these yourself: $wanted" >&2
	exit 0
fi

missing=
for package in $wanted; do
	dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
		missing="$missing $package"
done

if [ -n "${other_system:-}" ]; then
	[ -z "$missing" ] ||
		echo "This is not Debian 12, so nothing is installed for you. Missing:$missing" >&2
	exit 0
fi

# The rig finds the machine's mirror in apt's lists.
if [ -z "$missing" ] && [ -n "$(apt-get indextargets 'Label: Debian')" ]; then
	exit 0
fi

sudo=
if [ "$(id -u)" != 0 ]; then
	sudo=sudo
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo. As root: apt-get update; apt-get install$missing" >&2
		exit 1
	fi
fi
echo "Installing with ${sudo:+sudo }apt-get:${missing:- its package lists}" >&2
$sudo apt-get -q update || echo "Going on with the package lists that could be had" >&2
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends $missing
