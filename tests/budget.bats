#!/usr/bin/env bats
# get_balance and job_estimate's check of funds, held against what a real Slurm then does.
# shellcheck disable=SC2154
load helpers
load budget

setup_file() { start_cluster; }
teardown_file() { stop_cluster; }

teardown() {
	cancel_all_jobs
	scontrol update PartitionName=basic QOS=
}

@test "a job inside the balance starts, and one a minute over waits" {
	add_account small GrpTRESMins=billing=1000
	waits -A small -t 11
	contains "$stderr" "account 'small' is short by 100 slurm-billing-units"
	contains "$stderr" --time=00:10:00
	json_is '.budget | [.available, .bound_by, .short_by, .longest_minutes]' '[1000,"small",100,10]'
	starts -A small -t 10
	lacks "$stderr" warning:
}

@test "a running job reserves its whole time" {
	add_account busy GrpTRESMins=billing=1050
	starts -A busy -t 6
	run -0 --separate-stderr get_balance busy --json
	json_is '[.limit, (.used + .reserved - 600 | fabs < 2), .limit - .used - .reserved == .available]' '[1050,true,true]'
	waits -A busy -t 5
	contains "$stderr" 'running jobs reserve'
	starts -A busy -t 4
}

@test "a parent account binds, and is named" {
	add_account faculty GrpTRESMins=billing=500
	add_account group Parent=faculty GrpTRESMins=billing=90000
	run -0 --separate-stderr get_balance group --json
	json_is '[.limit, .available, .bound_by]' '[90000,500,"faculty"]'
	waits -A group -t 6
	contains "$stderr" "account 'faculty' (above 'group') is short by 100"
	starts -A group -t 5
}

@test "a QOS's limit overrides an empty account" {
	manage add qos award GrpTRESMins=billing=700
	add_account empty GrpTRESMins=billing=0 QOS=normal,award DefaultQOS=normal
	run -0 --separate-stderr get_balance empty --json
	json_is '[.qos, .available, .bound_by]' $'[null,0,"empty"]\n["award",700,"award"]'
	run -0 get_balance empty --qos award --value
	same "$output" 700
	waits -A empty -t 1
	waits -A empty --qos award -t 8
	contains "$stderr" "QOS 'award' is short by 100"
	starts -A empty --qos award -t 7
}

@test "a partition's QOS comes before the account" {
	manage add qos hall GrpTRESMins=billing=150
	add_account rich GrpTRESMins=billing=90000
	scontrol update PartitionName=basic QOS=hall
	run -0 --separate-stderr get_balance rich --json
	json_is 'select(.qos) | [.qos, .partition, .available]' '["hall","basic",150]'
	waits -A rich -p basic -t 4
	starts -A rich -p basic -t 3
}

@test "GPU minutes hold back only jobs with GPUs" {
	add_account class GrpTRESMins=gres/gpu=10
	waits -A class -p gpu --gres=gpu:a100:2 -t 6
	contains "$stderr" 'short by 2 gpu-minutes'
	starts -A class -p gpu --gres=gpu:a100:2 -t 5
	starts -A class -t 600
}

@test "used grows by the estimated rate times the run time, and --history agrees" {
	add_account metered GrpTRESMins=billing=900000 QOS=premium DefaultQOS=premium
	run -0 --separate-stderr estimate -A metered -c 6 -t 1
	rate=$(jq .cost <<<"$output")
	job=$(sbatch --parsable -o /dev/null -A metered -c 6 -t 1 --wrap 'sleep 2')
	wait_until is_recorded "$job" COMPLETED
	spent=$((rate * $(sacct -n -X -P -j "$job" -o ElapsedRaw) / 60))
	((spent > 0))
	run -0 --separate-stderr get_balance metered --json
	json_is '[.used, .reserved]' "[$spent,0]"
	run -0 --separate-stderr get_balance metered --history=week --json
	same "$(jq -s -c '[(map(.spent) | add), last.rate_per_day] | map(round)' <<<"$output")" "[$spent,$spent]"
	run -0 get_balance metered --history
	contains "$output" "metered: lately $spent slurm-billing-units a day"
	contains "$output" "next on $(($(date +%Y) + 1))-01-01"
}

@test "a factor lets a job start and overdraw, unless the QOS is UsageFactorSafe" {
	manage add qos careful UsageFactor=2 Flags=UsageFactorSafe
	add_account dear GrpTRESMins=billing=1000 QOS=premium,careful DefaultQOS=premium
	waits -A dear --qos careful -t 6
	starts -A dear -t 10
	contains "$stderr" 'could overdraw'
	contains "$stderr" --time=00:05:00
	(($(get_balance dear --value) < -990))
}

@test "a free QOS is held only against the whole limit" {
	add_account spent GrpTRESMins=billing=500 QOS=normal,scavenger DefaultQOS=normal
	starts -A spent -t 5
	waits -A spent --qos scavenger -t 6
	starts -A spent --qos scavenger -t 5
}

