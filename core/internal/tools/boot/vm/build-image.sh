#!/bin/sh
# Builds the guest into the working folder: root.img, vmlinuz and a static busybox.
# One Debian 12 tree holds both init systems and both runtimes, all disabled.
set -eu

packages=systemd,systemd-resolved,dbus,openrc,busybox-static,kmod,mount,procps,curl
packages=$packages,iproute2,iptables,conntrack,ethtool,socat
packages=$packages,runc,containerd,containernetworking-plugins,docker.io

# The kernel is unpacked, not installed: with NVMe disks it needs no initrd.
# shellcheck disable=SC2016 # mmdebstrap runs the hook.
kernel='export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"
apt-get download "$(apt-cache depends linux-image-cloud-amd64 | sed -n "s/.*Depends: //p")"'

mmdebstrap --mode=root --variant=essential --architectures=amd64 --include="$packages" \
  --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook="$kernel" bookworm root

dpkg-deb --extract linux-image-*.deb kernel
mv kernel/boot/vmlinuz-* vmlinuz
mv kernel/boot/config-* root/boot/
mv kernel/lib/modules root/usr/lib/
chroot root depmod "$(ls root/usr/lib/modules)"

rm -rf root/etc/systemd/system/*.wants root/etc/systemd/system/*.service root/etc/runlevels/*/*
echo node > root/etc/hostname
printf '127.0.0.1 localhost\n10.0.2.15 node\n' > root/etc/hosts
rm -f root/etc/resolv.conf
echo 'nameserver 10.0.2.2' > root/etc/resolv.conf
echo 6b67656e6b67656e6b67656e6b67656e > root/etc/machine-id
echo '/dev/nvme0n1 / ext4 defaults 0 0' > root/etc/fstab
mkdir root/tools

cp root/bin/busybox .
mkfs.ext4 -q -O ^has_journal -E lazy_itable_init=0 -d root root.img 12G
rm -rf root kernel linux-image-*.deb
