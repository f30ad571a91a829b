# Runs after the user's startup files. Writes five parts, each ended by a NUL: the PATH, a script for the variables,
# the functions' names, a script for the functions, and a script for the options and aliases.
\builtin set +eu
__rein_snapshot() {
  local __rein_name IFS=$'\n'
  builtin printf '%s\0' "$PATH"
  for __rein_name in $(builtin compgen -v); do
    [[ $__rein_skipped == *" $__rein_name "* ]] && continue
    case $__rein_name in
      __rein_* | _ | BASH* | COMP_* | HIST* | PS[0-4] | PROMPT_* | EPOCH* | *RANDOM | *UID | PPID | SECONDS | LINENO) ;;
      COLUMNS | LINES | DIRSTACK | FUNCNAME | GROUPS | IFS | OPT* | PIPESTATUS | *PWD | SHELLOPTS | SHLVL | PATH) ;;
      *) builtin declare -p "$__rein_name" ;;
    esac
  done
  builtin unset -f __rein_snapshot command_not_found_handle
  builtin printf '\0%s\0' "$(builtin compgen -A function)"
  # Functions may have been parsed with extglob on, whatever it is now.
  builtin echo 'shopt -s extglob'
  builtin declare -f
  builtin printf '\0'
  builtin shopt -p
  builtin shopt -po noclobber noglob physical pipefail
  for __rein_name in rm cp mv; do
    # Nobody is there to answer `rm -i`.
    [[ ${BASH_ALIASES[$__rein_name]-} =~ \ (-[a-z]*[iI]|--interactive) ]] && builtin unalias "$__rein_name"
  done
  builtin alias -p
  builtin printf '\0'
}
__rein_snapshot
