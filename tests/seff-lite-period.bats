#!/usr/bin/env bats
# seff-lite on a real database: periods, whole selections, and the controller's own bill.
# shellcheck disable=SC2154,SC2016
load helpers

submit() { sbatch --parsable -o /dev/null -t 5 "$@"; }
report() { run -0 --separate-stderr seff-lite --json --units slurm-billing-units "$@"; }
all_are() { same "$(jq -s -c "$1" <<<"$output")" "$2"; }
has_run_for() { (($(sacct -n -X -P -j "$1" -o elapsedraw) >= $2)); }
is_suspended_for_a_second() { [[ $(sacct -n -X -P -j "$1" -o suspended) == *[1-9]* ]]; }
usage_of() { sshare -n -P -A "$1" -o user,rawusage | sed -n 's/^|//p'; }

setup_file() {
	start_cluster
	cd "$BATS_FILE_TMPDIR" || return
	export BILL PAUSED SHRUNK MIXED
	BILL=$("$TESTS/cluster/fill-database" "$LAB" 1500 9)
	PAUSED=$(submit -J paused -A open -c 6 --wrap 'sleep 200')
	SHRUNK=$(submit -J shrunk -A course -N 3 --wrap 'sleep 200')
	MIXED=$(submit -J mixed -A astro -a 1-4 --wrap 'case $SLURM_ARRAY_TASK_ID in 1) exit 1 ;; 3) sleep 200 ;; esac')
	wait_until has_run_for "$PAUSED" 1
	wait_until has_run_for "$SHRUNK" 1
	scontrol suspend "$PAUSED"
	scontrol update job "$SHRUNK" numnodes=1
	wait_until is_suspended_for_a_second "$PAUSED"
	scontrol resume "$PAUSED"
	wait_until is_recorded "$MIXED"_1 FAILED
	wait_until is_recorded "$MIXED"_2 COMPLETED
	wait_until is_recorded "$MIXED"_4 COMPLETED
	cancel_all_jobs
	wait_until is_recorded "$PAUSED" CANCELLED
	wait_until is_recorded "$MIXED"_3 CANCELLED
	wait_until eval '[[ $(sacct -n -X -P -j "$SHRUNK" -o state) == *CANCELLED* ]]'
}

teardown_file() { stop_cluster; }

# delay_periods CALLS SECONDS: the first questions about a period are slow, and all are counted.
delay_periods() {
	fake sacct "case \"\$*\" in *--starttime*) echo >>'$PWD/periods'; [ \$(wc -l <'$PWD/periods') -gt $1 ] || sleep $2 ;; esac
		exec $(command -v sacct) \"\$@\""
}

@test "a suspended job costs what the controller charged" {
	report "$PAUSED"
	json_is '[.suspended_s > 0, (.cost * 60 | round)]' "[true,$(usage_of open)]"
}

# The controller charges the new size once more for the time since it last added up usage.
@test "each part of a resized job is counted once" {
	local start end
	start=$(SLURM_TIME_FORMAT=%s sacct -n -X -D -P -j "$SHRUNK" -o start | head -n 1)
	end=$(SLURM_TIME_FORMAT=%s sacct -n -X -D -P -j "$SHRUNK" -o end | tail -n 1)
	report "$SHRUNK"
	all_are '[map(.billing), (map(.elapsed_s) | add)]' "[[300,100],$((end - start))]"
	all_are "$(usage_of course) - (map(.cost) | add * 60 | round) | . >= 0 and . <= 100 * $(jq -s '.[0].elapsed_s' <<<"$output")" true
}

@test "over many windows each job comes once, with all its steps" {
	delay_periods 0 0
	report -a -S now-10days --name 'rule-*'
	all_are '[length, (map(.job_id) | unique | length), (map(.cost) | add * 60 | round)]' "[1500,1500,$BILL]"
	all_are 'all(.cpu_s == (.elapsed_s / 2 | floor) + (if (.job_id | tonumber) % 4 == 0 then 60 else 0 end))' true
	(($(wc -l <periods) > 2))
	report -a -S now-10days --name 'rule-*' -s failed
	all_are '[length, (map(select(.cpu_s == (.elapsed_s / 2 | floor) + 60)) | length)]' '[150,75]'
}

