#!/usr/bin/env bats
# Statements, history and --queued, held against a real controller's counters and against sreport.
# shellcheck disable=SC2154
load helpers
load budget

sql() { mariadb --no-defaults -S "$LAB/run/db.sock" -u root -N slurm_acct_db -e "$1"; }
quick() { sbatch --parsable -o /dev/null "$@" --wrap 'sleep 1'; }

all_recorded() { [[ $(sacct -a -D -X -n -P -o end,qos | grep -c '^2.*|.') == 10 ]]; }

# Under the QOS `fast` a second counts as a minute, so that the controller's whole minutes are exact.
run_jobs() {
	local suspended resized requeued
	manage add qos fast UsageFactor=60
	manage add account grant GrpTRESMins=billing=900000000 QOS=fast,normal DefaultQOS=fast
	add_account team Parent=grant
	manage add user "$ME" Account=grant
	add_account past
	add_account shrinks QOS=fast DefaultQOS=fast
	add_account free GrpWall=500 QOS=fast DefaultQOS=fast
	scontrol create PartitionName=cheap Nodes=ht1 TRESBillingWeights=CPU=0.1
	suspended=$(submit -A team -c 3 -t 9) requeued=$(submit -A team -c 5 -t 9 -J again)
	# shellcheck disable=SC2016
	resized=$(sbatch --parsable -o /dev/null -A shrinks -N 2 -t 9 --wrap \
		'sleep 2; scontrol update job $SLURM_JOB_ID NumNodes=1; sleep 2' -D "$BATS_FILE_TMPDIR")
	quick -A grant -c 2 -J '=1+1'
	quick -A team -p gpu --gres=gpu:v100:2
	quick -A free -p cheap --mem=1G
	quick -A past -c 4 -J long
	quick -A past -p gpu --gres=gpu:a100:2 -J short
	wait_until job_is "$suspended" RUNNING
	wait_until job_is "$requeued" RUNNING
	scontrol suspend "$suspended"
	wait_until job_is "$resized" COMPLETED
	scontrol resume "$suspended"
	scontrol requeuehold "$requeued"
	wait_until job_is "$requeued" PENDING
	# A node refuses a job that comes back within the second in which it was killed.
	scontrol update job "$requeued" StartTime=now+2
	scontrol release "$requeued"
	wait_until job_is "$requeued" RUNNING
	cancel_all_jobs
	wait_until all_recorded
}

# The database is the only place where a job can have run last winter.
# move_job NAME START END
move_job() {
	local start end
	start=$(date -d "$2" +%s) end=$(date -d "$3" +%s)
	sql "UPDATE lab_job_table SET time_submit = $start, time_eligible = $start, time_start = $start,
		time_end = $end WHERE job_name = '$1'"
}

setup_file() {
	start_cluster
	run_jobs >/dev/null
	move_job long 2025-01-31T21:00:00 2025-02-01T05:00:00
	move_job short 2025-02-01T01:30:00 2025-02-01T02:00:00
	sql "UPDATE lab_event_table SET time_start = $(date -d 2025-01-01 +%s) WHERE node_name = '' AND time_end = 0"
	manage rollup 2025-01-31T00:00:00 2025-02-02T00:00:00
}
teardown_file() { stop_cluster; }
teardown() { cancel_all_jobs; }

sum_of() { jq -s "map(.$1) | add"; }
statement() { get_balance --statement --json "$@"; }

# counter ACCOUNT TRES: the controller's own, read without us.
counter() {
	scontrol -o show assoc_mgr accounts="$1" flags=assoc | grep "Account=$1 UserName= " |
		sed -E "s|.* GrpTRESMins=([^ ]*,)?$2=[^(]*\(([0-9]+)\).*|\2|"
}

