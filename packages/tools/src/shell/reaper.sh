# Reads the process ids of rein's shells until rein is gone, then kills what is left in their sessions.
# $1 is the start of the marker in their environment, which rules out an id that the system has reused.
shells=
while read -r shell; do shells="$shells $shell"; done
for file in $(grep -lsF -e "$1" /proc/[0-9]*/environ); do
  read -r stat <"${file%environ}stat" || continue
  set -- ${stat##*) }
  case "$shells " in *" $4 "*) kill -s KILL -- "-$3" ;; esac
done
