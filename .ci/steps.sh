# What `run` and `release` share. Each ends with `finish`, which prints the totals.
set -uo pipefail
cd "$(dirname "$0")/.."
export NO_COLOR=1 npm_config_audit=false npm_config_fund=false

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# Installs Debian packages, given as `program:package`, whose program is missing.
install_programs() {
  local missing=() pair
  for pair in "$@"; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  python3 -c 'import ensurepip, venv' 2>/dev/null || missing+=(python3-venv)
  ((${#missing[@]} == 0)) && return
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

# Runs a command, and shows its output only if it fails.
step() {
  local name=$1 started=$SECONDS
  shift
  if "$@" >"$logs/$name.log" 2>&1; then
    echo "ok    $name ($((SECONDS - started)) s)"
  else
    touch "$logs/$name.failed"
    echo "FAIL  $name ($((SECONDS - started)) s)"$'\n'"$(tail -n 150 "$logs/$name.log")"
    return 1
  fi
}

# Adds up the runners' own counts. A step that failed without a failing test counts as one.
finish() {
  local passed=0 failed=0 log summary count
  for log in "$logs"/*.log; do
    summary=$(grep -E '^ *Tests +[0-9]+ |^[0-9]+ passed, [0-9]+ failed$' "$log" | tail -n 1)
    count=$(grep -oE '[0-9]+ passed' <<<"$summary" | cut -d' ' -f1)
    passed=$((passed + ${count:-0}))
    [[ -e ${log%.log}.failed ]] || continue
    count=$(grep -oE '[1-9][0-9]* failed' <<<"$summary" | cut -d' ' -f1)
    failed=$((failed + ${count:-1}))
  done
  echo "$passed passed, $failed failed"
  exit $((failed > 0))
}

suites() {
  for suite in "$@"; do step "$suite" npm run "test:$suite"; done
}
