#!/usr/bin/env bats
# seff-lite on saved output, and on clients that misbehave.
# shellcheck disable=SC2154
load helpers

setup() {
	enter_scratch
	SAVED=$FIXTURES/seff-lite
	WEEK=$EXAMPLES/sacct.txt
}

# json_from FILE [ARGUMENT...]
json_from() { run -0 --separate-stderr seff-lite --json --from "$@"; }
ids_from() { seff-lite -n -P -o job_id --from "$@" | xargs; }

@test "the first lines are those of Slurm's seff" {
	# sacct does not say whether memory was asked for by the core.
	local job ours='^(Time Limit Used|Cost|Wasted|Spent on a Failed Run|Reason|Failed step|Log):'
	for job in 1 2 4 3_3; do
		seff-lite --from "$SAVED/sacct-26.05.txt" "$job" | grep -Ev "$ours"
		echo
	done >got
	sed 's|/core)|/node)|' "$SAVED/seff-26.05.txt" | diff - got
}

@test "linked as seff it does the same, and an unknown job exits 2" {
	ln -s "$(command -v slurmbox)" seff
	same "$(./seff --from "$WEEK" 4711)" "$(seff-lite --from "$WEEK" 4711)"
	run -2 --separate-stderr ./seff --from "$WEEK" 99
	same "$output" ''
	contains "$stderr" 'Job not found: 99'
	run -2 --separate-stderr seff-lite --json --from "$WEEK" 99 4711
	json_is .job_id '"4711"'
}

@test "memory is the largest step's, over all its tasks" {
	json_from "$SAVED/many-tasks.txt"
	json_is '[.mem_used_mb, .mem_efficiency, .cpu_efficiency, .time_efficiency, .cost]' '[10800,90,90,25,360]'
	json_from "$SAVED/many-steps.txt"
	json_is '[.mem_efficiency, .cpu_efficiency, .wasted_cost]' '[75,90,3]'
	json_from "$SAVED/old-reqmem.txt"
	json_is '[.mem_alloc_mb, .mem_efficiency, .cpu_efficiency]' $'[8000,25,50]\n[null,null,50]'
}

@test "what was not recorded is not zero" {
	json_from "$SAVED/no-usage.txt"
	json_is '[.cpu_efficiency, .mem_efficiency, .time_limit_s, .cost, .wasted_cost]' '[null,null,null,960,null]'
	json_from "$SAVED/never-ran.txt"
	json_is '[.state, .cpu_efficiency, .mem_efficiency, .time_limit_s, .cost]' '["CANCELLED",null,null,null,0]'
	json_from "$SAVED/old-reqmem.txt" 503
	json_is .cost null
	json_from "$SAVED/sacct-26.05.txt" 14
	json_is '[.state, .cpu_s, .exit_code, .cost]' '["RUNNING",null,null,19800]'
	run -0 seff-lite --from "$SAVED/no-usage.txt"
	contains "$output" $'CPU Utilized: unknown\n'
	contains "$output" 'Note: Slurm recorded no usage for it'
}

@test "GPUs and energy" {
	run -0 seff-lite --from "$SAVED/gpu-energy.txt"
	contains "$output" $'GPU Efficiency: 60.00% of 2 GPUs at its peak; the mean may be far lower\nGPU Memory: 29.30 GB\n'
	contains "$output" 'Energy: 3600000 J (1000.00 Wh, mean 1000 W); for whole nodes, which may have been shared'
	contains "$output" 'Wasted: 4800.00 slurm-billing-units (40.00% of the cost, going by peak GPU use)'
	run -0 seff-lite --from "$SAVED/sacct-26.05.txt" 7
	contains "$output" 'GPU Efficiency: unknown'
	contains "$output" 'GPU use was not recorded'
}

