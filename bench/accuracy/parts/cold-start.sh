# shellcheck shell=bash disable=SC2154 # bench/accuracy/run sets the variables.
# Little training mail: each filter at its own default threshold, over ten draws.
heading Corpus 'Messages per class' 'hamsafe: false positives, %' 'caught, %' \
  'bogofilter: false positives, %' 'caught, %'
for corpus in "${corpora[@]}"; do
  for count in 50 200 1000; do
    rm -f "$work"/{ours,theirs}
    for seed in {1..10}; do
      vary "$corpus" draw $count "$seed"
      train_on "$varied"
      hamsafe_scores "$varied" >>"$work/ours"
      bogofilter_scores "$varied" "$work" >>"$work/theirs"
    done
    row "${corpus##*/}" $count "$(error_rates above 5 <"$work/ours")" \
      "$(error_rates above 0.99 <"$work/theirs")"
  done
done
