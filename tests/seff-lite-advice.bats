#!/usr/bin/env bats
# --suggest and --apply on saved output: what is changed, and what is left alone for lack of evidence.
# shellcheck disable=SC2154,SC2016
load helpers

COLUMNS_SAVED='JobID|JobName|State|ExitCode|Elapsed|Timelimit|NNodes|NTasks|TotalCPU|MaxRSS|AllocTRES'

setup() {
	enter_scratch
	cat >site.ini <<-'END'
		[site]
		name = small
		default_partition = main
		[partition main]
		nodes = n
		max_time = 2-0
		weights = cpu=10,mem=1G
		[partition whole]
		nodes = n
		exclusive = yes
		weights = node=60
		[nodes n]
		hosts = n[1-4]
		cpus = 48
		memory = 192000M
		[qos normal]
		[qos short]
		max_time = 3:00:00
	END
}

# saved [MORE_COLUMNS]: the rows come from stdin.
saved() { { echo "$COLUMNS_SAVED${1:+|$1}" && cat; } >saved; }
advise() { run -0 --separate-stderr seff-lite --suggest --json --from saved "$@"; }
options_are() { json_is '.options | join(" ")' "\"$1\""; }

# An hour of ten, with one of 8 CPUs busy and 5G of 32G in use. [SUBMIT_LINE]
serial_job() {
	saved 'Partition|WorkDir|SubmitLine' <<-END
		1|job|COMPLETED|0:0|01:00:00|10:00:00|1||59:00||billing=112,cpu=8,mem=32G,node=1|main|$PWD|${1:-}
		1.batch|batch|COMPLETED|0:0|01:00:00||1|1|59:00|5G||||
	END
}

# timed_out_job QOS LIMIT
timed_out_job() {
	saved 'Partition|QOS' <<-END
		1|job|TIMEOUT|0:0|$2|$2|1||$2||cpu=1,mem=1G,node=1|main|$1
		1.batch|batch|CANCELLED|0:15|$2||1|1|$2|1000M|||
	END
}

# applied LINE...: a script of these lines, with the suggestion in it.
applied() {
	printf '%s\n' "$@" >job.sh
	run -0 --separate-stderr seff-lite --site ./site.ini --from saved --apply job.sh
}
lines_are() { same "$output" "$(printf '%s\n' "$@")"; }

@test "suggestions can be pasted, and come with their saving" {
	cp "$EXAMPLES/sacct.txt" saved
	run -0 seff-lite --suggest --site roar --from saved 4711
	same "$(grep -v '^# ' <<<"$output" | xargs)" \
		'#SBATCH --ntasks=1 #SBATCH --cpus-per-task=1 #SBATCH --mem=14848M #SBATCH --time=07:50:00'
	advise --site roar --units slurm-billing-units 4711
	json_is '[.checked, (.cost, .suggested_cost | . * 60 / 22354 | round)]' '[true,1984,224]'
	advise 4713 4714 4720
	json_is '[.suggested_mem_mb, .suggested_time_s, .saving, .checked]' \
		$'[131072,null,null,false]\n[36864,57600,null,false]\n[3840,5100,null,false]'
}

@test "the tasks of mpirun's helper are not taken for ranks" {
	local helper
	for helper in hydra_pmi_proxy hydra_pmi+ hydra_bstrap_proxy orted prted pmi_proxy '' solver; do
		saved <<-END
			1|flow|COMPLETED|0:0|02:00:00|2-00:00:00|2||04:00:00||cpu=32,mem=64G,node=2
			1.0|$helper|COMPLETED|0:0|02:00:00||2|2|04:00:00|28G|
		END
		advise
		json_is .suggested_tasks "$([[ $helper == solver ]] && echo 2 || echo null)"
	done
}

@test "Open MPI's ranks on the first node count, though they are in the batch step" {
	saved <<-'END'
		1|flow|COMPLETED|0:0|02:00:00|02:10:00|2||04:00:00||cpu=32,mem=64G,node=2
		1.batch|batch|COMPLETED|0:0|02:00:00||1|1|02:00:00|20G|
		1.0|orted|COMPLETED|0:0|02:00:00||1|1|02:00:00|12G|
	END
	run -0 seff-lite --from saved
	contains "$output" 'Memory Efficiency: 50.00%'
	lacks "$output" 'first node'
}

