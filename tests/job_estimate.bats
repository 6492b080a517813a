#!/usr/bin/env bats
# job_estimate on site files. What only Slurm can show is in job_estimate_cluster.bats.
# shellcheck disable=SC2154,SC2016
load helpers

setup() {
	enter_scratch
	SITES=$FIXTURES/job_estimate
}

estimate() { job_estimate --site "$SITES/lab.ini" "$@" </dev/null; }

# script NAME LINE...
script() { printf '%s\n' '#!/bin/bash' "${@:2}" >"$1"; }

# gives STATUS FILTER WANTED ARGUMENT...
gives() {
	run "-$1" --separate-stderr estimate --json "${@:4}"
	json_is "$2" "$3"
}

@test "the published example comes out of the engine" {
	run -0 --separate-stderr job_estimate --site roar "$EXAMPLES/roar/comsol.slurm"
	same "$output" "Estimated job cost: 0.0021 credits"
	same "$stderr" ""
	run -0 job-estimate --site roar --units slurm-billing-units "$EXAMPLES/roar/comsol.slurm"
	same "$output" "Estimated job cost: 6000.0000 slurm-billing-units"
	run -0 slurmbox job_estimate --site roar --units=billing-hours - <"$EXAMPLES/roar/comsol.slurm"
	same "$output" "Estimated job cost: 100.0000 billing-hours"
}

@test "it matches what Slurm billed on other hardware, weights and select types" {
	for answers in "$SITES"/*.tsv; do
		"$TESTS/cluster/check-estimates" "$answers" job_estimate --site "${answers%.tsv}.ini"
	done
}

@test "it matches what Slurm 26.05 billed, from that version's own output" {
	fake scontrol "for word; do [ -f '$SITES/26.05/'\$word ] && exec cat '$SITES/26.05/'\$word; done; exit 1"
	fake sacctmgr 'exit 1'
	"$TESTS/cluster/check-estimates" "$SITES/26.05/answers.tsv" job_estimate
}

# on_each_version FILTER ARGUMENT...: the answers for 20.11, 21.08 and each release up to 26.05.
on_each_version() {
	for version in 20.11 21.08 22.05 23.02 23.11 24.05 24.11 25.05 25.11 26.05; do
		sed "s/^slurm_version = .*/slurm_version = $version/" "$SITES/lab.ini" >version.ini
		job_estimate --site version.ini --json -t 5 "${@:2}" 2>/dev/null |
			jq "if .runnable then $1 else \"no\" end"
	done | xargs
}

@test "it follows what each real release did with --mincpus and GPU types" {
	same "$(on_each_version .cpus -N 1 --ntasks-per-node=3 --mincpus=8)" 'no 8 8 no no no no no no no'
	same "$(on_each_version .cpus -N 1 --ntasks-per-node=3 --mincpus=8 -c 3)" '9 9 9 9 9 9 9 9 9 9'
	same "$(on_each_version .cpus -N 2 -n 6 --mincpus=8)" '16 16 16 16 16 16 6 6 6 6'
	same "$(on_each_version .cpus --mincpus=8)" '8 8 8 8 8 8 8 8 8 8'
	same "$(on_each_version .cpus -n 1 --mincpus=80)" 'no no no no no no no no no no'
	same "$(on_each_version .gpus -p gpu --gres=gpu:1g.5gb)" '1 no no no 1 1 1 1 1 1'
	same "$(on_each_version .billing -p gpu --gres=gpu:1 -C v100)" \
		'400 2000 2000 2000 2000 2000 2000 2000 2000 2000'
	gives 0 '[.findings[].id]' '["min-cpus"]' -t 5 -p gpu --gres=gpu:v100:1 --mincpus=8 --no-advice
}

@test "it follows how each real release billed the component of a heterogeneous job" {
	second() { on_each_version '.components[1].billing' -p himem : "$@"; }
	same "$(second -p basic --exclusive)" '1200 1200 1200 1200 1200 1200 1200 1200 1200 50'
	same "$(second -p gpu --gres=gpu:v100:1)" '4638 4638 4638 4638 4638 4638 4638 2000 2000 2000'
	same "$(second -p gpu --gres=gpu:1g.5gb:1 --cpus-per-gpu=20)" \
		'4638 4638 4638 4638 4638 4638 4638 2000 2000 2000'
	same "$(second -p smt -c 3)" '4 4 4 4 4 4 4 4 4 0'
}

