# How one row of the table is measured and written. Needs $work, a scratch directory.
# shellcheck shell=bash disable=SC2154,SC2016

# row WORK MEASURED TARGET CONDITION: the condition is in jq's words.
row() {
	local met=no
	[[ $(jq -n "$4") != true ]] || met=yes
	echo "| $1 | $2 | $3 | $met |" | tee -a "$work/rows"
}

# remark WORK MEASURED: a row that has no target.
remark() { echo "| $1 | $2 | | |" | tee -a "$work/rows"; }
not_measured() { remark "$1" "not measured: $2"; }
rounded() { printf "%.$1f" "$(jq -n "$2")"; }

# side_by_side RUNS COMMAND...: sets the arrays wall (the median) and cpu (the mean), in milliseconds.
# A command that fails ends the benchmark, so that no refusal is timed as if it were an answer.
# The commands take turns, five runs at a time, so that a slow moment of the machine hits them alike.
side_by_side() {
	local left=$1 rounds='[.[].results] | transpose[]'
	shift
	: >"$work/rounds.json"
	for (( ; left > 0; left -= 5)); do
		hyperfine --shell=none --style=none --warmup 1 --runs $((left < 5 ? left : 5)) \
			--export-json "$work/times.json" "$@" 2>"$work/hyperfine.log" ||
			{ cat "$work/hyperfine.log" && printf 'bench: while timing: %s\n' "$@" && exit 1; } >&2
		cat "$work/times.json" >>"$work/rounds.json"
	done
	mapfile -t wall < <(jq -s "$rounds | [.[].times[]] | sort | .[length / 2 | floor] * 1000" "$work/rounds.json")
	mapfile -t cpu < <(jq -s "$rounds | map(.user + .system) | add / length * 1000" "$work/rounds.json")
}

# peak_mb COMMAND
peak_mb() {
	eval "/usr/bin/time -f %M -o \"\$work/peak\" $1" &>/dev/null
	rounded 1 "$(<"$work/peak") / 1024"
}

# at_most FACTOR WORK BASELINE_NAME RUNS COMMAND BASELINE
at_most() {
	side_by_side "${@:4}"
	local ratio="${wall[0]} / ${wall[1]}"
	row "$2" "$(rounded 2 "${wall[0]}") ms, $(rounded 2 "$ratio") × $3" "≤ $1 ×" "$ratio <= $1"
}

# beside WORK BASELINE_NAME RUNS COMMAND BASELINE
beside() {
	side_by_side "${@:3}"
	remark "$1" "$(rounded 2 "${wall[0]}") ms, $(rounded 2 "${wall[0]} / ${wall[1]}") × $2"
}

# faster_by FACTOR WORK PEER_NAME RUNS COMMAND PEER
faster_by() {
	side_by_side "${@:4}"
	local ratio="${wall[1]} / ${wall[0]}"
	row "$2" "$(rounded 1 "${wall[0]}") ms, $(rounded 1 "$ratio") × faster than $3" "≥ $1 ×" "$ratio >= $1"
}

# scales MOST_MS WORK COMMAND TENTH_DIR FULL_DIR: each directory has its own scontrol.
scales() {
	local mb
	side_by_side 5 "env PATH=$5:$PATH $3" "env PATH=$4:$PATH $3"
	mb=$(PATH=$5:$PATH peak_mb "$3")
	row "$2" "$(rounded 0 "${cpu[0]}") ms of CPU, $mb MB, $(rounded 1 "${cpu[0]} / ${cpu[1]}") × a tenth" \
		"≤ $1 ms, 64 MB, 12 ×" "${cpu[0]} <= $1 and $mb <= 64 and ${cpu[0]} <= 12 * ${cpu[1]}"
}

# calls_of COMMAND: prints each call that it makes to a Slurm client, quoted for a shell.
calls_of() {
	local client
	mkdir -p "$work/spies"
	for client in scontrol squeue sacct sacctmgr sprio sbatch; do
		printf '#!/usr/bin/env bash\necho "%s ${*@Q}" >>%q\nexec %q "$@"\n' \
			"$client" "$work/calls" "$(command -v "$client")" >"$work/spies/$client"
		chmod +x "$work/spies/$client"
	done
	: >"$work/calls"
	PATH=$work/spies:$PATH eval "$1" &>/dev/null
	cat "$work/calls"
}
