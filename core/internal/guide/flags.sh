#!/bin/sh
# Usage: sh flags.sh test 'NAME|NAME' | change 'NAME|NAME' [FLAG...]
set -eu
action=$1 names=$2 file=/var/lib/kubelet/kubeadm-flags.env
shift 2
if grep -sHE "^[^#]*--($names)([= \"']|\$)" /etc/default/kubelet /etc/sysconfig/kubelet /etc/conf.d/kubelet \
  /etc/init.d/kubelet /etc/systemd/system/kubelet.service /etc/systemd/system/kubelet.service.d/*.conf | grep .; then
  echo "stopped: take the flags $names out of these lines" >&2
  exit 1
fi
[ "$action" = change ] && [ -e $file ] || exit 0
set -f
# shellcheck source=/dev/null
. $file
for flag in $KUBELET_KUBEADM_ARGS; do
  echo "$flag" | grep -qE "^--($names)(=|\$)" || set -- "$@" "$flag"
done
echo "KUBELET_KUBEADM_ARGS=\"$*\"" >$file