@test "a statement equals the controller's counters, with suspended and requeued jobs" {
	used=$(counter grant billing)
	((used > 0))
	for group in user account partition month job; do
		run -0 statement grant --group-by "$group"
		same "$(sum_of spent <<<"$output") $(sum_of jobs <<<"$output")" "$used 4"
	done
	same "$(statement team | sum_of spent)" "$(counter team billing)"
	same "$(statement grant --tres gpu | sum_of spent)" "$(counter grant gres/gpu)"
	same "$(get_balance grant --tres gpu --json | jq .used)" "$(counter grant gres/gpu)"
	same "$(statement grant team | sum_of spent)" "$used"
	same "$(get_balance grant --history week --json | sum_of spent)" "$used"
}

# The controller bills the time since its last calculation twice, so its counter is only a bound.
@test "a resized job is one job, and each size is billed for its own time" {
	read -r start resize _ end < <(SLURM_TIME_FORMAT=%s sacct -n -X -D -A shrinks -o start,end | xargs)
	run -0 statement shrinks --group-by job
	json_is '[.jobs, .spent]' "[1,$((200 * (resize - start) + 100 * (end - resize)))]"
	extra=$(($(counter shrinks billing) - $(jq .spent <<<"$output")))
	((extra >= 0 && extra <= 100 * (resize - start)))
}

@test "a job whose record has no billing cost nothing, and GrpWall is a budget" {
	run -0 statement free --tres billing
	json_is '[.jobs, .spent, .cpu_hours > 0]' "[1,$(counter free billing),true]"
	seconds=$(sacct -n -X -P -A free -o ElapsedRaw)
	run -0 get_balance free --json
	json_is '[.tres, .limit, .used, .available, .unit]' "[\"wall\",500,$seconds,$((500 - seconds)),\"wall-minutes\"]"
	same "$(statement free | jq .spent)" "$seconds"
}

@test "a job is split at the ends of a period, and at months" {
	period() { statement past -S "$1" -E "$2" | jq -c '[.jobs, .cpu_hours, .gpu_hours, .spent]'; }
	same "$(period 2025-01-01 2025-03-01)" '[2,36,1,552000]'
	same "$(period 2025-01-01 2025-02-01T01:45)" '[2,21,0.5,294000]'
	same "$(period 2025-02-01T01:45 2025-03-01)" '[2,15,0.5,258000]'
	same "$(period 2025-02-01T05:00 2025-03-01)" ''
	run -0 statement past -E 2026-01-01 --group-by month
	json_is '[.month, .jobs, .spent]' $'["2025-01",1,72000]\n["2025-02",2,480000]'
	same "$(statement past)" ''
}