@test "a slow database is waited for, or asked for less" {
	printf '[site]\ntimeout = 2\n' >quick.ini
	delay_periods 2 3
	report --config quick.ini -S now-2days --name paused
	json_is .name '"paused"'
}

@test "a frozen database is reported" {
	local pid
	pid=$(<"$LAB/run/slurmdbd.pid")
	printf '[site]\ntimeout = 1\n' >quick.ini
	kill -STOP "$pid"
	run --separate-stderr seff-lite --config quick.ini -a -S now-10days
	kill -CONT "$pid"
	same "$status $output" '3 '
	contains "$stderr" 'sacct: no answer in 1 second'
}

@test "an array's list to run again is whole, whatever the filter" {
	run -0 seff-lite "$MIXED" -s failed
	contains "$output" "Array Job ID: ${MIXED}_1"
	contains "$output" '4 tasks: 1 FAILED, 2 COMPLETED, 1 CANCELLED'
	contains "$output" $'--array=1,3\n'
	run -0 seff-lite -s failed --name mixed -S now-1hour
	contains "$output" $'--array=1,3\n'
	run -0 seff-lite "$MIXED" -s timeout
	contains "$output" 'the filters leave no run'
}

@test "the waiting jobs include those that may not start yet" {
	local held later array
	held=$(submit -H --wrap true)
	later=$(submit --begin now+1day -p basic --wrap true)
	array=$(submit -d "afterok:$held" -a 1-5%2 --wrap true)
	report -s pending
	all_are 'map(.job_id) | sort' "$(jq -n -c '$ARGS.positional | sort' --args "$held" "$later" "${array}_[1-5%2]")"
	report -s pending,cancelled -p basic -S now-1hour
	json_is .job_id "\"$later\""
	scancel "$held" "$later" "$array"
}

@test "an account includes those below it" {
	report -a -A physics -S now-2days --group-by account --sort account
	all_are 'map(.account)' '["astro","physics"]'
}

@test "a QOS that was deleted keeps its name" {
	local job
	job=$(submit -q scavenger --wrap true)
	wait_until is_recorded "$job" COMPLETED
	wait_until sacctmgr -i delete qos scavenger
	report "$job"
	json_is .qos '"scavenger"'
}

@test "a sacct that has no SubmitLine is asked without it" {
	fake sacct "case \"\$*\" in *SubmitLine*) echo 'sacct: error: Invalid field requested: \"SubmitLine\"' >&2; exit 1 ;; esac
		exec $(command -v sacct) \"\$@\""
	report "$PAUSED"
	json_is .name '"paused"'
}

@test "MaxQueryTimeRange is kept to, and PrivateData is named" {
	needs_root
	local own
	own=$(seff-lite -n -P -u daemon -S now-2days -o job_id | wc -l)
	printf '%s\n' MaxQueryTimeRange=1-0 PrivateData=jobs >>"$LAB/slurmdbd.conf"
	kill -HUP "$(<"$LAB/run/slurmdbd.pid")"
	wait_until eval '! as_second_user sacct -X -S now-2days'
	run -0 --separate-stderr as_second_user seff-lite -n -P -a -S now-2days -o user
	same "$(sort -u <<<"$output")" daemon
	((${#lines[@]} >= own - 1 && ${#lines[@]} <= own))
	contains "$stderr" PrivateData
	echo PrivateData=jobs >>"$SLURM_CONF"
	run -2 as_second_user seff-lite "$PAUSED"
	contains "$output" "PrivateData hides other people's jobs"
	run -0 --separate-stderr as_second_user seff-lite -S now-1hour
	lacks "$stderr" PrivateData
}
