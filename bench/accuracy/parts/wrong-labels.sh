# shellcheck shell=bash disable=SC2154 # bench/accuracy/run sets the variables.
# Spam missed when some of the training mail is in the wrong folder.
heading Corpus 'Wrong labels' hamsafe 'With a symmetric cost' bogofilter
for corpus in "${corpora[@]}"; do
  for class in spam ham; do
    for percent in 3 10; do
      vary "$corpus" misfile $class $percent
      train_on "$varied"
      [[ $class == spam ]] && what='of the spam filed as ham' || what='more "spam" that is ham'
      row "${corpus##*/}" "$percent% $what" "$(hamsafe_scores "$varied" | error_rates missed)" \
        "$(symmetric_scores "$varied" | error_rates missed)" \
        "$(bogofilter_scores "$varied" "$work" | error_rates missed)"
    done
  done
done