@test "nodes that Slurm does not show are not taken to be missing" {
	fake sacctmgr 'exit 1'
	fake scontrol "cd '$SITES/26.05'; for word; do [ -f \$word ] && exec grep -vE '^NodeName=(bc|sc4)' \$word; done; exit 1"
	run -3 job_estimate -p basic -t 5
	contains "$output" "shows none of the nodes of partition basic"
	run -0 job_estimate -t 5
	contains "$output" "shows only 3 of the 4 nodes"
}

@test "the command line beats the environment, which beats directives" {
	script job.sh '#SBATCH -t 10 -p basic'
	gives 0 '[.minutes, .partition]' '[10,"basic"]' job.sh
	SBATCH_TIMELIMIT=20 gives 0 .minutes 20 job.sh
	SBATCH_TIMELIMIT=20 gives 0 .minutes 30 -t30 job.sh
	SBATCH_EXCLUSIVE='' gives 0 .cpus 24 job.sh
	SBATCH_MEM_PER_CPU=1G gives 0 .mem_mb 2048 --mem 2G job.sh
	SBATCH_PARTITION=bsic gives 1 .runnable false job.sh
	contains "$stderr" "comes from SBATCH_PARTITION"
}

@test "directives keep sbatch's quoting, comments and abbreviations" {
	script job.sh '' '# a comment' '#SBATCH --tasks 3 --cpus-per-t=2 # -c 9' \
		"#SBATCH -J 'a # b' --comment=\"x -n 5\" --out=a\\#b -vHt5" '#SBATCH--nodes=1' 'srun app'
	gives 0 '[.cpus, .minutes, .warnings]' '[6,5,[]]' job.sh
}

@test "options of every version are known, and an unknown one may be a plug-in's" {
	run -0 --separate-stderr job_estimate --site roar -t 60 --segment=2 --stepmgr --oom-kill-step \
		--tres-per-task=cpu=4 --container x --get-user-env --nice -k --requeue=expedite --json </dev/null
	json_is '[.cpus, .warnings]' '[4,[]]'
	gives 0 '.findings[0].id' '"option-version"' -t 5 --stepmgr
	script job.sh '#SBATCH --image docker:x -t 5 --partiton=basic'
	gives 0 '[.minutes, (.warnings | length)]' '[5,2]' job.sh
	contains "$stderr" "job.sh:2: warning: unknown option '--partiton' (did you mean '--partition'?)"
	gives 0 .script '"job.sh"' --image docker:x --gpu-flag job.sh
	gives 1 '.findings[0].id' '"ambiguous-option"' --nt=3
}

@test "our own options count only in full, and never in a directive" {
	script job.sh '#SBATCH -t 5 --json'
	run -0 --separate-stderr estimate --expl job.sh
	same "$output" "Estimated job cost: 500.0000 slurm-billing-units"
	contains "$stderr" "--explain counts only when it is written in full"
	gives 0 .minutes 7 -J --explain -t 7
}

@test "what follows the script is the script's, with a hint" {
	script a.sh '#SBATCH -t 5'
	gives 0 .minutes 5 a.sh -t 9 input.dat
	same "$stderr" ""
	gives 0 .minutes 5 a.sh b.sh
	contains "$stderr" "--each prices several"
	gives 0 .minutes 5 a.sh --time=9
	contains "$stderr" "options go before the script"
}

@test "--each prints a line each and a total, and goes on past a bad file" {
	script a.sh '#SBATCH -t 5'
	script b.sh '#SBATCH -t 10 -n 2'
	run -0 --separate-stderr estimate --each a.sh b.sh
	same "$output" "a.sh: Estimated job cost: 500.0000 slurm-billing-units
b.sh: Estimated job cost: 2000.0000 slurm-billing-units
Total estimated cost: 2500.0000 slurm-billing-units"
	run -2 --separate-stderr estimate --each missing.sh a.sh
	contains "$stderr" "missing.sh: No such file"
	same "${lines[2]}" "Total estimated cost: 500.0000 slurm-billing-units (leaving out 1 with no price)"
}