@test "a failure is explained in a line" {
	cat >ends <<-'END'
		JobID|State|ExitCode|Elapsed|Timelimit|AllocTRES
		1|OUT_OF_MEMORY|0:125|00:01:00|01:00:00|cpu=1,mem=2G
		2|TIMEOUT|0:0|01:00:09|01:00:00|cpu=1
		3|FAILED|3:0|00:01:00|01:00:00|cpu=1
		4|FAILED|0:11|00:01:00|01:00:00|cpu=1
		5|FAILED|137:0|00:01:00|01:00:00|cpu=1
		6|CANCELLED by 4021|0:0|00:00:00|01:00:00|
		7|NODE_FAIL|1:0|00:01:00|01:00:00|cpu=1
		8|FAILED|1:0|00:01:00|01:00:00|cpu=1,mem=2G
		8.0|OUT_OF_MEMORY|0:125|00:01:00||
		9|COMPLETED|0:0|00:01:00|01:00:00|cpu=1
	END
	seff-lite --from ends -n -o reason | diff - <(
		cat <<-'END'
			ran out of memory at 2.00 GB
			reached its time limit of 01:00:00
			exit code 3
			killed by SIGSEGV (segmentation fault)
			exit code 137: a command was killed by SIGKILL (often for lack of memory)
			cancelled by user id 4021 before it started
			a node failed under it
			a step ran out of memory at 2.00 GB
			-
		END
	)
}

@test "jobs are named by id, by log, in a list or on stdin" {
	local saved=$SAVED/sacct-26.05.txt
	same "$(ids_from "$saved" 3)" '3_1 3_2 3_3 3_4'
	same "$(ids_from "$saved" 8+1 13 '3_[1-2]')" '8+1 3_1 3_2 3_3'
	same "$(ids_from "$saved" logs/slurm-3_3.out 1,2 -j 4,4)" '1 2 4 3_3'
	same "$(printf '  JOBID\r\n-----\n1 2.batch\n\nslurm-4.out' | ids_from "$saved" -)" '1 2 4'
	same "$(ids_from "$saved" - </dev/null)" ''
	run -2 seff-lite --from "$saved" job.sh
	contains "$output" "'job.sh' is neither a job id"
}

@test "filters work on saved output, or say which column they need" {
	same "$(ids_from "$WEEK" -s oom,TO)" '4713 4714'
	same "$(ids_from "$WEEK" -A genomics -u demo -r standard)" '4711 4713'
	same "$(ids_from "$WEEK" -S 2026-12-20T20:00 -E 2026-12-22)" '4712 4713'
	run -2 seff-lite --from "$SAVED/no-usage.txt" -u demo
	contains "$output" 'no User column'
	run -2 seff-lite --from <(sed 's|2026-12-\(..\)T|\1/12/2026 |g' "$WEEK") -S 2026-12-20
	contains "$output" SLURM_TIME_FORMAT
}

@test "a run is filtered by the columns of its own output, not those of the next" {
	printf '%s\n' 'JobID|State' '1|FAILED' 'JobID|User' '2|demo' >joined
	run -2 seff-lite --from joined -u demo
	contains "$output" 'no User column'
}

@test "--name takes patterns, and -p a partition" {
	printf '%s\n' 'JobID|JobName|Partition' '1|align_a|main' '2|align_b|gpu' '3|sort[1]|main' >rules
	same "$(ids_from rules --name 'align_*')" '1 2'
	same "$(ids_from rules --name '*_b,sort[1]')" '2 3'
	same "$(ids_from rules --name 'align_*' -p main)" 1
	same "$(ids_from rules -r gpu)" 2
}

@test "--sort takes any column, with the unknown last" {
	printf '%s\n' 'JobID|User|Elapsed|Timelimit' '7_10|b|00:02:00|UNLIMITED' '7_9|a||01:00' '6|b|00:10:00|' >rows
	same "$(ids_from rows --sort job_id)" '6 7_9 7_10'
	same "$(ids_from rows --sort elapsed)" '7_10 6 7_9'
	same "$(ids_from rows --sort -elapsed_s)" '6 7_10 7_9'
	same "$(ids_from rows --sort=-limit)" '7_10 7_9 6'
	same "$(seff-lite --from rows --group-by user --sort -runs -o user | xargs | cut -d ' ' -f 1-4)" 'USER b a Total'
	diff <(seff-lite --from "$WEEK" --json | sort) <(seff-lite --from "$WEEK" --json --sort -cost | sort)
	run -2 seff-lite --from rows --sort cots
	contains "$output" "did you mean 'cost'"
}

