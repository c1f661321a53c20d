#!/bin/sh
# Usage: sh install-kubernetes.sh MINOR PACKAGE...
set -eu
minor=$1
shift
name=kubernetes-$minor
repository=https://pkgs.k8s.io/core:/stable:/v$minor
if command -v apt-get >/dev/null; then
  key=/etc/apt/keyrings/$name.asc
  list=/etc/apt/sources.list.d/$name.list
  install -d -m 755 /etc/apt/keyrings
  [ -e "$key" ] || curl -fsSL -o "$key" "$repository/deb/Release.key"
  grep -qrsF "$repository/" /etc/apt/sources.list /etc/apt/sources.list.d ||
    echo "deb [signed-by=$key] $repository/deb/ /" >>"$list"
  apt-get update
  for package; do
    apt-get install -y --allow-change-held-packages --allow-downgrades \
      -o Dpkg::Options::=--force-confold "$package=$minor.*"
    apt-mark hold "$package"
  done
else
  [ -e "/etc/yum.repos.d/$name.repo" ] || printf '%s\n' "[$name]" "name=Kubernetes $minor" \
    "baseurl=$repository/rpm/" gpgcheck=1 "gpgkey=$repository/rpm/repodata/repomd.xml.key" \
    "exclude=kubelet kubeadm kubectl" >"/etc/yum.repos.d/$name.repo"
  for package; do
    dnf install -y --setopt=disable_excludes=all "$package-$minor.*"
  done
fi