@test "its hours and billing are those of sreport" {
	for pair in cpu:cpu_hours*3600 gres/gpu:gpu_hours*3600 billing:spent*60; do
		same "$(statement past -S 2025-02-01T00:00 -E 2025-02-01T04:00 | sum_of "${pair#*:}")" \
			"$(sreport -n -P -t seconds -T "${pair%:*}" cluster AccountUtilizationByUser accounts=past \
				start=2025-02-01T00:00 end=2025-02-01T04:00 format=used | head -n 1)"
	done
}

@test "the table has a period and a total, and other forms only the rows" {
	run -0 get_balance past --statement -S 2025-01-01 -E 2025-03-01 --group-by partition --units billing-hours
	same "$(tr -s ' ' <<<"$output")" "Spent by past, from 2025-01-01T00:00:00 until 2025-03-01T00:00:00
PARTITION JOBS CPU_HOURS GPU_HOURS SPENT UNIT
gpu 1 4.00 1.00 6000.00 billing-hours
standard 1 32.00 0.00 3200.00 billing-hours
Total 2 36.00 1.00 9200.00 billing-hours"
	run -0 get_balance grant --statement --group-by job --csv
	same "${#lines[@]}" 5
	lacks "$output" ',=1+1'
	same "$(statement past -S 2025-01-01 -p gpu | jq .spent)" 360000
	same "$(statement grant -q normal)$(statement team -u daemon)" ''
}

@test "a user who does not exist is bad input" {
	run -2 get_balance physics --statement -u no-such-user
	contains "$output" 'Invalid user'
}

@test "history tells users apart, and its forecast rests on them all" {
	sql "UPDATE lab_job_table SET id_user = $(id -u daemon), id_assoc = (SELECT id_assoc FROM lab_assoc_table
		WHERE acct = 'team' AND user = 'daemon') WHERE \`partition\` = 'gpu' AND account = 'team'"
	theirs=$(statement grant -p gpu | jq .spent)
	run -0 get_balance grant --history --by-user --json
	same "$(jq -s 'map(select(.user == "daemon").spent) | add' <<<"$output")" "$theirs"
	same "$(sum_of spent <<<"$output")" "$(counter grant billing)"
	run -0 get_balance team --history -u daemon --json
	same "$(sum_of spent <<<"$output")" "$theirs"
	same "$(jq -s last.runs_out <<<"$output")" "$(get_balance team --history --json | jq -s last.runs_out)"
}

@test "a terminal shows the pace, and every view fits it" {
	run -0 on_screen 80 get_balance grant --history
	contains "$output" EVEN_PACE
	contains "$output" 'of the way to the reset'
	lacks "$(get_balance grant --history)" pace
	for view in --queued '--queued --by-user' '--history week --by-user' '--statement --group-by job'; do
		# shellcheck disable=SC2086
		(($(on_screen 80 get_balance $view | wc -L) <= 80))
	done
}

@test "--queued is what the waiting jobs then reserve, in every account that they are charged to" {
	add_account faculty GrpTRESMins=billing=900000 QOS=normal,premium DefaultQOS=normal
	add_account optics Parent=faculty
	jobs=("$(submit -H -A optics -a 1-3 -c 2 -t 10 -q premium)" "$(submit -H -A faculty -p basic --exclusive -t 20)"
		"$(submit -H -A optics -t 5 : -A faculty -t 5 -p gpu --gres=gpu:v100:1)")
	run -0 get_balance faculty optics --queued --json
	before=$(jq -c '[.queued, .after_queued]' <<<"$output")
	json_is '[.queued_jobs > 3, .queued_exact, .reserved]' $'[true,true,0]\n[true,true,0]'
	left=$(get_balance optics --queued --value)
	run -1 get_balance optics --queued --need $((left + 1))
	scontrol release "${jobs[@]}"
	wait_until queue_is_empty -t pending
	run -0 get_balance faculty optics --json
	json_is '[.reserved, .available]' "$before"
}

@test "an account that lets no job in has nothing available" {
	add_account closed GrpTRESMins=billing=5000 MaxSubmitJobs=0
	add_account ended GrpSubmitJobs=0
	add_account below Parent=ended
	run ! submit -A closed -t 1
	run ! submit -A below -t 1
	run -0 --separate-stderr get_balance closed below --json
	json_is '[.available, .locked_by]' $'[0,"MaxSubmitJobs"]\n[0,"GrpSubmitJobs"]'
	contains "$stderr" 'nothing is available to below: account ended'
	run -1 get_balance below --need 1
}

@test "a list of clusters, or all, shows each" {
	same "$(get_balance -M all grant --value)" "$(get_balance grant --value)"
	run -3 --separate-stderr get_balance -M lab,nowhere grant -P -n
	same "${output##*|}" lab
	contains "$stderr" nowhere
}

@test "a reset is promised for a NoDecay QOS, since Slurm resets it too" {
	manage modify qos fast set Flags=NoDecay GrpTRESMins=billing=800000000
	wait_until controller_shows 'billing=800000000'
	run -0 get_balance grant --history --json --refresh
	same "$(jq -s last.next_reset <<<"$output")" "\"$(($(date +%Y) + 1))-01-01\""
	(($(get_balance grant --json | jq .used) > 0))
	sed -i 's/^PriorityUsageResetPeriod=.*/PriorityUsageResetPeriod=NOW/' "$SLURM_CONF"
	scontrol reconfigure
	wait_until controller_shows 'billing=800000000(0)'
}