@test "without NTasks, neither memory nor tasks are known" {
	printf '%s\n' 'JobID|JobName|State|Elapsed|AllocCPUS|TotalCPU|MaxRSS|ReqMem' \
		'1|ranks|COMPLETED|01:00:00|12|02:00:00||48G' '1.batch|batch|COMPLETED|01:00:00|12|00:01|9000K|' \
		'1.0|solver|COMPLETED|01:00:00|12|02:00:00|3500M|' >saved
	advise
	json_is '[.suggested_mem_mb, .suggested_tasks, (.notes | map(select(test("NTasks"))) | length)]' '[null,null,2]'
	run -0 seff-lite --from saved
	contains "$output" 'Memory Utilized: unknown'
	contains "$output" 'without NTasks'
}

@test "the memory of steps adds up only while they overlap" {
	local day=2026-02-10T
	saved 'Start|End' <<-END
		1|farm|COMPLETED|0:0|01:00:00|02:00:00|1||30:00||cpu=4,mem=32G,node=1|${day}09:00:00|${day}10:00:00
		1.0|a|COMPLETED|0:0|00:20:00||1|1|10:00|6G||${day}09:00:00|${day}09:20:00
		1.1|b|COMPLETED|0:0|00:40:00||1|1|10:00|5G||${day}09:20:00|${day}10:00:00
		1.2|c|COMPLETED|0:0|00:10:00||1|1|10:00|3G||${day}09:30:00|${day}09:40:00
	END
	run -0 --separate-stderr seff-lite --json --from saved
	json_is .mem_used_mb 8192
	advise
	options_are '--time=01:15:00'
	saved <<-'END'
		1|long|COMPLETED|0:0|01:00:00|02:00:00|1||30:00||cpu=4,mem=32G,node=1
		1.0|a|COMPLETED|0:0|00:50:00||1|1|10:00|6G|
		1.1|b|COMPLETED|0:0|00:40:00||1|1|10:00|5G|
		2|short|COMPLETED|0:0|01:00:00|02:00:00|1||30:00||cpu=4,mem=32G,node=1
		2.0|a|COMPLETED|0:0|00:25:00||1|1|10:00|6G|
		2.1|b|COMPLETED|0:0|00:25:00||1|1|10:00|5G|
		2.2|c|COMPLETED|0:0|00:25:00||1|1|10:00|5G|
	END
	run -0 --separate-stderr seff-lite --json --from saved
	json_is .mem_used_mb $'11264\nnull'
}

@test "use above what was held is explained, and the memory is raised" {
	saved <<-'END'
		1|swell|COMPLETED|0:0|00:40:00|00:45:00|1||02:30:00||cpu=1,mem=3G,node=1
		1.batch|batch|COMPLETED|0:0|00:40:00||1|1|02:30:00|5G|
	END
	advise
	options_are '--mem=6G'
	run -0 seff-lite --from saved
	contains "$output" 'Note: it kept 3.8 CPUs busy, more than the 1 it held'
	contains "$output" 'Note: its peak was more than the memory it held'
}

@test "a completed job with a failed step is no guide" {
	local end
	for end in 'CANCELLED|0:9' 'FAILED|137:0' 'FAILED|1:0'; do
		saved <<-END
			1|align|COMPLETED|0:0|00:50:00|04:00:00|1||48:00||cpu=8,mem=16G,node=1
			1.0|align|$end|00:49:58||1|1|48:00|16300M|
		END
		advise
		options_are ''
	done
}

@test "whole nodes keep their memory and CPUs" {
	serial_job
	sed -i 's/|main|/|whole|/; s/billing=112,cpu=8,mem=32G/billing=60,cpu=48,mem=187.50G/' saved
	advise --site ./site.ini
	options_are '--time=01:15:00'
}

@test "a cluster that allocates no memory gets no --mem" {
	saved ReqMem <<-'END'
		1|bare|COMPLETED|0:0|01:00:00|01:10:00|1||58:00||billing=8,cpu=8,node=1|1M
		1.batch|batch|COMPLETED|0:0|01:00:00||1|1|58:00|900M|cpu=8,mem=0,node=1|
	END
	advise
	options_are '--ntasks=1 --cpus-per-task=1'
}

@test "two jobs with one id get a suggestion each, and the runs of one job add up" {
	saved User <<-'END'
		1|large|COMPLETED|0:0|10:00:00|24:00:00|1||||cpu=1,node=1|ann
		1|small|REQUEUED|0:0|00:20:00|04:00:00|1||||cpu=1,node=1|bob
		1|small|COMPLETED|0:0|00:20:00|04:00:00|1||||cpu=1,node=1|bob
	END
	advise
	json_is '[.name, .runs, .suggested_time_s]' $'["large",1,45000]\n["small",2,3000]'
}

