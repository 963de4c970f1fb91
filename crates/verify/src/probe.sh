# Runs in a proof's pod. It reports "@key value" lines; any other line is an error's text.
exec >/dev/termination-log 2>&1
set -eo pipefail
file="/volume/$RUN-data"

# Says what is mounted and counts what others have put there. It shows no name and no content.
survey() {
  awk '$5 == "/etc/hosts" { print "@node-device", $3 }
       $5 == "/volume" {
         for (i = 7; $i != "-"; i++);
         print "@device", $3; print "@root", $4; print "@type", $(i + 1)
       }' /proc/self/mountinfo
  stat -f -c '@blocks %S %b %a' /volume
  foreign=unknown
  if [ -r /volume ] && [ -x /volume ]; then
    foreign=$(find /volume -mindepth 1 -maxdepth 1 ! -name lost+found ! -name .snapshot ! -name "$RUN-*" | wc -l)
  fi
  echo "@foreign $foreign"
}

survey_or_leave() {
  survey
  [ "$foreign" = 0 ] || exit 0
}

digest() {
  sum=$(head -c 262144 "$1" | sha256sum)
  echo "@digest ${sum%% *}"
}

# The digest is of what was sent, not of what the volume kept.
write() {
  head -c 262144 /dev/urandom >/tmp/data
  dd if=/tmp/data of="$1" bs=65536 conv=fsync status=none
  digest /tmp/data
}

# Reports why a write was refused, if it was.
attempt() {
  refusal=$(dd if=/dev/zero of="$file-extra" bs=1048576 count="$1" conv=fsync status=none 2>&1) || echo "@refused $refusal"
  rm -f "$file-extra" 2>/dev/null || true
}

case "$ACTION" in
  look) survey ;;
  write) survey_or_leave; write "$file"; stat -c '@group %g' "$file" ;;
  read) survey; digest "$file" ;;
  write-read-only) survey_or_leave; digest "$file"; attempt 1 ;;
  overfill) survey_or_leave; attempt "$MEBIBYTES" ;;
  write-block) if [ -w /device ]; then write /device; else echo "@refused no permission"; fi ;;
  read-block) digest /device ;;
  hold) trap exit TERM; sleep 3600 & wait ;;
  count) survey; echo "@files $(find -L /volume -name '..*' -prune -o -type f -print | wc -l)" ;;
esac
