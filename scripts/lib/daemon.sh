# shellcheck shell=bash
# Waiting for servers and stopping them, for the scripts that source this file.

# await COMMAND...: runs it until it succeeds, for up to a minute.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2; return 1; }
    sleep 0.05
  done
}

# is_listening unix:PATH | inet:ADDRESS:PORT
is_listening() {
  local where=${1#*:}
  if [[ $1 == unix:* ]]; then
    [[ -n $(ss -Hlx src "$where") ]]
  else
    [[ -n $(ss -Hltn sport "${where##*:}") ]]
  fi
}

# stop PID: ends a child of this shell and waits for it.
stop() {
  kill "$1" 2>/dev/null || true
  wait "$1" 2>/dev/null || true
}

# queue_is_empty FOLDER: whether that private Postfix has passed on all its mail.
queue_is_empty() {
  [[ -z $(find "$1"/queue/{incoming,active,deferred} -type f -print -quit 2>/dev/null) ]]
}
