# shellcheck shell=bash disable=SC2034 # It shares its variables with the scripts that source it.
# What the install tests share. They change /etc, /usr and /var, so they run in scripts/sandbox.
set -euo pipefail
[[ $(findmnt --noheadings --output SOURCE /var | tail -n 1) == sandbox ]] ||
  { echo "run this in scripts/sandbox" >&2; exit 64; }
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND"; tail -n 20 /var/log/test-*' ERR
set -o errtrace
# shellcheck source=scripts/lib/daemon.sh
source scripts/lib/daemon.sh

clone=$1/clone
work=/run/test
mkdir "$work"
"$2" "$work/mail" 600 latin 150 0 >/dev/null

# The sandbox starts as a copy of this machine, which may have a hamsafe and a Postfix of its own.
dpkg --purge hamsafe &>/dev/null
rm -rf /etc/hamsafe /var/lib/hamsafe /usr/local/bin/hamsafe
for folder in /var/spool/postfix /var/mail; do mount -t tmpfs -o mode=755 empty $folder; done

# Proves that the installed files need neither the checkout nor the build.
hide_source() {
  cd /
  mount -t tmpfs empty "$clone"
  mount -t tmpfs empty "$OLDPWD"
}

start_stock_postfix() {
  cp /usr/share/postfix/main.cf.debian /etc/postfix/main.cf
  cp /usr/share/postfix/master.cf.dist /etc/postfix/master.cf
  postconf -e mydestination=example.org inet_protocols=ipv4 alias_maps= alias_database= \
    smtpd_peername_lookup=no maillog_file=/var/log/test-postfix
  [[ $(postconf -Fh smtp/inet/chroot) == y ]]
  chmod 1777 /var/mail
  useradd reader
  postfix start &>/dev/null
}

# run_unit FILE: runs a service's commands with its capabilities and its read-only system, as there
# is no systemd to do so.
run_unit() {
  local command capabilities writable
  command=$(sed -n 's/^ExecStartPre=+//p' "$1")
  sh -c "$command"
  command=$(sed -n 's/^ExecStart=//p' "$1")
  capabilities=$(sed -n '/^CapabilityBoundingSet=/{s/.*=//; s/ *CAP_/,+/g; s/.*/\L&/p}' "$1")
  writable=$(sed -n '/^ReadWritePaths=/{s/.*=//; s/-\//\//g; p}' "$1")
  exec unshare --mount sh -ec "
    for path in $writable; do mount --bind \$path \$path; done
    for path in /etc /usr /var /var/spool/postfix; do mount -o remount,bind,ro \$path; done
    exec setpriv --no-new-privs --bounding-set -all$capabilities $command"
}

has_mail() { [[ $(grep -c '^From ' /var/mail/reader 2>/dev/null) == "$1" ]]; }

# deliver FILE: sends it, and prints the verdict that it arrives with, if any.
deliver() {
  rm -f /var/mail/reader
  smtp-source -f sender@example.com -t reader@example.org -F "$1" 127.0.0.1:25
  await has_mail 1
  sed -n 's/^X-Spam-Status: \([A-Za-z]*\).*/\1/p' /var/mail/reader
}

# protect_postfix UNIT: the three steps of docs/install.md, and mail through them.
protect_postfix() {
  start_stock_postfix
  hamsafe train --ham $work/mail/ham --spam $work/mail/spam
  (run_unit "$1") &>/var/log/test-hamsafe &
  daemon=$!
  postconf 'smtpd_milters = { unix:hamsafe/milter.sock, default_action=accept, connect_timeout=10s, command_timeout=10s, content_timeout=30s }'
  postfix reload &>/dev/null

  await grep -q event=ready /var/log/test-hamsafe
  [[ $(ps -o user= -p $daemon) == hamsafe ]]
  hamsafe check $work/mail/{ham,spam} | sort -t $'\t' -k 3g | cut -f 1 >$work/ranked
  ham=$(head -n 1 $work/ranked) spam=$(tail -n 1 $work/ranked)
  [[ $(deliver "$ham") == No && $(deliver "$spam") == Yes ]]
  runuser -u reader -- test ! -w /var/spool/postfix/hamsafe/milter.sock -a ! -r /var/lib/hamsafe/model

  stop $daemon
  local verdict
  verdict=$(deliver "$spam")
  [[ ! $verdict ]]
}