@test "salloc and srun lines are priced, with their own options and variables" {
	gives 0 '[.cpus, .minutes]' '[4,60]' srun -n 4 -t 60 -l --pty bash -c 'x'
	SALLOC_PARTITION=basic SBATCH_PARTITION=himem gives 0 .partition '"basic"' salloc -t 5 --no-shell
	SLURM_NTASKS=8 gives 0 .cpus 8 srun -t 5 ./a
	gives 0 '[.cpus, (.components | length)]' '[5,2]' srun -t 5 -n 2 ./a -x : -n 3 ./b
}

@test "a script left on stdin is pointed out" {
	script job.sh '#SBATCH -n 9'
	run -0 job_estimate --site "$SITES/lab.ini" -t 1 <job.sh
	contains "$output" "give '-' as the script"
}

@test "an array costs tasks times one task, and counts each index once" {
	gives 0 '[.array_tasks, .billing, .cost, .tasks_at_once]' '[10,100,10000,3]' -t 10 -a 1-10%3
	gives 0 .array_tasks 7 -t 10 --array '0-10:2,4,5'
	gives 0 .array_tasks 9 -t 10 --array '[1-9]'
	gives 1 .cost 1001000 -t 10 -a 1-1001
	contains "$stderr" "MaxArraySize"
	gives 1 .cost null -a 5-1
}

@test "components of a heterogeneous job are priced one by one" {
	script job.sh '#SBATCH -n 2 -t 10 -p basic' '#SBATCH hetjob' '#SBATCH -p gpu --gres=gpu:v100:1 --mem=8G'
	gives 0 '[.cost, .nodes, .gpus, [.components[].billing]]' '[21000,2,1,[100,2000]]' job.sh
}

@test "a range is told with its cause" {
	gives 0 '[.billing, .billing_min, .billing_max]' '[6000,850,6000]' -p gpu --gres=gpu:1 -t 1
	contains "$stderr" "--gres=gpu:1 may get any GPU: 850 (1g.5gb) to 6000 (a100) a minute; name a type"
	gives 0 '[.nodes, .billing, .billing_max]' '[1,1250,5000]' -n 4 --mem=100G -t 1
	contains "$stderr" "1250 (1 node) to 5000 (4 nodes)"
	gives 0 '[.nodes, .billing_min]' '[3,100]' -N 1-3 -t 1
	gives 0 '[.partition, .cost_min, .cost_max]' '["standard",50,100]' -p basic,standard -t 1
	gives 0 '[.billing_min, .billing_max]' '[4800,6400]' --exclusive -t 1
	contains "$stderr" "choose with --constraint"
	run -0 job_estimate --site incline -p hetero -N 2 -t 60 </dev/null
	contains "$output" "charged to CPUH or "
}

@test "constraints and node lists choose the nodes" {
	gives 0 .cpus 48 --exclusive -t 1 -C 'standard,cascadelake'
	gives 0 '[.billing_min, .billing_max]' '[9600,12800]' --exclusive -N 2 -t 1 -C '[icelake|cascadelake]'
	gives 0 '[.nodes, .cpus]' '[3,160]' --exclusive -t 1 -C '[icelake*1&cascadelake*2]'
	gives 0 '[.nodes, .billing_min, .billing_max]' '[2,11200,11200]' --exclusive -t 1 -w 'sc[2-3]'
	gives 0 .billing_max 4800 --exclusive -t 1 -x 'sc[3-4]'
	gives 1 .cost null -N 3 -C '[icelake|cascadelake]'
}

