# shellcheck shell=bash
# SpamAssassin with its Bayes and its rules that need no network, for the benchmarks to source.

# spamassassin_scores CORPUS SCRATCH: trains on CORPUS/train, then prints the label, the total score
# and the Bayes probability of each message in CORPUS/test.
spamassassin_scores() {
  local site=$2/spamassassin label
  rm -rf "$site" && mkdir "$site"
  cp /etc/spamassassin/*.pre /etc/spamassassin/*.cf "$site"
  cat >"$site/zz_offline.cf" <<END
dns_available no
dns_server 127.0.0.1
skip_rbl_checks 1
skip_uribl_checks 1
use_pyzor 0
use_razor2 0
bayes_path $site/bayes
bayes_auto_learn 0
bayes_auto_expire 0
lock_method flock
report_safe 0
END
  : >"$site/prefs"
  local options=(-L "--siteconfigpath=$site" -p "$site/prefs")
  for label in ham spam; do
    HOME=$site sa-learn "${options[@]}" --no-sync --max-size 0 "--$label" "$1/train/$label/cur" >&2
  done
  HOME=$site sa-learn "${options[@]}" --sync >&2
  for label in ham spam; do
    # Its headers round both numbers, and ties would count against it. The debug log does not.
    { HOME=$site spamassassin "${options[@]}" -D bayes,check "$1/test/$label/cur" >/dev/null; } 2>&1 |
      awk -v label=$label 'BEGIN { bayes = 0.5 }
        / dbg: bayes: score = / { bayes = $NF }
        / dbg: check: is spam\? score=/ { print label, substr($(NF - 1), 7), bayes; bayes = 0.5 }'
  done
}
