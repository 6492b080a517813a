# Scenes on a cluster in use: what job_estimate and job_why say is held against what Slurm then does.
# shellcheck shell=bash

# For setup(): no jobs, no reservations, and every node and partition up.
clear_scene() {
	cancel_all_jobs
	scontrol -o show reservation | grep -o '^ReservationName=[^ ]*' | xargs -r -n 1 scontrol delete
	sinfo -h -N -t drain -o %N | sort -u | xargs -r -I @ scontrol update nodename=@ state=resume
	sinfo -h -o '%R %a' | awk '$2 != "up" { print $1 }' | xargs -r -I @ scontrol update partitionname=@ state=up
	wait_until nodes_are_idle
}

nodes_are_idle() { ! sinfo -h -o %t | grep -qvE '^idle[~-]?$'; }
controller_knows() { scontrol -o show assoc_mgr flags=assoc "accounts=$1" | grep -q "UserName=$(id -un)"; }

# account NAME SETTING... [qos SETTING...]: a new account of the user's, perhaps with a QOS of its own.
account() {
	local name=$1 settings=()
	for (( ; $# > 1; )); do
		shift
		[[ $1 != qos ]] || break
		settings+=("$1")
	done
	if [[ $1 == qos ]]; then
		sacctmgr -iQ add qos "$name" "${@:2}" >/dev/null
		settings+=("QOS=$name" "DefaultQOS=$name")
	fi
	sacctmgr -iQ add account "$name" "${settings[@]}" >/dev/null
	sacctmgr -iQ add user "$(id -un)" "Account=$name" >/dev/null
	wait_until controller_knows "$name"
}

was_looked_at() { [[ $(squeue -h -j "$1" -o '%T %r') != 'PENDING None' ]]; }

# hold OPTION...: submits a job that sleeps, and prints its id once Slurm has looked at it.
hold() {
	local id
	id=$(sbatch --parsable -o /dev/null "$@" --wrap 'exec sleep 600') || return
	wait_until was_looked_at "$id" && echo "$id"
}

drop() { scancel "$1" && wait_until queue_is_empty -j "$1"; }

# What a running job will have cost at its time limit.
bill_of() {
	local rate minutes qos
	read -r rate minutes qos < <(squeue -h -j "$1" -O 'tres-alloc:200,TimeLimit:20,QOS:50' | awk '{
		n = split($2, t, /[-:]/)
		print match($1, /billing=[0-9]+/) ? substr($1, RSTART + 8, RLENGTH - 8) : 0,
			t[n - 1] + (n > 2 ? 60 * t[n - 2] : 0) + (n > 3 ? 1440 * t[1] : 0), $3 }')
	jq -n "$rate * $minutes * $(sacctmgr -nP show qos "$qos" format=UsageFactor)"
}

# holds JSON FILTER
holds() { jq -e "$2" <<<"$1" >/dev/null || { printf 'got:    %s\nwanted: %s\n' "$1" "$2" >&2 && return 1; }; }

# expect VERDICT OPTION...: estimates, then submits. VERDICT is runs, refused, waits:CAUSE or never:CAUSE.
# OWN is job_estimate's own flag, BLOCKER a job that job_why must name, and FIX=yes says that the flags
# that job_why offers must start the job. Both answers are left in $estimate and $why.
expect() {
	local verdict=${1%:*} cause=${1#*:} status=0 runnable=false id flags
	shift
	[[ $verdict != runs && $verdict != waits ]] || runnable=true
	estimate=$(job_estimate --json --refresh ${OWN:+"$OWN"} "$@" </dev/null) || status=$?
	holds "$estimate" ".runnable == $runnable and $status == if $runnable then 0 else 1 end" || return
	if [[ $verdict == refused ]]; then
		! hold "$@"
		return
	fi
	id=$(hold "$@") || return
	if [[ $verdict == runs ]]; then
		wait_until job_is "$id" RUNNING || return
		holds "$estimate" "$(bill_of "$id") as \$bill | .cost_min <= \$bill and \$bill <= .cost_max and
			.cost_max <= 2 * \$bill and .wait == null" && drop "$id"
		return
	fi
	[[ $verdict == never ]] || holds "$estimate" ".wait.cause == \"$cause\"" || return
	why=$(job_why --json "$id") || true
	job_is "$id" PENDING && drop "$id" || return
	holds "$why" ".cause == \"$cause\" and .runnable == $runnable and ([${BLOCKER:+\"$BLOCKER\"}] - .blockers == [])" || return
	[[ -n ${FIX:-} ]] || return 0
	holds "$why" '.flags != null' || return
	read -ra flags < <(jq -r .flags <<<"$why")
	id=$(hold "$@" "${flags[@]}") && wait_until job_is "$id" RUNNING && drop "$id"
}