@test "failed runs, and GPU jobs that were not measured, stand apart from the waste" {
	cat >runs <<-'END'
		JobID|User|State|Elapsed|TotalCPU|TRESUsageInTot|AllocTRES
		1|a|FAILED|00:10:00|00:30:00||billing=4,cpu=4,mem=1G,node=1
		2|a|COMPLETED|00:10:00|00:10:00||billing=60,cpu=1,gres/gpu=1,mem=1G,node=1
		3|a|COMPLETED|00:10:00|00:01:00||billing=60,cpu=1,gres/gpu=1,mem=1G,node=1
		3.batch||COMPLETED|00:10:00|00:01:00|gres/gpuutil=90,mem=1M|
	END
	json_from runs --units slurm-billing-units
	json_is '[.wasted_cost, .failed_cost]' $'[10,40]\n[null,0]\n[60,0]'
	json_from runs --units slurm-billing-units --group-by user
	json_is '[.cost, .wasted_cost, .failed_cost, .unmeasured]' '[1240,70,40,1]'
	run -0 seff-lite --from runs --units slurm-billing-units
	contains "$output" 'The run that failed cost 40.00 (3%)'
	contains "$output" 'leaves out 1 run whose GPU use was not recorded'
	contains "$output" 'GPU% is the peak'
}

@test "a part of an array is never given as the list to run again" {
	printf '%s\n' 'JobID|State' '5_1|FAILED' '5_2|TIMEOUT' '5_3|FAILED' '5_4|COMPLETED' >tasks
	run -0 seff-lite --from tasks 5 -s failed
	contains "$output" '--array=1-3'
	run -0 seff-lite --from tasks -s failed
	lacks "$output" '--array'
	contains "$output" 'Name the job, 5,'
}

@test "two jobs with one id are not runs of each other" {
	printf '%s\n' 'JobID|User|State' '5|a|FAILED' '5|b|COMPLETED' >twice
	run -0 seff-lite --from twice 5
	contains "$output" 'the last of several jobs with this id'
}

@test "times in another form are read, or named" {
	printf '%s\n' 'JobID|Start|End' '1|2026-02-03 08:00:00|2026-02-03 08:01:00' '2|03/02/2026 08:00|03/02/2026 08:01' >dates
	json_from dates
	json_is .elapsed_s $'60\nnull'
	contains "$stderr" "cannot understand times such as '03/02/2026 08:00'"
}

@test "what the aligned table lost is named" {
	printf '%s\n' 'JobID  AllocTRES' '----- ----------' '1     billing=4+' >table
	json_from table
	json_is .cost null
	contains "$stderr" 'sacct cut short some values of AllocTRES'
}

@test "bad options are named" {
	run -2 seff-lite -s faild
	contains "$output" "did you mean 'FAILED'"
	run -2 seff-lite -S yesteryear
	contains "$output" "--starttime takes a time"
	run -2 seff-lite -S 2026-02-02 -E 2026-01-01
	contains "$output" 'before the start'
	run -2 seff-lite --group-by colour
	run -2 seff-lite -o +cots
	contains "$output" "did you mean 'cost'"
	run -2 seff-lite --suggest -P
}

@test "an array has a summary" {
	run -0 seff-lite --from "$WEEK" 4720
	contains "$output" 'Array 4720 (sweep), 6 tasks: 5 COMPLETED, 1 FAILED'
	contains "$output" $'--array=3\n'
	contains "$(tr -s ' ' <<<"$output")" 'Elapsed 00:03:08 00:41:44 01:05:04 01:05:04 ▃····▃█··▃'
}

