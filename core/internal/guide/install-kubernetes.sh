#!/bin/sh
# Usage: sh install-kubernetes.sh MINOR PACKAGE...
set -eu
minor=$1; shift
site=https://pkgs.k8s.io/core:/stable:
# Only this run knows the repository, so it cannot break other updates when its key expires.
work=$(mktemp -d /run/kubernetes.XXXXXX)
trap 'rm -rf "$work"' EXIT
# One key signs every minor. Only maintained minors serve its renewed copy; Debian 13 also needs the old one.
newest=$(curl -fsSL https://dl.k8s.io/release/stable-1.txt | cut -d . -f 1,2)
{ curl -fsSL "$site/$newest/deb/Release.key" && echo; curl -fsSL "$site/v$minor/deb/Release.key"; } >"$work/key.asc"
if command -v apt-get >/dev/null; then
  cd /etc/apt/sources.list.d
  # Remove the lists that this script used to leave. Then copy the other sources, but not those of pkgs.k8s.io.
  grep -sLvx "deb .signed-by=/etc/apt/keyrings/kubernetes-1\.[0-9]*\.asc. $site/.*" kubernetes-1.*.list | xargs rm -f
  grep -sL '^[^#]*pkgs\.k8s\.io' ./*.sources | xargs -rI {} cp {} "$work"
  grep -shv '^[^#]*pkgs\.k8s\.io' ../sources.list ./*.list >"$work/all.list" || true
  echo "deb [signed-by=$work/key.asc] $site/v$minor/deb/ /" >>"$work/all.list"
  chmod -R a+rX "$work"
  apt_get() { apt-get "$@" -oDir::Etc::SourceList=/dev/null -oDir::Etc::SourceParts="$work"; }
  apt_get update --no-list-cleanup
  for package; do
    apt_get install -y --allow-change-held-packages --allow-downgrades -oDpkg::Options::=--force-confold "$package=$minor.*"
    apt-mark hold "$package"
  done
else
  rpm -qa gpg-pubkey 'summary=*isv:kubernetes*' | xargs -r rpm -e --allmatches # An import does not replace an expired copy.
  rpm --import "$work/key.asc"
  for package; do
    dnf install -y --repofrompath="kgen,$site/v$minor/rpm/" --setopt=kgen.gpgcheck=1 --setopt=disable_excludes=main "$package-$minor.*"
  done
fi
