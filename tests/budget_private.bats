#!/usr/bin/env bats
# Budgets on a cluster that hides usage, lets it decay, and does not enforce `safe`.
# shellcheck disable=SC2154
load helpers
load budget

setup_file() {
	LAB_EDIT='s/,safe$//; s/^(PriorityDecayHalfLife)=0/\1=14-0/' LAB_EXTRA=PrivateData=usage,jobs start_cluster
}
teardown_file() { stop_cluster; }
teardown() { cancel_all_jobs; }

@test "it says that usage decays, but not of a NoDecay QOS" {
	run -0 --separate-stderr get_balance physics --json
	json_is '[.qos, .half_life_days]' $'[null,14]\n["grant",null]'
	contains "$stderr" 'half of it is forgotten every 14 days'
}

@test "without safe a job starts whatever it costs, until nothing is left" {
	add_account small GrpTRESMins=billing=1000
	starts -A small -t 600
	contains "$stderr" 'be killed when funds run out'
	contains "$stderr" --time=00:10:00
	add_account empty GrpTRESMins=billing=0
	waits -A empty -t 1
}

@test "a member is given the bound that is known, and told what is hidden" {
	needs_root
	add_account faculty GrpTRESMins=billing=800
	add_account group Parent=faculty
	run -0 --separate-stderr as_second_user get_balance group --json
	json_is '[.used, .available, .bound_by, .exact]' '[null,800,"faculty",false]'
	run -0 as_second_user get_balance
	contains "$output" '<=800'
	contains "$output" 'PrivateData hides'
	lacks "$output" unlimited
	run -1 as_second_user get_balance group --need 801
	run -0 as_second_user get_balance group --history
	contains "$output" 'only your own spending'
	contains "$output" 'at most 800 left'
	submit -H -A group -t 2
	as_second_user sbatch -H -o /dev/null -A group -t 3 --wrap true
	run -0 as_second_user get_balance group --queued
	contains "$(tr -s ' ' <<<"$output")" '<=800 >=300 <=500'
	contains "$output" 'more may be queued'
	printf '#!/bin/sh\ntrue\n' >job.sh
	run -0 as_second_user job_estimate -A group -t 5 job.sh
	contains "$output" "account 'faculty' (above 'group') has at most 800"
}

@test "the administrator sees everything" {
	run -0 --separate-stderr get_balance course --tres cpu --json
	json_is '[.used, .available, .exact]' '[0,60000,true]'
	lacks "$stderr" PrivateData
}
