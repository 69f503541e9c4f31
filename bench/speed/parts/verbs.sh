# shellcheck shell=bash disable=SC2154 # Variables come from bench/speed/run and measure.sh.
# The other commands, as whole processes.
train_both "$corpus/train" verbs
messages=("${test_mail[1]}"/*)
for verb in tokens explain; do
  repeat 50 "$hamsafe" $verb -c "$settings" "${messages[0]}"
  row "\`$verb\` on one message" "$wall_ms" ms
done
repeat 3 "$hamsafe" eval -c "$settings" --ham "$corpus/test/ham" --spam "$corpus/test/spam"
row "\`eval\` on $test_count messages" "$wall_ms" ms
once "$hamsafe" learn -c "$settings" spam "$corpus/test/spam"
row "\`learn\` on ${#messages[@]} messages" "$wall_s" s

repeat 50 "$hamsafe" check -c "$settings" "${messages[0]}"
row "\`check\` on one message, with those reports stored" "$wall_ms" ms
repeat 20 "$hamsafe" status -c "$settings"
row "\`status\`, with those reports stored" "$wall_ms" ms
repeat 20 "$hamsafe" learn -c "$settings" spam "${messages[0]}"
row "\`learn\` on one of them again" "$wall_ms" ms
once "$hamsafe" forget -c "$settings" "$corpus/test/spam"
row "\`forget\` on all of them" "$wall_s" s
