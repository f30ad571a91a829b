#!/bin/sh
# Formats the file that was just edited, with a formatter that the project has chosen and installed.
file=$(grep -oE '"file_path": *"([^"\\]|\\.)*"' | head -n 1 | sed -E 's/^"file_path": *"//; s/"$//; s/\\(["\\/])/\1/g')
[ -f "$file" ] || exit 0
top=$(git -C "$CLAUDE_PROJECT_DIR" rev-parse --show-toplevel 2>/dev/null) || top=$CLAUDE_PROJECT_DIR
case $(realpath "$file") in "$top"/*) ;; *) exit 0 ;; esac

# Prints the nearest path with one of these names, from the file's folder up to the top of the project.
nearest() {
  folder=$(dirname "$file")
  while :; do
    for name in "$@"; do
      [ -e "$folder/$name" ] && printf '%s\n' "$folder/$name" && return 0
    done
    { [ "$folder" = "$top" ] || [ "$folder" = / ]; } && return 1
    folder=$(dirname "$folder")
  done
}

# Prints the nearest file with this name, if it has this text.
mentions() {
  found=$(nearest "$1") && grep -q "$2" "$found" && printf '%s\n' "$found"
}

# Runs a formatter beside its configuration. The project's own copy comes before one on the PATH.
run() {
  name=$1
  shift
  program=$(nearest "node_modules/.bin/$name" ".venv/bin/$name" "venv/bin/$name" || command -v "$name") || exit 0
  output=$(cd "$(dirname "$config")" && "$program" "$@" 2>&1) && exit 0
  printf '%s could not format %s:\n%s\n' "$name" "$file" "$output" | head -n 30 >&2
  exit 1
}

if [ -n "$REIN_FORMAT_COMMAND" ]; then
  cd "$CLAUDE_PROJECT_DIR" && sh -c "$REIN_FORMAT_COMMAND \"\$1\"" sh "$file" >&2 || exit 1
  exit 0
fi

case $file in
*.go) config=$(nearest go.mod) && run gofmt -w "$file" ;;
*.rs)
  config=$(nearest Cargo.toml) || exit 0
  edition=$(sed -nE 's/^edition *= *"([0-9]+)".*/\1/p' "$config" "$top/Cargo.toml" 2>/dev/null | head -n 1)
  command -v rustfmt >/dev/null || exit 0
  # Given a path, rustfmt would also rewrite every module that the file declares.
  formatted=$(cd "$(dirname "$file")" && rustfmt --edition "${edition:-2021}" <"$file") || exit 1
  [ -z "$formatted" ] || printf '%s\n' "$formatted" >"$file"
  exit 0
  ;;
*.py | *.pyi)
  config=$(mentions pyproject.toml '^\[tool\.black' || mentions .pre-commit-config.yaml 'id: *black') && run black --quiet "$file"
  config=$(nearest ruff.toml .ruff.toml || mentions pyproject.toml '^\[tool\.ruff' ||
    mentions .pre-commit-config.yaml 'id: *ruff-format') && run ruff format --force-exclude "$file"
  ;;
*.c | *.h | *.cc | *.cpp | *.hpp) config=$(nearest .clang-format) && run clang-format -i "$file" ;;
*.js | *.jsx | *.mjs | *.cjs | *.ts | *.tsx | *.mts | *.cts | *.json | *.jsonc | *.css)
  config=$(nearest biome.json biome.jsonc) && run biome format --write --no-errors-on-unmatched "$file"
  ;;
esac

config=$(nearest .prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml .prettierrc.js .prettierrc.cjs \
  .prettierrc.mjs .prettierrc.json5 .prettierrc.toml prettier.config.js prettier.config.cjs prettier.config.mjs prettier.config.ts ||
  mentions package.json '"prettier"') && run prettier --write --ignore-unknown "$file"
exit 0
