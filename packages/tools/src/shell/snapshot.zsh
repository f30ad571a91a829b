# Runs after the user's startup files. Writes five parts, each ended by a NUL: the PATH, a script for the variables,
# the functions' names, a script for the functions, and a script for the options and aliases.
\builtin set +e
zmodload zsh/parameter
__rein_options=(${(f)"$(setopt)"})
() {
  emulate -L zsh
  local __rein_name
  __rein_options=(${__rein_options:#(interactive|login|monitor|zle|shinstdin|err*|xtrace|verbose|*rcs|autocd|correct*)})
  builtin printf '%s\0' "$PATH"
  for __rein_name in ${(k)parameters}; do
    [[ $__rein_skipped == *" $__rein_name "* || ${parameters[$__rein_name]} == (*special*|undefined) ]] && continue
    [[ $__rein_name == (__rein_*|_comp*|ZSH_*|*PWD|TTY|signals) ]] || builtin typeset -p -- $__rein_name
  done
  builtin print -r -- "fpath=(${(j: :)${(@q)fpath}})"
  builtin printf '\0%s\0' "${(kF)functions}"
  # Functions keep the user's options. The command itself loses the syntax that permission rules cannot see into.
  local __rein_functions="$(builtin typeset -f)"
  builtin print -r -- emulate zsh -o${^__rein_options} -onoaliases -c ${(qq)__rein_functions}
  builtin printf '\0'
  (( $#__rein_options )) && builtin print -r -- "setopt $__rein_options"
  for __rein_name in rm cp mv; do
    # Nobody is there to answer `rm -i`.
    [[ ${aliases[$__rein_name]-} == *\ (-[iI]|-[a-z][iI]|--interactive)* ]] && builtin unalias $__rein_name
  done
  builtin alias -rL
  builtin printf '\0'
}
