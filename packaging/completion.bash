# shellcheck shell=bash
# Bash completion for hamsafe. Commands and options come from the program's own help.
_hamsafe() {
  local program=$1 word=$2 previous=$3 verb=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
  elif [[ $word == -* ]]; then
    choices=$("$program" "$verb" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')
  elif [[ $previous == learn ]]; then
    choices='ham spam'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _hamsafe hamsafe
