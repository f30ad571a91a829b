#!/bin/sh
# The bridge to the proxy runs outside the sandbox, and must not outlive rein.
case $1 in UNIX-LISTEN:*) command -v setpriv >/dev/null && exec setpriv --pdeathsig TERM "${0%/*}/system-socat" "$@" ;; esac
exec "${0%/*}/system-socat" "$@"
