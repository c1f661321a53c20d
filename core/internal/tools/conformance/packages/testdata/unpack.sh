#!/bin/sh
# Usage: sh unpack.sh SUITE PACKAGE...
# Unpacks Debian's packages, with all that they need, into ./root. None is installed, so its package databases start empty.
set -eu
suite=$1
shift
mkdir -p apt/lists/partial apt/archives/partial apt/none
touch apt/status
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $suite main" >apt/sources.list
# This keeps the machine's settings for reaching Debian, and drops its sources, its state and its hooks.
cat >apt/config <<END
Dir { State "$PWD/apt"; State::status "$PWD/apt/status"; Cache "$PWD/apt"; };
Dir::Etc { SourceList "$PWD/apt/sources.list"; SourceParts "$PWD/apt/none"; PreferencesParts "$PWD/apt/none"; };
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
Acquire::Languages "none";
END
apt-get -c apt/config -qq update --error-on=any
apt-get -c apt/config -qq install --download-only --no-install-recommends \
  dash coreutils diffutils findutils grep sed mawk libc-bin curl "$@"

for folder in bin sbin lib lib64; do
  mkdir -p "root/usr/$folder"
  ln -s "usr/$folder" "root/$folder"
done
for package in apt/archives/*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar -x -C root --keep-directory-symlink --exclude=./usr/share/doc --exclude=./usr/share/locale
done
rm -r apt

cd root
mkdir -p dev proc root run tmp var/tmp var/log etc/ssl/certs etc/yum.repos.d etc/rpm
chmod 1777 tmp var/tmp
echo '%_dbpath /var/lib/rpm' >etc/rpm/macros
ln -s mawk usr/bin/awk
[ ! -e usr/bin/dnf5 ] || ln -sf dnf5 usr/bin/dnf
if [ -e usr/bin/dnf-3 ]; then
  ln -sf dnf-3 usr/bin/dnf
  # Compile its Python once, not in every test.
  unshare --net --mount --root . /usr/bin/env -i /usr/bin/python3 -c 'import dnf.cli.main'
fi
# apt checks signatures as _apt, who must be able to read the key.
printf '%s\n' root:x:0:0::/root:/bin/sh _apt:x:42:65534::/nonexistent:/bin/false >etc/passwd
printf '%s\n' root:x:0: nogroup:x:65534: >etc/group
