#!/bin/sh
# Builds a signed site in the layout of pkgs.k8s.io, in ./site, with the history of the real one.
# The packages are made up: each program prints its version.
set -eu
export HOME="$PWD" GNUPGHOME="$PWD/gnupg"
mkdir -m 700 gnupg
stable=site/core:/stable:

days_ago() { echo "faked-system-time $(($(date +%s) - $1 * 86400))" >gnupg/gpg.conf; }
new_key() { gpg --batch --passphrase '' --quick-generate-key "$1" rsa2048 sign 1y; }

# deb FOLDER NAME VERSION FILE [DEPENDS]
deb() {
  rm -rf tree
  mkdir -p "$1" tree/DEBIAN "tree$(dirname "$4")"
  printf '#!/bin/sh\necho v%s\n' "$3" >"tree$4"
  chmod -R 755 tree
  printf '%s\n' "Package: $2" "Version: $3-1.1" "Architecture: all" "Maintainer: test" "Description: test" \
    "${5:+Depends: $5}" >tree/DEBIAN/control
  dpkg-deb -Zgzip --build tree "$1"
}

# package FOLDER NAME VERSION FILE [DEPENDS] makes both kinds.
package() {
  deb "$1/deb" "$2" "$3" "$4" "${5:-}"
  printf '%s\n' "Name: $2" "Version: $3" "Release: 1.1" "Summary: test" "License: none" "BuildArch: noarch" "AutoReqProv: no" \
    "${5:+Requires: $5}" %description %install "install -D $PWD/tree$4 %{buildroot}$4" %files "$4" >spec
  rpmbuild --quiet -bb --nodeps --define "_rpmdir $PWD/$1/rpm" --define '__os_install_post %{nil}' spec
}

# sign FOLDER KEY
sign() {
  (cd "$1/deb" && apt-ftparchive packages . >Packages && apt-ftparchive release . >../Release)
  gpg --local-user "$2" --clearsign --output "$1/deb/InRelease" "$1/Release"
  rpmsign --define "__gpg $(command -v gpg)" --define "_gpg_name $2" --addsign "$1"/rpm/noarch/*.rpm
  createrepo_c --quiet --no-database "$1/rpm"
  gpg --armor --export isv:kubernetes | tee "$1/deb/Release.key" >"$1/rpm/repodata/repomd.xml.key"
}

# release MINOR KEY PATCH...
release() {
  minor=$1 key=$2
  shift 2
  for patch; do
    package "$stable/v$minor" kubelet "$minor.$patch" /usr/bin/kubelet 'kubernetes-cni, conntrack, iptables'
    package "$stable/v$minor" kubeadm "$minor.$patch" /usr/bin/kubeadm
    package "$stable/v$minor" kubectl "$minor.$patch" /usr/bin/kubectl
  done
  package "$stable/v$minor" kubernetes-cni 1.2.0 /opt/cni/bin/loopback
  sign "$stable/v$minor" "$key"
}

days_ago 700
new_key 'isv:kubernetes OBS Project <kubernetes@example.test>'
days_ago 600
release 1.27 isv:kubernetes 9 10
release 1.28 isv:kubernetes 0

# The key has expired. It is renewed, but only the minors that are published from now on serve that copy.
days_ago 30
gpg --quick-set-expire "$(gpg --with-colons --list-keys isv:kubernetes | grep -m 1 ^fpr | cut -d : -f 10)" 1y
new_key stranger
new_key distribution
days_ago 20
release 1.29 stranger 0
release 1.37 isv:kubernetes 0
mkdir site/release
printf v1.37.0 >site/release/stable-1.txt

# Only GnuPG 1 still makes the version 3 signatures that the real site had.
release 1.30 isv:kubernetes 0
mkdir -m 700 gnupg1
gpg --export-secret-keys isv:kubernetes | gpg1 --homedir gnupg1 --import
gpg1 --homedir gnupg1 --force-v3-sigs --digest-algo SHA256 --clearsign <"$stable/v1.30/Release" >"$stable/v1.30/deb/InRelease"

# The kubelet needs a package from each of two repositories of the distribution.
for name in conntrack iptables; do
  package "site/$name" "$name" 1.0 "/usr/sbin/$name"
  sign "site/$name" distribution
done
gpg --armor --export distribution >site/distribution.asc
