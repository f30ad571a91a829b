#!/bin/sh
# `start` notes how the project's files look. `stop` runs its checks if they changed, and exits 2 on a failure,
# which sends the output to the model.
cd "$CLAUDE_PROJECT_DIR" || exit 0

js_checks() {
  runner=npm
  [ -f yarn.lock ] && runner=yarn
  [ -f pnpm-lock.yaml ] && runner=pnpm
  { [ -f bun.lock ] || [ -f bun.lockb ]; } && runner=bun
  scripts=$(tr -d '\r\n' <package.json | sed -nE 's/.*"scripts"[[:space:]]*:[[:space:]]*\{(([^"}]|"([^"\\]|\\.)*")*)\}.*/\1/p')
  found=
  for name in typecheck type-check lint test; do
    printf %s "$scripts" | grep -Eq "\"$name\"[[:space:]]*:" || continue
    [ $name = test ] && printf %s "$scripts" | grep -q 'no test specified' && continue
    found="${found:+$found && }$runner run $name"
  done
  [ -n "$found" ] && echo "$found"
}

# As pipx installs it. Asked outside the project, whose modules Python would import first.
pytest_stands_alone() {
  command -v pytest >/dev/null && ! (cd / && python3 -c 'import importlib.util as u; assert u.find_spec("pytest")' 2>/dev/null)
}

py_checks() {
  if [ -f pytest.ini ] || [ -f conftest.py ] || grep -qs pytest pyproject.toml setup.cfg tox.ini requirements*.txt; then
    module='pytest -q'
  elif grep -qs unittest tests/test_*.py; then module='unittest discover -s tests'
  else return 1; fi
  if [ -f uv.lock ]; then python='uv run python'
  elif [ -x .venv/bin/python ]; then python=.venv/bin/python
  elif [ -x venv/bin/python ]; then python=venv/bin/python
  elif [ -f poetry.lock ]; then python='poetry run python'
  elif [ "$module" = 'pytest -q' ] && pytest_stands_alone; then echo "$module" && return
  else python=python3; fi
  echo "$python -m $module"
}

has_target() {
  grep -qs "^$1 *:\([^=]\|$\)" GNUmakefile makefile Makefile
}

find_checks() {
  if [ -n "$REIN_VERIFY_COMMAND" ]; then printf '%s\n' "$REIN_VERIFY_COMMAND"
  elif [ -n "$CLAUDE_PLUGIN_OPTION_COMMAND" ]; then printf '%s\n' "$CLAUDE_PLUGIN_OPTION_COMMAND"
  elif has_target check; then echo 'make check'
  elif [ -f package.json ] && js_checks; then :
  elif [ -f Cargo.toml ]; then echo 'cargo test'
  elif [ -f go.mod ]; then echo 'go vet ./... && go test ./...'
  elif has_target test; then echo 'make test'
  else py_checks
  fi
}

list_files() {
  git -c core.fsmonitor=false ls-files -z --cached --others --exclude-standard 2>/dev/null ||
    find . \( -name node_modules -o -name target -o -name .venv -o -name venv -o -name .git \) -prune -o -type f -print0
}

# Names, sizes and times, so that staging and committing are not changes.
fingerprint() {
  list_files | xargs -0 -r stat -c '%n %s %y' -- 2>/dev/null | sort -u | cksum
}

# A session may start in a folder below the project's files.
top=$(git rev-parse --show-toplevel 2>/dev/null) || top=$(pwd -P)
until checks=$(find_checks) && [ -n "$checks" ]; do
  case $(pwd -P) in "$top"/*) cd -P .. ;; *) exit 0 ;; esac
done
input=$(cat)
session=$(printf %s "$input" | grep -o '"session_id": *"[A-Za-z0-9_-]*"' | head -n 1 | cut -d '"' -f 4)
state="$CLAUDE_PLUGIN_DATA/$(pwd | cksum | cut -d ' ' -f 1)"
settled="$state/$session.settled"
failed="$state/$session.failed"
mkdir -p "$state"

if [ "$1" = start ]; then
  find "$state" -type f -mtime +30 -delete
  # A compaction or a resume starts the session again, and must not excuse what it changed before.
  [ -f "$settled" ] || fingerprint >"$settled"
  exit 0
fi

now=$(fingerprint)
grep -qsxF "$now" "$settled" "$state/passed" && exit 0
if grep -qsxF "$now" "$failed"; then
  echo '{"systemMessage": "verify: the checks still fail, and no file has changed since they ran."}'
  exit 0
fi

log="$state/$session.log"
if CI=true sh -c "$checks" >"$log" 2>&1 </dev/null; then
  # Taken again, as checks may write files of their own.
  fingerprint | tee "$settled" >"$state/passed"
  exit 0
fi
fingerprint >"$failed"
{
  printf '`%s` failed. Fix what your changes broke. If a failure has another cause, say so and stop.\n' "$checks"
  tail -n 80 "$log" | tail -c 8000
} >&2
exit 2
