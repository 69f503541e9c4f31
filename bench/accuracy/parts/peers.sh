# shellcheck shell=bash disable=SC2154 # bench/accuracy/run sets the variables.
# Spam missed by each filter, with each peer in each of its modes.

# rspamd_scores CORPUS SCRATCH LEARNING_MODE
rspamd_scores() {
  local label
  rm -rf "$2/rspamd"
  rspamd_start "$2/rspamd"
  rspamd_learn "$1/train/ham/cur" "$1/train/spam/cur" "$3"
  for label in ham spam; do
    rspamd_score "$1/test/$label/cur" | awk -F '\t' -v label=$label '{ print label, $2, $3 }'
  done
  rspamd_stop
}

# peer_missed CORPUS COLUMN PEER [MODE]
peer_missed() {
  local kept=$build/peer-scores/${1##*/}.$3${4:+.$4}
  if [[ ! -s $kept ]]; then
    mkdir -p "${kept%/*}"
    "$3_scores" "$1" "$work" "${4:-}" >"$work/scores"
    (($(wc -l <"$work/scores") == $(find -L "$1"/test/*/cur -type f | wc -l))) ||
      { echo "$3 did not score every message of $1" >&2; return 1; }
    mv "$work/scores" "$kept"
  fi
  cut -d ' ' -f "1,$2" "$kept" | error_rates missed
}

hamsafe_missed() { train_on "$@" && hamsafe_scores "$1" | error_rates missed; }
model_size() { train_on "$1" && stat -c %s "$work/model" | awk '{ printf "%.2f", $1 / 1e6 }'; }
bogofilter_missed() { bogofilter_scores "$1" "$work" | error_rates missed; }

# across TITLE FUNCTION [ARGUMENT...]: a row with the function's result on each corpus.
across() {
  local corpus cells=()
  for corpus in "${corpora[@]}"; do cells+=("$("$2" "$corpus" "${@:3}")"); done
  row "$1" "${cells[@]}"
}

heading 'Missed, %' "${corpora[@]##*/}"
across '**hamsafe**' hamsafe_missed
across 'hamsafe, 4,000 stumps' hamsafe_missed --max-stumps 4000
across 'bogofilter' bogofilter_missed
across 'SpamAssassin, Bayes alone' peer_missed 3 spamassassin
across 'SpamAssassin, with rules' peer_missed 2 spamassassin
across 'rspamd, Bayes alone, learning all mail' peer_missed 3 rspamd bulk
across 'rspamd, Bayes alone, learning its mistakes' peer_missed 3 rspamd default
across 'rspamd, with rules, learning all mail' peer_missed 2 rspamd bulk
across 'rspamd, with rules, learning its mistakes' peer_missed 2 rspamd default
across "hamsafe's model, MB" model_size
