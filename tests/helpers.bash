# Loaded by every bats file. It cuts the tests off from the caller's Slurm, config and cache.
# shellcheck shell=bash
bats_require_minimum_version 1.5.0

TESTS=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PREFIX_DIR=${SLURMBOX_PREFIX:-$TESTS/../build}
export TESTS PREFIX_DIR FIXTURES=$TESTS/fixtures EXAMPLES=$PREFIX_DIR/share/slurmbox/examples

if [[ -z ${SLURMBOX_TESTS_READY:-} ]]; then
	unset "${!SLURM_@}" "${!SBATCH_@}" "${!SALLOC_@}" "${!PBS_@}" SLURMBOX_PBS_DIALECT NO_COLOR
	export SLURMBOX_TESTS_READY=yes PATH=$PREFIX_DIR/bin:$PATH LC_ALL=C.UTF-8
	export SLURM_CONF=/dev/null SLURMBOX_CONF=/dev/null
	# No command exits with this, so no test can take a sanitizer's report for an answer.
	export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
fi

# Gives the test an empty directory and an empty cache. A file with its own setup() calls it.
enter_scratch() {
	cd "$BATS_TEST_TMPDIR" || return
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/.cache
}

setup() { enter_scratch; }

# For setup_file. The LAB_* variables of tests/cluster/lab choose what it is like.
start_cluster() {
	export LAB
	LAB=$(mktemp -d -u)
	"$TESTS/cluster/lab" up "$LAB" 3>&-
	# shellcheck source=/dev/null
	. "$LAB/env"
}

# For teardown_file.
stop_cluster() { "$TESTS/cluster/lab" down "$LAB"; }

needs_root() { ((EUID == 0)) || skip 'needs root'; }

# Runs a command as the cluster's second user, who may then use the test's directory.
as_second_user() {
	chmod a+x "$BATS_RUN_TMPDIR" "${BATS_TEST_TMPDIR%/*}"
	chmod a+rwx "$BATS_TEST_TMPDIR"
	setpriv --reuid=daemon --regid="$(id -g daemon)" --clear-groups \
		env USER=daemon LOGNAME=daemon HOME="$BATS_TEST_TMPDIR" \
		XDG_CACHE_HOME="$BATS_TEST_TMPDIR/.cache-daemon" "$@"
}

# wait_until COMMAND...: tries for a minute.
wait_until() {
	local deadline=$((SECONDS + 60))
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && return 1; }
		sleep 0.1
	done
}

job_is() { [[ $(squeue -h -t all -j "$1" -o %T) == "$2" ]]; }
queue_is_empty() { [[ -z $(squeue -h "$@") ]]; }

# is_recorded JOB STATE: wholly. A short job's end can reach the database seconds before its QOS does.
is_recorded() {
	local rows
	rows=$(sacct -n -P -j "$1" -o state,qos)
	[[ $rows == "$2"* && $rows != *Unknown* && $rows != *RUNNING* ]]
}

cancel_all_jobs() {
	squeue -h -o %F | sort -u | xargs -r scancel
	wait_until queue_is_empty
}

# fake PROGRAM BODY: puts a shell script of that name first in PATH, for faults that Slurm cannot give.
fake() {
	mkdir -p "$BATS_TEST_TMPDIR/fakes"
	printf '#!/bin/sh\n%s\n' "$2" >"$BATS_TEST_TMPDIR/fakes/$1"
	chmod +x "$BATS_TEST_TMPDIR/fakes/$1"
	PATH=$BATS_TEST_TMPDIR/fakes:$PATH
}

# same GOT WANTED
same() {
	[[ $1 == "$2" ]] || { printf 'got:    %s\nwanted: %s\n' "$1" "$2" >&2 && return 1; }
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || { printf 'got:     %s\nlacking: %s\n' "$1" "$2" >&2 && return 1; }
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] || { printf 'got:      %s\nunwanted: %s\n' "$1" "$2" >&2 && return 1; }
}

# json_is FILTER WANTED: jq's compact answer for the last `run --separate-stderr`.
# shellcheck disable=SC2154
json_is() { same "$(jq -c "$1" <<<"$output")" "$2"; }