@test "--mem on several nodes comes with an even spread of the tasks, or not at all" {
	local tasks
	local -A wanted=([16]='--nodes=2 --ntasks=16 --ntasks-per-node=8 --cpus-per-task=1 --mem=9728M' [15]='')
	for tasks in 16 15; do
		saved <<-END
			1|flow|COMPLETED|0:0|01:00:00|01:10:00|2||01:00:00||cpu=$((2 * tasks)),mem=64G,node=2
			1.0|solver|COMPLETED|0:0|01:00:00||2|$tasks|01:00:00|1000M|
		END
		advise
		options_are "${wanted[$tasks]}"
	done
}

@test "a doubled time stops at the limit of the QOS or the partition" {
	timed_out_job short 02:00:00
	advise --site ./site.ini
	options_are '--time=03:00:00'
	timed_out_job normal 1-12:00:00
	advise --site ./site.ini
	options_are '--time=2-00:00:00'
	timed_out_job short 03:00:00
	advise --site ./site.ini
	options_are ''
	contains "$output" 'would not run'
}

@test "doubled memory stops at the largest node" {
	local held
	local -A wanted=([100G]=192000 [192000M]=null)
	for held in "${!wanted[@]}"; do
		saved Partition <<<"1|job|OUT_OF_MEMORY|0:125|00:00:05|01:00:00|1||||cpu=1,mem=$held,node=1|main"
		advise --site ./site.ini
		json_is .suggested_mem_mb "${wanted[$held]}"
	done
}

@test "a time limit that was not reached is not doubled" {
	saved <<<'1|job|TIMEOUT|0:0|00:20:00|10:00:00|1||||cpu=1,mem=1G,node=1'
	advise
	options_are ''
}

@test "the script tells what the record does not" {
	local body
	local -A tasks=(['./serial']=1 ['mpirun.openmpi ./solver']=null ['xargs -P "$SLURM_NTASKS" ./one']=null)
	serial_job 'sbatch job.sh'
	for body in "${!tasks[@]}"; do
		printf '%s\n' '#!/bin/sh' '#SBATCH -n 8' "$body" >job.sh
		advise
		json_is .suggested_tasks "${tasks[$body]}"
	done
	printf '%s\n' '#!/bin/sh' '#SBATCH -n 8 --gpus-per-task=1' ./serial >job.sh
	advise
	json_is .suggested_tasks null
	printf '%s\n' '#!/bin/sh' '#SBATCH -c 8' 'srun -c 8 --mem=30G ./solver' >job.sh
	advise
	options_are '--time=01:15:00'
	printf '%s\n' '#!/bin/sh' '#SBATCH -c 8' 'srun -c "$SLURM_CPUS_PER_TASK" ./solver -c 3' >job.sh
	advise
	json_is .suggested_cpus_per_task 1
	sed -i 's/59:00/03:00:00/' saved
	rm job.sh
	advise
	json_is .suggested_tasks null
	contains "$output" 'its script was not found'
}

@test "--group-by name gives one suggestion for each rule, which covers its retries" {
	saved <<-'END'
		1|align|OUT_OF_MEMORY|0:125|00:05:00|01:00:00|1||05:00||cpu=1,mem=4G,node=1
		2|sort|TIMEOUT|0:0|01:00:00|01:00:00|1||||cpu=1,mem=1G,node=1
		3|align|COMPLETED|0:0|00:30:00|01:00:00|1||30:00||cpu=1,mem=32G,node=1
		3.batch|batch|COMPLETED|0:0|00:30:00||1|1|30:00|20G|
		4|sort|COMPLETED|0:0|04:00:00|08:00:00|1||||cpu=1,mem=1G,node=1
	END
	advise --group-by name
	json_is '[.job_id, .name, .runs, .options]' $'[null,"align",2,["--mem=24G"]]\n[null,"sort",2,["--time=05:00:00"]]'
	run -2 seff-lite --suggest --group-by user --from saved
}

@test "a long report keeps each array and each requeued job whole" {
	{
		echo '1_1|a|COMPLETED|0:0|00:10:00|10:00:00|1||||cpu=1'
		echo '2|b|REQUEUED|0:0|00:10:00|10:00:00|1||||cpu=1'
		seq -f '%.0f|c|FAILED|1:0|00:00:01|10:00:00|1||||cpu=1' 10 20100
		echo '1_2|a|COMPLETED|0:0|02:00:00|10:00:00|1||||cpu=1'
		echo '2|b|COMPLETED|0:0|00:10:00|10:00:00|1||||cpu=1'
	} | saved
	seff-lite --suggest --json --from saved >advice
	same "$(wc -l <advice)" 20093
	same "$(grep -v '"name":"c"' advice | jq -c '[.job_id, .runs, .suggested_time_s]')" $'["1",2,9000]\n["2",2,1500]'
}

