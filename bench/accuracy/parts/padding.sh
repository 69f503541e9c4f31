# shellcheck shell=bash disable=SC2154 # bench/accuracy/run sets the variables.
# Spam missed when each test spam also carries the 200 commonest words of the site's ham.
heading Corpus Padding hamsafe bogofilter
for corpus in "${corpora[@]}"; do
  train_on "$corpus"
  for how in visible hidden; do
    vary "$corpus" pad $how
    row "${corpus##*/}" $how "$(hamsafe_scores "$varied" | error_rates missed)" \
      "$(bogofilter_scores "$varied" "$work" | error_rates missed)"
  done
done
