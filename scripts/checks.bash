# What lint-deploy and check-release share. Sourcing it moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly root=$PWD cache=${XDG_CACHE_HOME:-$HOME/.cache}/contractbot-ci
scratch=$(mktemp -d)
skipped=()

finish() {
	local status=$? running
	mapfile -t running < <(jobs -pr)
	if ((${#running[@]})); then kill -KILL "${running[@]}" && wait 2>/dev/null; fi
	rm -rf "$scratch"
	if ((${#skipped[@]})); then printf 'SKIPPED: %s\n' "${skipped[@]}"; fi
	exit "$status"
}
trap finish EXIT

fail() {
	echo "FAILED: $*" >&2
	exit 1
}

# check WHAT PROGRAM... announces a check, or notes it as skipped for want of a program.
check() {
	local program
	for program in "${@:2}"; do
		if ! command -v "$program" >/dev/null; then
			skipped+=("$1, for want of $program")
			return 1
		fi
	done
	printf -- '-- %s (%ds)\n' "$1" "$SECONDS"
}

# from_conda NAME PACKAGE... puts conda-forge's programs on the PATH, where there is micromamba.
from_conda() {
	local folder
	folder=$cache/$1-$(cksum <<<"$*" | cut -d ' ' -f 1)
	if [[ ! -d $folder/bin ]] && command -v micromamba >/dev/null; then
		micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "${@:2}" >/dev/null
	fi
	PATH=$folder/bin:$PATH
}

from_conda goreleaser goreleaser=2.11.2

# eventually LOG COMMAND... waits until the command passes, and shows the log if it never does.
eventually() {
	local deadline=$((SECONDS + 120))
	until "${@:2}" >/dev/null 2>&1; do
		((SECONDS < deadline)) || fail "gave up waiting for: ${*:2}"$'\n'"$(tail -n 20 "$1")"
		sleep 0.2
	done
}