@test "a refusal names the line, the cause and the way out" {
	while IFS='|' read -r directive reason; do
		script job.sh '#SBATCH -t 5' "#SBATCH $directive"
		gives 1 '[.runnable, (.errors | length > 0)]' '[false,true]' job.sh
		contains "$stderr" "job.sh:3: error: $reason"
	done <<-'CASES'
		-p standrad|there is no partition 'standrad' (did you mean 'standard'?)
		-C cascakelake|no node has feature 'cascakelake' (did you mean 'cascadelake'?)
		-C broadwell|no node in partition standard meets --constraint=broadwell; try --partition=basic
		--gres=gpu:1|no node in partition standard has 'gpu'; try --partition=gpu
		-p gpu -G a10:1|no node has gpu of type 'a10' (did you mean 'a100'?)
		-c 65|no node is large enough: the job needs 65 CPUs on a node
		--mem=600G|no node is large enough: the job needs 600G of memory
		-N 5|the job needs 5 nodes, and partition standard has 4
		-w sc9|there is no node 'sc9'
		-t 15-0|the time limit, 15-00:00:00, is over the 14-00:00:00 that partition standard allows
		-t 1h|--time=1h: it is not MINUTES
		--mem=1.5G|--mem=1.5G: it is not a whole number
		-n $N|--ntasks=$N: it is not a whole number above 0; sbatch expands no variable
		--mem=1G --mem-per-cpu=1G|--mem=1G and --mem-per-cpu=1G cannot both be given
		-q premum|there is no QOS 'premum' (did you mean 'premium'?)
		-A open -q premium|account open may not use QOS premium
		-L matlab|there is no licence 'matlab'
		-C 'a&(b'|--constraint=a&(b: its brackets do not match
		-d afterok:$JOB|--dependency=afterok:$JOB: Slurm cannot read it; sbatch expands no variable
		-J a\ b|'b' is no option
		-p gpu --gres=gpu:a100:1 -G 1|--gpus=1 and --gres=gpu:a100:1 must both name a type
		-J it's|a ' is never closed
	CASES
}

@test "a script that sbatch would refuse for its form is still priced" {
	printf '#!/bin/bash\r\n#SBATCH -n 2\r\n#SBATCH -t 10\r\n' >crlf.sh
	printf '\xef\xbb\xbf#!/bin/bash\n#SBATCH -n 2 -t 10\n' >bom.sh
	printf '#SBATCH -n 2 -t 10\nsrun app\n' >bare.sh
	printf '#!/bin/sh\n#SBATCH\xc2\xa0-n 2 -t 10\n' >space.sh
	script slashes.sh '#SBATCH -n 2 // two tasks, -n 3 was too many' '#SBATCH -t 10'
	script dash.sh $'#SBATCH \xe2\x80\x93ntasks=2 \xe2\x80\x93t 10'
	for case in crlf:CRLF bom:BOM 'bare:#!' space:no-break 'slashes:begins with #' 'dash:write --ntasks=2'; do
		run -1 --separate-stderr estimate "${case%%:*}.sh"
		same "$output" "Estimated job cost: 2000.0000 slurm-billing-units"
		contains "$stderr" "${case#*:}"
	done
}

@test "what is no script has no price" {
	: >empty.sh
	printf '#!/bin/sh\n#SBATCH -t 5\n' | iconv -t UTF-16 >wide.sh
	script spare.sh '#SBATCH time=5'
	for case in empty:empty wide:UTF-16 'spare:is no option'; do
		run -1 --separate-stderr estimate "${case%%:*}.sh"
		same "$output" ""
		contains "$stderr" "${case#*:}"
	done
	run -2 estimate /dev/zero
	contains "$output" "larger than the limit of 4 MiB"
}

@test "directives that sbatch ignores, and a missing time limit, are warnings" {
	script job.sh '  #SBATCH -n 2' '#sbatch -n 3' 'module load x' '#SBATCH -n 4' 'cat <<END' '#SBATCH -n 5' END
	gives 0 '[.cpus, .minutes, [.findings[] | [.id, .line]]]' \
		'[1,120,[["ignored-directive",2],["ignored-directive",3],["ignored-directive",5],["no-time-limit",null]]]' job.sh
}

@test "#PBS lines beside #SBATCH ones count as sbatch counts them" {
	script job.sh '#SBATCH -t 5' '#PBS -l walltime=90,nodes=1:ppn=3'
	gives 0 '[.minutes, .cpus, .findings[0].id]' '[90,3,"foreign-directives"]' job.sh
	gives 0 '[.minutes, .warnings]' '[5,[]]' --ignore-pbs job.sh
}

@test "a PBS script is priced as translated, and errors point at its own lines" {
	script old.pbs '#PBS -N x' '#PBS -l nodes=1:ppn=4' '#PBS -l walltime=3600'
	gives 0 '[.cpus, .minutes, .cost]' '[4,60,24000]' old.pbs
	contains "$stderr" "plain sbatch would read it differently"
	echo '#PBS -q nowhere' >>old.pbs
	gives 1 '.findings[0] | [.id, .line]' '["no-such-partition",5]' old.pbs
}

@test "with no time limit the cost is unlimited, not a number" {
	printf '%s\n' '[nodes n]' count=1 cpus=4 memory=4G '[partition p]' nodes=n >site.ini
	run -0 --separate-stderr job_estimate --site site.ini -n 2 </dev/null
	same "$output" "Estimated job cost: unlimited slurm-billing-units"
	contains "$stderr" "120 slurm-billing-units an hour"
	run -1 --separate-stderr job_estimate --site site.ini --json --max-cost 1e9 </dev/null
	json_is '[.cost, .minutes, .billing]' '[null,null,1]'
}

@test "in a list of partitions, the first one's default time counts if it has one" {
	printf '%s\n' '[nodes n]' count=1 cpus=4 memory=4G '[partition a]' nodes=n max_time=600 \
		'[partition b]' nodes=n default_time=7 weights=cpu=100 '[partition c]' nodes=n default_time=9 >site.ini
	run -0 --separate-stderr job_estimate --site site.ini --json -p a,b </dev/null
	json_is '[.cost_min, .cost]' '[600,700]'
	run -0 --separate-stderr job_estimate --site site.ini --json -p c,b </dev/null
	json_is '[.cost_min, .cost]' '[9,900]'
}

@test "--explain tells where each value came from and which term set the price" {
	script job.sh '#SBATCH --mem=32G'
	SBATCH_QOS=premium run -0 --separate-stderr estimate --explain -t 10 job.sh
	output=$(tr -s ' ' <<<"$output")
	for part in '--mem=32G job.sh:2' '--time=10 the command line' '--qos=premium SBATCH_QOS' \
		"partition standard the cluster's default" 'cpu 1 x 100 = 100' 'mem 32 GiB x 12.5 = 400 sets the price' \
		'factor x 2 QOS premium' 'cost 8000 slurm-billing-units'; do
		contains "$output" "$part"
	done
}

@test "advice comes only when it saves something, and what it promises holds" {
	gives 0 '.advice | length' 1 -c 4 --mem=64G -t 10
	contains "$stderr" "memory sets the price: you pay for 8 cores and ask for 4; --mem=32G would halve it, to 4000"
	gives 0 '[.cost, .advice]' '[4000,[]]' -c 4 --mem=32G -t 10
	gives 0 .advice '[]' -c 4 --mem=64G -t 10 --no-advice
	gives 0 .advice '[]' -c 4 --mem=64G -t 10 -q scavenger
	gives 0 .cpus 2 -p himem --mem=30G -t 10
	contains "$stderr" "--mem=20G would halve it"
	gives 0 .billing 2000 -p gpu --gres=gpu:1g.5gb:1 -c 20 -t 10
	contains "$stderr" "the CPUs set the price, not the GPUs; --cpus-per-task=8 would cut it by 57%"
	gives 0 .cpus 24 -p basic --exclusive -t 10
	contains "$stderr" "you pay for 24 cores and ask for 1; leaving out --exclusive"
}

@test "--max-cost says no above the amount only" {
	run -0 estimate -t 10 --max-cost 1000
	run -1 estimate -t 10 --max-cost 999.9
	contains "$output" "more than the --max-cost"
	run -2 estimate --max-cost 1,5
}

@test "--compare puts the cheapest first, and its flags give its costs" {
	script job.sh '#SBATCH -p gpu --gres=gpu:a100:2 -A open'
	gives 0 'select(.runnable) | [.gpu_type, .cost]' $'["1g.5gb",17000]\n["v100",40000]\n["4g.20gb",68000]\n["a100",120000]' --compare job.sh
	contains "$(jq -r 'select(.partition == "basic") | .reason' <<<"$output")" "has gpu"
	read -ra flags < <(jq -r .flags <<<"${lines[1]}")
	gives 0 .cost 40000 "${flags[@]}" job.sh
	run -0 estimate --compare --pipe --noheader --columns qos,cost -p himem -c 2 --mem=900G -t 1
	same "${lines[*]:0:4}" "scavenger|0.0000 normal|9000.0000 grant|9000.0000 premium|18000.0000"
}

@test "a user's text stays text in JSON and on a terminal" {
	script $'a"\e[31m\xff.sh' $'#SBATCH -p \e]0;x\a'
	gives 1 .script '"a\"\u001b[31m�.sh"' a*.sh
	lacks "$stderr" $'\e'
}

@test "with no Slurm and no site it says so and names --site" {
	run -3 env PATH=/nonexistent "$PREFIX_DIR/bin/job_estimate" -t 5
	contains "$output" "there is no Slurm here"
	contains "$output" "--site"
	run -0 env PATH=/nonexistent "$PREFIX_DIR/bin/job_estimate" --config "$SITES/lab.ini" -t 5 </dev/null
	same "$output" "Estimated job cost: 500.0000 slurm-billing-units"
}

# submitting LINE...: the findings about other jobs, for a script with directives and those lines.
submitting() {
	printf '%s\n' '#!/bin/bash' '#SBATCH -t 5' "$@" >driver.sh
	job_estimate --site "$SITES/lab.ini" --json driver.sh 2>/dev/null |
		jq -r '[.findings[] | select(.id | test("driver|submits")) | "\(.id):\(.line)"] | join(" ")'
}

# shellcheck disable=SC2016
@test "a script whose work is to call sbatch is named as such" {
	same "$(submitting 'sizes=(small large)' 'for n in "${sizes[@]}"; do' '  echo "n=$n"; sbatch -n "$n" run.sh' 'done')" driver-script:5
	same "$(submitting 'a=$(sbatch --parsable a.sh 2>&1 | cut -d";" -f1)' '/usr/bin/sbatch -d "afterok:$a" b.sh')" driver-script:3
	same "$(submitting 'go() {' 'sbatch <<-EOF' '#SBATCH -n 4' 'srun ./model' 'EOF' '}' '((n++))' 'go')" driver-script:4
	same "$(submitting 'case $1 in' 'big|huge) id="$(sbatch big.sh)" ;;' 'esac')" driver-script:4
	same "$(submitting 'srun ./model' '[ -e done ] || sbatch "$0"')" submits-more:4
	same "$(submitting '# sbatch me' 'echo "use sbatch; sbatch it" '"'; sbatch'" 'cat <<E' sbatch E './model sbatch')" ''
	printf '%s\n' '#!/bin/sh' 'python inputs.py' 'ls *.sh | xargs -n1 sbatch' >plain.sh
	run -3 job_estimate --site "$SITES/lab.ini" --max-cost 1e9 plain.sh
	contains "$output" "plain.sh:3: warning: this script submits other jobs"
}

@test "a script for Grid Engine or LSF is named as such" {
	printf '%s\n' '#!/bin/sh' '#$ -pe smp 8' ./model >sge.sh
	run -0 job_estimate --site "$SITES/lab.ini" -t 5 sge.sh
	contains "$output" "sge.sh:2: warning: this is a script for Grid Engine"
	contains "$output" "cost: 500.0000"
}

@test "--probe and --csv are refused where they can do nothing" {
	run -2 job_estimate --site roar --probe
	run -2 job_estimate --probe --compare
	run -2 job_estimate --probe --queued 1
	run -2 job_estimate --site roar --csv
}
