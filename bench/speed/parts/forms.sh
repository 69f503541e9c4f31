# shellcheck shell=bash disable=SC2154 # Variables come from bench/speed/run and measure.sh.
# `check` on other forms of mailbox and other kinds of text.
train_both "$corpus/train" forms
mkdir "$work/forms/plain"
find -L "${test_mail[@]}" -type f | sort | sed -n "1~$((2 * shrink))p" |
  xargs -d '\n' cp -t "$work/forms/plain"
count=$(find "$work/forms/plain" -type f | wc -l)
repeat 5 "$hamsafe" check -c "$settings" "$work/forms/plain"
plain_ms=$(calculate "$cpu_ms / $count")

awk 'FNR == 1 { print (NR > 1 ? "\n" : "") "From a@example.com Mon Jan  1 00:00:00 2024" }
  FNR == 1 && /^From / { next } { sub(/^>*From /, ">&"); print }' \
  "$work/forms/plain"/* >"$work/forms/mbox"
for compressor in gzip bzip2 xz 'zstd --rm'; do
  cp -r "$work/forms/plain" "$work/forms/${compressor% *}"
  $compressor -q "$work/forms/${compressor% *}"/*
done
for form in mbox gzip bzip2 xz zstd; do
  repeat 5 "$hamsafe" check -c "$settings" "$work/forms/$form"
  row "\`check\` CPU per message, $form" "$(calculate "$cpu_ms / $count")" ms \
    'plain files' "$plain_ms"
done

# Style, messages, words in each, and a name. hamsafe's limits end its reading of the largest.
for kind in 'latin 2000 400 Latin text' 'cyrillic 2000 400 Cyrillic text' \
  'chinese 2000 400 Chinese text' 'html 200 7000 HTML of 100 kB' 'html 4 350000 HTML of 5 MB'; do
  read -r style count words name <<<"$kind"
  count=$(((count + shrink - 1) / shrink))
  rm -rf "$work/forms/text"
  "$tools/generate_mail" "$work/forms/text" "$count" "$style" "$words" >/dev/null
  repeat 1 "${bogofilter[@]}" -TT -B "$work"/forms/text/{ham,spam}
  peer_ms=$cpu_ms
  repeat 5 "$hamsafe" check -c "$settings" "$work"/forms/text/{ham,spam}
  row "\`check\` CPU per message, $name" "$(calculate "$cpu_ms / $count")" ms \
    bogofilter "$(calculate "$peer_ms / $count")"
done