@test "under DenyOnLimit sbatch refuses" {
	manage add qos strict Flags=DenyOnLimit
	add_account denied GrpTRESMins=billing=500 QOS=strict DefaultQOS=strict
	run -1 --separate-stderr estimate -A denied -t 6
	contains "$stderr" 'sbatch would refuse the job (DenyOnLimit)'
	run -1 submit -A denied -t 6
}

running_tasks() { (($(squeue -h -r -t running | wc -l) == $1)); }

@test "an array runs as many tasks as can be paid for" {
	add_account sweep GrpTRESMins=billing=750
	run -0 --separate-stderr estimate -A sweep -t 2 --array=1-5
	contains "$stderr" 'can pay for 3 of the 5 tasks'
	json_is .budget.affordable_tasks 3
	job=$(submit -A sweep -t 2 --array=1-5)
	wait_until waits_for_funds "${job}_5"
	running_tasks 3
}

@test "the components of a heterogeneous job add up" {
	add_account mixed GrpTRESMins=billing=900
	printf '#!/bin/sh\n#SBATCH -A mixed -t 4\n#SBATCH hetjob\n#SBATCH -A mixed -t 4 -c 2\ntrue\n' >mixed.sh
	run -1 --separate-stderr job_estimate mixed.sh
	contains "$stderr" 'mixed.sh:2: error:'
	contains "$stderr" --time=00:03:00
}

@test "--time-min lets a job start that could not otherwise" {
	add_account modest GrpTRESMins=billing=500
	starts -A modest -t 60 --time-min=4
	contains "$stderr" 'only through its --time-min'
}

@test "-u, --all and --by-user serve administrators" {
	manage modify user daemon where account=course set GrpTRESMins=cpu=77
	wait_until controller_shows 'cpu=77('
	run -0 get_balance -u daemon course --tres cpu -n -P -o limit,bound_by
	same "$output" '77|daemon'
	run -0 --separate-stderr get_balance --all --json
	json_is 'select(.account == "astro") | .bound_by' $'"physics"\n"grant"'
	run -0 get_balance course --by-user --tres cpu -n -P -o user,available
	contains "$output" 'daemon|77'
	run -2 get_balance -u daemon nosuch
	contains "$output" 'user daemon has '
	same "$(get_balance -M lab physics --value)" "$(get_balance physics --value)"
}

@test "the real scontrol reads the same with and without -o" {
	same "$(scontrol show assoc_mgr | get_balance --from - --json)" "$(scontrol -o show assoc_mgr | get_balance --from - --json)"
}

count_sacctmgr() { fake sacctmgr "echo >>'$PWD/calls'; exec $(command -v sacctmgr) \"\$@\""; }
calls() { wc -l <calls; }

@test "sacctmgr's answers are cached until they are old, damaged or refreshed" {
	count_sacctmgr
	wanted=$(get_balance physics)
	same "$(get_balance physics)$(calls)" "${wanted}2"
	same "$(get_balance physics --refresh)$(calls)" "${wanted}4"
	touch -d '11 minutes ago' "$XDG_CACHE_HOME"/slurmbox/*
	same "$(get_balance physics)$(calls)" "${wanted}6"
	sed -i s/grant/grunt/ "$XDG_CACHE_HOME"/slurmbox/*
	same "$(get_balance physics)$(calls)" "${wanted}8"
	same "$(XDG_CACHE_HOME=/dev/null/none get_balance physics)" "$wanted"
}

@test "an account or a QOS that is newer than the cache is known" {
	get_balance >/dev/null
	manage add qos fresh GrpTRESMins=billing=42
	add_account newcomer QOS=fresh DefaultQOS=fresh
	run -0 get_balance newcomer --value
	same "$output" 42
}

@test "a database that fails or hangs leaves the balances, with a warning" {
	fake sacctmgr 'echo "sacctmgr: error: Connection refused" >&2; exit 1'
	run -0 --separate-stderr get_balance physics --json
	json_is 'select(.account) | .limit' 2000000000
	contains "$stderr" 'Connection refused'
	fake sacctmgr 'exec sleep 600'
	printf '[site]\ntimeout = 8\n' >short.ini
	run -0 get_balance physics --config short.ini
	contains "$output" 'no answer in 2 seconds'
}

@test "when usage cannot be read there is no balance, but still a price" {
	fake scontrol "case \"\$*\" in *assoc_mgr*) echo 'Access denied' >&2; exit 1 ;; esac; exec $(command -v scontrol) \"\$@\""
	run -3 get_balance
	contains "$output" 'Access denied'
	run -0 --separate-stderr estimate -A physics -t 10
	json_is .cost 1000
	contains "$stderr" 'the balance cannot be read'
}