@test "--apply changes directives where they stand, and nothing else" {
	serial_job
	applied '#!/bin/bash' '#SBATCH -J "a b" -t 600   # ten hours' '# a note' '#SBATCH --cpus-per-t=8 --mem-per-cpu "4G"' '' \
		$'./serial \xff --time=3' '#SBATCH --time=9'
	lines_are '#!/bin/bash' '#SBATCH -J "a b" -t 01:15:00   # ten hours' '# a note' '#SBATCH --cpus-per-t=1 --mem=6G' \
		'#SBATCH --ntasks=1' '' $'./serial \xff --time=3' '#SBATCH --time=9'
	contains "$stderr" 'line 2: -t 600 becomes -t 01:15:00'
	contains "$stderr" 'a saving of 5760.00 (86%)'
	contains "$(<job.sh)" '-t 600'
}

@test "--apply removes what conflicts, and keeps flags and comments" {
	serial_job
	applied '#!/bin/sh' '#SBATCH -Hn8 -t600' '#SBATCH --ntasks-per-node=8 # why' '#SBATCH --mincpus=8' '#SBATCH --mincpus=8' \
		'#SBATCH --mem=1G' '#SBATCH --mem=32G --mincpus 8 -J x' ./serial
	lines_are '#!/bin/sh' '#SBATCH -Hn1 -t01:15:00' '# why' '#SBATCH --cpus-per-task=1' '#SBATCH --mem=6G' \
		'#SBATCH --mem=6G -J x' ./serial
}

@test "--apply takes a script with no directives or no last newline, and stdin" {
	timed_out_job normal 01:00:00
	same "$(printf '#!/bin/sh\ntrue' | seff-lite --from saved --apply - | od -c)" \
		"$(printf '#!/bin/sh\n#SBATCH --time=02:00:00\ntrue' | od -c)"
	same "$(printf '#!/bin/sh\n#SBATCH -J x' | seff-lite --from saved --apply -)" \
		$'#!/bin/sh\n#SBATCH -J x\n#SBATCH --time=02:00:00'
}

@test "--apply checks the script itself, and warns of a command line that would undo it" {
	timed_out_job normal 02:00:00
	applied '#!/bin/sh' '#SBATCH -q short -t 120' true
	lines_are '#!/bin/sh' '#SBATCH -q short -t 03:00:00' true
	saved <<<'1|job|TIMEOUT|0:0|02:00:00|02:00:00|1||||cpu=1,mem=1G,node=1'
	applied '#!/bin/sh' '#SBATCH -q short' true
	contains "$output" --time=03:00:00
	serial_job 'sbatch --time=600 job.sh'
	applied '#!/bin/sh' '#SBATCH -c 8' true
	contains "$stderr" 'submitted with --time=600, which beats the script'
	printf '%s\n' '#!/bin/sh' '#SBATCH -p gone' true >job.sh
	run -1 --separate-stderr seff-lite --site ./site.ini --from saved --apply job.sh
	same "$output" ''
	contains "$stderr" gone
}

@test "--apply keeps memory by the CPU for steps that run side by side" {
	saved Partition <<-'END'
		1|farm|OUT_OF_MEMORY|0:125|01:00:00|02:00:00|1||||cpu=2,mem=8G,node=1|main
		1.0|a|OUT_OF_MEMORY|0:125|01:00:00||1|1||||
		1.1|a|COMPLETED|0:0|01:00:00||1|1||||
	END
	applied '#!/bin/sh' '#SBATCH -n 2 --mem-per-cpu=4G' 'srun -n 1 ./a & srun -n 1 ./a; wait'
	contains "$output" $'#SBATCH -n 2 --mem-per-cpu=8G\n'
}

