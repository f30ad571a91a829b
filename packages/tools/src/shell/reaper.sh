# Reads the process ids of rein's shells until rein is gone, then kills what is left in their sessions.
# $1 is the start of the marker in their environment, which rules out an id that the system has reused.
marker=$1 shells=' '
set --
while IFS= read -r line; do
  case $line in
    /*) set -- "$line" "$@" ;;
    closing) set -- ;;
    -*) shells="${shells%% ${line#-} *} ${shells#* ${line#-} }" ;;
    *) shells="$shells$line " ;;
  esac
done

[ "$shells" = ' ' ] || for file in $(grep -lsF -e "$marker" /proc/[0-9]*/environ); do
  read -r stat <"${file%environ}stat" || continue
  read -r _ _ group session _ <<END
${stat##*) }
END
  case $shells in *" $session "*) kill -s KILL -- "-$group" ;; esac
done

# The sandbox's placeholders, if rein had no chance to remove them.
[ $# = 0 ] || find "$@" -maxdepth 0 -empty \( -type d -o ! -perm -u=w \) -delete
