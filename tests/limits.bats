#!/usr/bin/env bats
# Input past a limit is refused by name, and input just below it is cheap: all in little memory and time.
# shellcheck disable=SC2154,SC2016
load helpers

# Processor time, unlike the clock, does not depend on what else the machine is doing.
confined() {
	if grep -q __asan_init "$PREFIX_DIR/bin/slurmbox"; then
		# The sanitizer reserves terabytes of addresses, and is slow.
		ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=1500 prlimit --cpu=30 "$@"
	else
		(ulimit -v 200000 -t 3 && exec "$@")
	fi
}

# refuses REASON COMMAND...
refuses() {
	local status=0
	confined "${@:2}" >out 2>err || status=$?
	echo "${*:2}" | cut -c 1-80
	contains "$(tail -c 2000 err)" "$1"
	[[ $status == [12] ]]
}

# copes COMMAND...: it may say no, but not for want of memory or time.
copes() {
	local status=0
	confined "$@" >out 2>err || status=$?
	echo "$*: $status" | cut -c 1-80
	lacks "$(tail -c 300 err)" "out of memory"
	[[ $status == [012] ]]
}

repeat() { yes -- "$2" | head -n "$1" | tr -d '\n'; }
script_with() { echo '#!/bin/sh' && cat; }
ESTIMATE=(job_estimate --site roar -p standard -t 5)

@test "an endless script is refused" {
	for command in "${ESTIMATE[*]} -" pbs2slurm 'qsub --dry-run'; do
		# shellcheck disable=SC2086
		yes '# comment' | refuses 'limit of 4 MiB' $command
	done
}

@test "an endless line, or a device, in place of saved output is refused" {
	for command in get_balance gpu_avail seff-lite; do
		yes | tr -d '\n' | refuses 'limit of 16 MiB' "$command" --from -
		refuses 'NUL bytes' "$command" --from /dev/zero
	done
}

@test "a config that is too large is refused" {
	yes '; comment' | refuses 'limit of 1 MiB' slurmbox config --check --config /dev/stdin
	seq -f '[qos q%g]' 20001 >many.ini
	refuses 'limit of 20000 lines' slurmbox config --check many.ini
}

@test "a range of hosts that is too large is refused before it is expanded" {
	refuses 262144 "${ESTIMATE[@]}" -w 'n[1-999999999]'
	refuses 262144 "${ESTIMATE[@]}" -x 'a[1-60000]b[1-60000]c[1-60000]'
	refuses 262144 "${ESTIMATE[@]}" -x "$(repeat 2000 'n[1-60000],')n"
}

@test "long names in a range of hosts do not exhaust memory" {
	copes "${ESTIMATE[@]}" -x "$(repeat 50000 n)[1-60000]"
}

@test "a constraint that is too deep or too long is refused" {
	refuses 16 "${ESTIMATE[@]}" -C "$(repeat 50000 '(')a$(repeat 50000 ')')"
	refuses 256 "${ESTIMATE[@]}" -C "$(repeat 10000 'icelake|')a"
}

@test "an array or a job with too many parts is refused" {
	refuses 4000000 "${ESTIMATE[@]}" -a 0-999999999
	refuses 'too often' "${ESTIMATE[@]}" -a "$(repeat 5000 0-3999999,)0"
	yes '#SBATCH hetjob' | head -n 100000 | script_with >parts.sh
	refuses 128 "${ESTIMATE[@]}" parts.sh
}

@test "numbers that would overflow are refused, never wrapped" {
	for option in --nodes --ntasks --cpus-per-task --mem --mem-per-cpu --gpus --time; do
		refuses error: "${ESTIMATE[@]}" "$option=18446744073709551617"
	done
	refuses error: "${ESTIMATE[@]}" -n 2147483647 -c 65533 --mem-per-cpu=4000000T
	for resource in nodes=18446744073709551617 mem=18446744073709551617gb; do
		echo "#PBS -l $resource" | script_with | refuses "${resource%%=*}" pbs2slurm
	done
}

@test "the largest scripts are cheap, whatever fills them" {
	for line in '' '#SBATCH -c 1' '#SBATCH --unknown' ' #SBATCH -c 1' '#SBATCH -x n[1-200000]' '#SBATCH -a 0-3999999' \
		'#PBS -l nodes=1' '#PBS -l unknown=1' 'qsub $PBS_UNKNOWN' 'cat <<END'; do
		echo "$line"
		{ echo '#PBS -N large' && yes -- "$line" | head -c 4000000; } | script_with >large.sh
		copes "${ESTIMATE[@]}" large.sh
		copes pbs2slurm large.sh
	done
}

@test "the longest lines are cheap, whatever fills them" {
	for start in '#SBATCH --gres=' '#SBATCH -p ' '#SBATCH -L ' '#SBATCH -a ' '#SBATCH -w ' '#SBATCH --' '#PBS -l ' '#PBS -v '; do
		echo "$start"
		{ printf %s "$start" && seq -s , 500000; } | script_with >wide.sh
		copes "${ESTIMATE[@]}" wide.sh
		copes pbs2slurm wide.sh
	done
}
