#!/bin/sh
# Usage: sh files.sh put NAME FILE PATH [MODE] | try NAME FILE PATH | keep NAME PATH | restore NAME
set -eu
backup=/var/lib/kgen/backup/GUIDE-$2 installed=/var/lib/kgen/installed
keep() {
  grep -qsxF "$1" "$backup.list" && return
  (umask 077 && mkdir -p "$backup${1%/*}")
  [ ! -e "$1" ] || cp -p "$1" "$backup$1"
  echo "$1" >>"$backup.list"
}
untouched() {
  { cat $installed; dpkg-query -W -f '${Conffiles}\n'; rpm -qf --dump "$1"; containerd config default | md5sum; } |
    grep -e "$(md5sum <"$1" | cut -c 1-32)" -e "$(sha256sum <"$1" | cut -c 1-64)" ||
    { apk info -W "$1" && ! apk audit | grep -x "U ${1#/}"; }
} >/dev/null 2>&1
case $1 in
  keep) keep "$3" ;;
  try) cmp -s "$3" "$4" || [ ! -s "$4" ] || untouched "$4" || echo "edited: $4" ;;
  put) cmp -s "$3" "$4" && exit
    [ ! -s "$4" ] || untouched "$4" || { echo "stopped: $4 has settings of its own" >&2; exit 1; }
    keep "$4"; install -D -m "${5:-644}" "$3" "$4"; md5sum <"$3" >>$installed ;;
  restore) [ -e "$backup.list" ] || exit 0
    while read -r path; do
      if [ -e "$backup$path" ]; then cp -p "$backup$path" "$path"; else rm -f "$path"; fi
    done <"$backup.list"; rm -r "$backup" "$backup.list" ;;
esac