@test "each run of a requeued job is a row, and the total adds them" {
	printf '%s\n' 'JobID|State|Elapsed|AllocTRES' '1|REQUEUED|00:10:00|billing=2' \
		'2|COMPLETED|00:01:00|billing=1' '1|COMPLETED|00:20:00|billing=2' >runs
	run -0 seff-lite --from runs -o job_id,cost 1
	same "$(tr -s ' ' <<<"$output" | sed -n 2,4p)" $'1 20.00\n1 40.00\nTotal 60.00'
}

@test "groups are ranked by waste, and add up to the runs" {
	json_from "$WEEK" --group-by account
	json_is '[.account, .runs, .failed]' $'["vision",1,0]\n["genomics",2,1]\n["materials",7,2]'
	same "$(jq -s 'map(.wasted_cost) | add | round' <<<"$output")" \
		"$(seff-lite --json --from "$WEEK" | jq -s 'map(.wasted_cost) | add | round')"
}

@test "the config gives units, rates and QOS factors" {
	json_from "$SAVED/sacct-26.05.txt" 6
	contains "$stderr" 'usage factor of QOS premium is not known'
	printf '%s\n' '[qos premium]' 'factor = 3' '[partition standard]' 'weights = cpu=900' >site.ini
	json_from "$SAVED/sacct-26.05.txt" --config site.ini --units billing-hours 6
	json_is '[.billing, .cost, .unit]' '[900,3,"billing-hours"]'
	same "$stderr" ''
}

@test "a name stays text in every format" {
	printf 'JobID|State|JobName\n1|FAILED|a|\033[2J\xff\n#SBATCH x\n' >odd
	json_from odd
	json_is .name '"a|\u001b[2J�\n#SBATCH x"'
	same "$(seff-lite --from odd -P -n -o name)" 'a\x7c\x1b[2J\xff\x0a#SBATCH x'
	same "$(seff-lite --from odd --suggest | grep -c '^#SBATCH')" 0
}

@test "saved output reads the same however it was saved" {
	seff-lite --json --from "$WEEK" >wanted
	{ printf '\xef\xbb\xbf' && sed 's/$/|\r/' "$WEEK"; } | seff-lite --json --from - | diff wanted -
	awk -F '|' '{ for (i = NF; i > 1; i--) printf "%s|", $i; print $1 }' "$WEEK" |
		seff-lite --json --from - | diff wanted -
	head -c -60 "$WEEK" >short
	run -2 seff-lite --from short
	contains "$output" 'short:21: this row has'
	run -0 --separate-stderr seff-lite --json --from <(sed 2d "$WEEK")
	contains "$stderr" 'left out 1 step'
	run -2 seff-lite --from <(printf 'JobID|MaxRSS\n1.batch|1G\n')
	contains "$output" 'as sstat prints'
}

@test "with --from no client runs" {
	local client
	for client in sacct sstat scontrol sacctmgr; do fake "$client" "touch $PWD/ran"; done
	seff-lite --from "$SAVED/sacct-26.05.txt" --suggest
	seff-lite --from "$SAVED/sacct-26.05.txt" 14
	[[ ! -e ran ]]
}

@test "a sacct that hangs or dies is never an empty answer" {
	fake scontrol 'exit 1'
	fake sacctmgr 'exit 1'
	fake sacct "head -n 6 '$WEEK'; kill -9 \$\$"
	run -3 --separate-stderr seff-lite -a
	same "$output" ''
	contains "$stderr" 'sacct: it was killed'
	fake sacct 'exec sleep 60'
	printf '[site]\ntimeout = 1\n' >quick.ini
	run -3 seff-lite --config quick.ini 1
	contains "$output" 'no answer in 1 second'
}

@test "a long report streams" {
	"$TESTS/bench/generate-sacct" 20000 >many
	same "$(seff-lite --json --from many | jq -s 'map(select(.cost > 0 and .wasted_cost <= .cost)) | length')" 20000
	mkfifo endless
	{ cat many && exec sleep 60; } >endless 3>&- &
	same "$(seff-lite -P -n -o job_id --from endless | head -n 1)" 1000000_0
	kill $! 2>/dev/null || true
}
