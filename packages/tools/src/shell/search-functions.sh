# grep and find, for bash and zsh. Each uses the embedded program only with arguments that are known to give the same
# lines and status. $__rein_search is the directory that holds it.

# ugrep has its own ways with byte order marks, binary files and paths. So it only finds the files that hold the
# literal, and the system's grep runs the original command on just those.
grep() {
  local -a __rein_only
  __rein_narrow "$@" || __rein_only=()
  command grep ${__rein_only[@]+"${__rein_only[@]}"} "$@"
}

__rein_narrow() {
  [[ -z ${ZSH_VERSION-} ]] || emulate -L ksh
  local word literal= recursive= names= wide
  local -a places
  places=()
  for word; do
    case $word in
      --color=auto | --color=never) ;;
      --exclude-dir=.* | --exclude-dir=*[!A-Za-z0-9_-]*) ;;
      --exclude-dir=?*) places+=("$word") ;;
      -*[!rnlhHoqsawxIEF]* | - | '') return 1 ;;
      -*r*) recursive=1 ;;
      -*) ;;
      *) if [[ -z $literal ]]; then literal=$word; elif [[ -d $word ]]; then places+=("$word") names=given; else return 1; fi ;;
    esac
  done
  [[ -n $recursive && $literal == ???* && $literal != *[!\ A-Za-z0-9_=:,/@#\<\>\"\'-]* ]] || return
  [[ $literal != *[![:ascii:]]* && -z ${POSIXLY_CORRECT+set} ]] || return
  [[ -n $names ]] || places+=(.)
  # In a file that starts like UTF-16, ugrep sees two of the literal's bytes as one character.
  printf -v wide '|\\x{%x%x}' "'${literal:0:1}" "'${literal:1:1}" "'${literal:1:1}" "'${literal:0:1}" \
    "'${literal:1:1}" "'${literal:2:1}" "'${literal:2:1}" "'${literal:1:1}"
  names=$("$__rein_search/ugrep" -r --hidden -a -m1 --format=%a/ -e "\\Q$literal\\E$wide" "${places[@]}" 2>&1) ||
    [[ $? == 1 ]] || return
  # A colon is the mark of a warning, and the others would be read as a pattern.
  [[ ${#names} -lt 8000 && $names != *[:\\*?\[]* ]] || return
  __rein_only=(--include=/)
  while IFS= read -r -d / word; do __rein_only+=("--include=$word"); done < <(printf %s "$names")
}

# None of the accepted expressions changes anything, so after an error the system's find can run for its own message.
find() {
  __rein_suits_bfs "$@" || { command find "$@"; return; }
  "$__rein_search/bfs" -S dfs -j1 "$@" 2>/dev/null && return
  (($? > 128)) && return 141
  command find "$@" >/dev/null
}

__rein_suits_bfs() {
  [[ -x $__rein_search/bfs ]] || return
  local depth=0 operand=
  while [[ ${1-} == [A-Za-z0-9_./]* && -d $1 && $1 != *//* ]]; do shift; done
  while (($#)); do
    case $1 in
      -name | -iname | -path) [[ ${2:-/} != */ && $2 != *[!\ A-Za-z0-9_./*-]* && $2 != *[![:ascii:]]* ]] && operand=1 && shift ;;
      -type) [[ ${2-} == [fdl] ]] && operand=1 && shift ;;
      -maxdepth | -mindepth) [[ ${2-} == [0-9] ]] && operand=1 && shift ;;
      -print | -print0 | -prune) operand=1 ;;
      -o | -a) [[ -n $operand ]] && operand= ;;
      '!' | -not) operand= ;;
      '(') operand= depth=$((depth + 1)) ;;
      ')') [[ -n $operand ]] && ((depth-- > 0)) ;;
      *) false ;;
    esac || return
    shift
    (($#)) || [[ -n $operand && $depth == 0 ]] || return
  done
}