@test "--apply writes a PBS script in PBS's own terms" {
	serial_job
	applied '#!/bin/sh' '#PBS -v mem=1 -l nodes=1:ppn=8,walltime=10:00:00 # walltime=1' '#PBS -l pmem=4gb' ./serial
	lines_are '#!/bin/sh' '#PBS -v mem=1 -l nodes=1:ppn=1,walltime=01:15:00 # walltime=1' '#PBS -l pmem=6gb' ./serial
	applied '#PBS -l select=1:ncpus=8:ompthreads=8:mem=32gb' '#PBS -l walltime="36000"' ./serial
	lines_are '#PBS -l select=1:ncpus=1:ompthreads=1:mem=6gb' '#PBS -l walltime="01:15:00"' ./serial
	applied '#PBS -lselect=1:ncpus=8' ./serial
	lines_are '#PBS -lselect=1:ncpus=1:mem=6gb' '#PBS -l walltime=01:15:00' ./serial
	applied $'#PBS -l ncpus=8,\\\r' $'walltime=10:00:00\r' $'./serial\r'
	lines_are $'#PBS -l ncpus=1,\\\r' $'walltime=01:15:00\r' $'#PBS -l mem=6gb\r' $'./serial\r'
	applied '#PBS -l select=1:ncpus=4:mem=8gb+1:ncpus=4:mem=24gb,place=pack' ./serial
	lines_are '#PBS -l select=1:ncpus=4:mem=8gb+1:ncpus=4:mem=24gb,place=pack' '#PBS -l walltime=01:15:00' ./serial
	contains "$stderr" 'must be edited by hand'
}

@test "--apply refuses what it cannot do, and prints nothing" {
	local script
	serial_job
	printf '#!/bin/sh\r\n#SBATCH -t 5\r\n' >crlf
	printf '#!/bin/sh\n#SBATCH -n 1\n#SBATCH hetjob\n#SBATCH -n 1\n' >heterogeneous
	printf '\0\1' >binary
	printf '#PBS -l walltime=1\rtrue\r' >lone-cr
	: >empty
	for script in crlf lone-cr heterogeneous binary empty missing; do
		run -2 --separate-stderr seff-lite --from saved --apply $script
		same "$output" ''
		contains "$stderr" $script
	done
	run -2 seff-lite --from "$EXAMPLES/sacct.txt" --apply crlf
	contains "$output" 'takes one job'
	run -2 seff-lite --from saved --apply crlf --json
}

# A job of an hour that held 8 CPUs and 32G, and whose one step was started so. SRUN_LINE
job_with_step() {
	saved 'Partition|SubmitLine' <<-END
		1|job|COMPLETED|0:0|01:00:00|10:00:00|1||59:00||cpu=8,mem=32G,node=1|main|sbatch job.sh
		1.batch|batch|COMPLETED|0:0|01:00:00||1|1|00:00|5M|||
		1.0|solver|COMPLETED|0:0|01:00:00||1|1|59:00|5G|||$1
	END
}

# applied_with DIRECTIVE LINE...
applied_with() {
	printf '%s\n' '#!/bin/bash' "#SBATCH $1" "${@:2}" >job.sh
	run -0 --separate-stderr seff-lite --site site.ini --from saved --apply job.sh
}

@test "a size that srun names stays, however the script came by it" {
	local line
	job_with_step 'srun -c 8 --mem=16G ./solver'
	for line in ./step.sh 'srun $OPTIONS ./solver'; do
		applied_with '-c 8 --mem=32G' "$line"
		same "${lines[1]}" '#SBATCH -c 8 --mem=32G'
	done
	applied_with '-c 8 --mem=32G' 'srun -c $SLURM_CPUS_PER_TASK --mem=16G ./solver'
	same "${lines[1]}" '#SBATCH -c 1 --mem=32G'
	job_with_step ''
	applied_with '-c 8 --mem=32G' 'srun --mem=$((4 * 4))G -c $((4 + 4)) ./solver'
	same "${lines[1]}" '#SBATCH -c 8 --mem=32G'
	applied_with '-c 8 --mem=32G' 'export SRUN_CPUS_PER_TASK=8' 'srun ./solver'
	same "${lines[1]}" '#SBATCH -c 8 --mem=6G'
	applied_with '-c 8 --mem=32G' 'export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK' 'srun ./solver'
	same "${lines[1]}" '#SBATCH -c 1 --mem=6G'
}

@test "the time leaves room for --signal, and stays for a task that has run longer" {
	serial_job
	applied_with '-t 600 --signal=B:USR1@1800' ./solver
	contains "${lines[1]}" '-t 01:46:00 '
	saved <<-END
		1_1|job|COMPLETED|0:0|00:02:00|10:00:00|1||||cpu=1,mem=1G,node=1
		1_2|job|RUNNING|0:0|00:05:16|10:00:00|1||||cpu=1,mem=1G,node=1
	END
	advise
	json_is .suggested_time_s null
}

@test "advice from some tasks of an array says that it is" {
	serial_job
	sed -i 's/^1\([|.]\)/1_1\1/' saved
	applied_with '-a 1-20 -t 600' ./solver
	contains "$stderr" "1 of the array's 20 tasks"
}
