#!/bin/sh
# The bridge to the proxy runs outside the sandbox, and must not outlive rein. Its own session keeps Ctrl+C from it.
case $1 in UNIX-LISTEN:*) command -v setpriv >/dev/null && exec setsid setpriv --pdeathsig TERM "${0%/*}/system-socat" "$@" ;; esac
exec "${0%/*}/system-socat" "$@"
