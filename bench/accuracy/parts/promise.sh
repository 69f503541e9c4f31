# shellcheck shell=bash disable=SC2154 # bench/accuracy/run sets the variables.
# The installed model's false positives at each target, and what its caution costs.
heading Corpus Target 'False positives, %' 'Chance allows, %' 'Missed, %' 'Missed at a tenth, %'
for corpus in "${corpora[@]}"; do
  train_on "$corpus"
  for target in 0.1 0.5 1; do
    set_target $target
    rates=$(hamsafe_scores "$corpus" | error_rates promise $target)
    row "${corpus##*/}" "$target%" "$rates"
  done
done
