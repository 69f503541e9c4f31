# shellcheck shell=bash
# bogofilter with its built-in parameters, for the benchmarks to source.

# bogofilter_scores CORPUS SCRATCH: trains on CORPUS/train, then prints the label and the score of
# each message in CORPUS/test.
bogofilter_scores() {
  local database=$2/bogofilter label
  rm -rf "$database" && mkdir "$database"
  find -L "$1/train/ham/cur" -type f | bogofilter_on "$database" -n
  find -L "$1/train/spam/cur" -type f | bogofilter_on "$database" -s
  for label in ham spam; do
    # -TT prints 16 decimals.
    find -L "$1/test/$label/cur" -type f | bogofilter_on "$database" -TT |
      awk -v label=$label '{ print label, $NF }'
  done
}

# Its exit codes 0, 1 and 2 are verdicts.
bogofilter_on() { bogofilter -C -d "$1" -k 64 --db-transaction=no -b "$2" || (($? < 3)); }
