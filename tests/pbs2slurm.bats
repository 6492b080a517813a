#!/usr/bin/env bats
# pbs2slurm without a cluster. With UPDATE_GOLDEN=yes the first test rewrites its expected files.
# shellcheck disable=SC2016,SC2154
load helpers

GOLDEN=$FIXTURES/pbs2slurm/golden

job() { printf '#!/bin/bash\n#PBS %s\n%s\n' "$1" "${2:-date}"; }

make_tree() {
	mkdir -p jobs/deep jobs/.git
	job '-N a' >jobs/a.pbs
	job '-l scratch=1gb' >'jobs/deep/b c.sh'
	job '-N old' >jobs/.git/kept
	chmod 751 jobs/a.pbs
	printf '#PBS -N x\n\0' >jobs/binary
	printf '# Notes\nUse\n#PBS -N name\n' >jobs/README.md
	printf '#!/bin/sh\nqsub <<END\n#PBS -N inner\nEND\n' >jobs/submit.sh
	ln -s loop jobs/loop
	ln -s .. jobs/deep/up
	mkfifo jobs/pipe
}

@test "scripts and findings match the golden files" {
	local source options status
	for source in "$GOLDEN"/*.pbs; do
		cp "$source" job.pbs
		read -ra options < <(sed -n 's/^# options: //p' job.pbs) || true
		status=0
		HOME=/home/user pbs2slurm -v --config "$GOLDEN/../site.ini" "${options[@]}" job.pbs \
			>slurm 2>findings || status=$?
		echo "exit $status" >>findings
		for part in slurm findings; do
			[[ -z ${UPDATE_GOLDEN:-} ]] || cp "$part" "${source%.pbs}.$part"
			diff -u "${source%.pbs}.$part" "$part"
		done
	done
}

@test "translating twice changes nothing" {
	for source in "$FIXTURES"/pbs2slurm/*/*.pbs "$EXAMPLES"/*.pbs; do
		pbs2slurm "$source" >once 2>/dev/null || (($? == 1))
		pbs2slurm --native once 2>/dev/null | cmp - once
	done
}

@test "the body stays byte for byte, in a shell script and in a wrapped one" {
	printf 'echo \351\377 "a\rb" $PBS_NODEFILE  \n\n\t# no newline' >body
	for shebang in /bin/bash /usr/bin/ruby; do
		printf '#!%s\n#PBS -N a\n' "$shebang" | cat - body | pbs2slurm >result
		tail -c "$(wc -c <body)" result | cmp - body
	done
}

@test "notes are quiet without -v" {
	run -0 --separate-stderr pbs2slurm "$EXAMPLES/torque-mpi.pbs"
	same "$stderr" ''
	contains "$output" '#SBATCH --time=01:00:00'
}

@test "the dialect comes from the option, the variable, the signs, the config, or is Torque" {
	dialect() { pbs2slurm -v --json "$@" | jq -r 'select(.id == "dialect").text' | cut -d"'" -f2; }
	printf '[pbs]\ndialect = pro\n' >pro.ini
	job '-N a' >plain
	job '-t 1-2' >torque
	same "$(dialect plain)" torque
	same "$(dialect --config pro.ini plain)" pro
	same "$(dialect --config pro.ini torque)" torque
	same "$(SLURMBOX_PBS_DIALECT=nci dialect torque)" nci
	same "$(SLURMBOX_PBS_DIALECT=nci dialect --dialect pro torque)" pro
	run -2 pbs2slurm --dialect sge plain
	contains "$output" "--dialect takes torque, pro or nci, not 'sge'"
}

@test "what is no job script gets status 2 and no output" {
	printf 'Dear all,\n' >letter
	printf '\177ELF\0' >program
	: >empty
	for file in letter program empty missing; do
		run -2 --separate-stderr pbs2slurm "$file"
		same "$output" ''
		contains "$stderr" "error: $file: "
	done
}

@test "input past a limit is refused" {
	{ job '-N a' && head -c 5M /dev/zero | tr '\0' x; } >large
	run -2 pbs2slurm large
	contains "$output" 'limit of 4 MiB'
	run -2 pbs2slurm <(yes '#PBS -l walltime=1:00' | head -10000)
	contains "$output" 'limit of 64 KiB'
	run -2 pbs2slurm <(yes '' | head -100000 && echo '#PBS -N a')
	contains "$output" 'limit of 100000 lines'
}

@test "no Slurm client is run without --verify" {
	for client in sbatch scontrol sinfo sacctmgr; do fake $client "touch '$PWD/asked'"; done
	run -0 pbs2slurm "$EXAMPLES/torque-mpi.pbs"
	[[ ! -e asked ]]
	run -3 pbs2slurm --verify "$EXAMPLES/torque-mpi.pbs"
	[[ -e asked ]]
}

@test "a file's name cannot add a line to the script" {
	job '-l ncpus=1' >$'a\ntouch x'
	run -0 pbs2slurm $'a\ntouch x'
	contains "$output" '#SBATCH --job-name="a_touch x"'
}

@test "--check reports on a tree, sums up by finding and changes nothing" {
	make_tree
	run -1 --separate-stderr pbs2slurm --check jobs
	same "$output" ''
	contains "$stderr" 'jobs/deep/b c.sh:2: warning: -l scratch=1gb: '
	contains "$stderr" '2 scripts: 1 faithful, 1 to edit by hand; 6 other files passed over'
	contains "$stderr" '1  warning  site-resource'
	lacks "$stderr" 'so far'
	same "$(find jobs -newer jobs/pipe -type f)" ''
	run -2 pbs2slurm jobs
	contains "$output" 'jobs is a folder'
}

@test "a terminal sees progress" {
	make_tree
	# It appears after a second.
	run -1 script -qec 'bash -c "pbs2slurm --check jobs <(sleep 1.5; cat jobs/a.pbs)"' /dev/null
	contains "$output" 'files so far'
}

@test "--json lists findings" {
	make_tree
	run -1 --separate-stderr pbs2slurm --json jobs
	json_is '[.id, .level, .file, .line]' '["site-resource","warning","jobs/deep/b c.sh",2]'
}

@test "--output-dir mirrors the PBS scripts with their modes, even inside the tree" {
	make_tree
	run -1 pbs2slurm --output-dir jobs/out jobs/
	run -1 pbs2slurm --output-dir jobs/out jobs
	same "$(cd jobs/out && find . -type f | sort)" $'./a.pbs\n./deep/b c.sh'
	same "$(stat -c %a jobs/out/a.pbs)" 751
	pbs2slurm jobs/a.pbs | cmp - jobs/out/a.pbs
}

@test "--output-dir keeps files of one name apart, and overwrites no one's work" {
	mkdir one two
	job '-N a' | tee one/run.pbs two/run.pbs >original
	run -0 pbs2slurm --output-dir out one/run.pbs two
	echo edited >>out/one/run.pbs
	run -0 pbs2slurm --output-dir out one two/run.pbs
	same "$(find out -type f | sort | xargs)" 'out/one/run.pbs out/one/run.pbs.bak out/two/run.pbs'
	same "$(tail -1 out/one/run.pbs.bak)" edited
	run -2 pbs2slurm --output-dir one one
	cmp original one/run.pbs
}

@test "--in-place keeps the original and every earlier backup" {
	make_tree
	cp jobs/a.pbs original
	job '-N earlier' | tee earlier >jobs/a.pbs.bak
	run -1 pbs2slurm --in-place jobs
	run -0 pbs2slurm --in-place jobs
	run -0 pbs2slurm --in-place jobs/a.pbs.bak
	contains "$output" 'left alone'
	cmp earlier jobs/a.pbs.bak
	cmp original jobs/a.pbs.bak.1
	same "$(stat -c %a jobs/a.pbs jobs/a.pbs.bak.1 | xargs)" '751 751'
	same "$(grep -rl SBATCH jobs | sort)" $'jobs/a.pbs\njobs/deep/b c.sh'
	same "$(find jobs -name '*.bak*' | wc -l)" 3
}

@test "--in-place on a link changes its target" {
	job '-N a' >real
	ln -s real link
	run -0 pbs2slurm --in-place link
	[[ -L link && -f real.bak ]]
	contains "$(<real)" SBATCH
}

@test "--in-place by root leaves a script its owner's" {
	needs_root
	job '-N a' >theirs
	chown nobody theirs
	run -0 pbs2slurm --in-place theirs
	same "$(stat -c %U theirs theirs.bak | xargs)" 'nobody nobody'
}

@test "a write that fails loses nothing and leaves nothing" {
	mkdir jobs
	job '-N a' "$(printf '#%.0s' {1..900})" | tee original >jobs/a.pbs
	# The backup fits in 1 KiB and the result does not.
	for blocks in 0 1; do
		run -2 bash -c "trap '' XFSZ; ulimit -f $blocks; pbs2slurm --in-place jobs/a.pbs"
		contains "$output" 'File too large'
		cmp original jobs/a.pbs
		same "$(ls -A jobs)" a.pbs
	done
	run -2 bash -c 'pbs2slurm original >/dev/full'
}

@test "--diff gives a patch, from a file or from stdin" {
	job '-N a' >a.pbs
	run -0 pbs2slurm --diff a.pbs
	contains "$output" $'--- a.pbs\n+++ a.pbs\n'
	contains "$output" $'\n-#PBS -N a\n'
	run -0 pbs2slurm --diff <a.pbs
	contains "$output" $'\n+#SBATCH --job-name=a\n'
}

@test "modes that clash are refused" {
	job '-N a' >a.pbs
	run -2 pbs2slurm --in-place --check a.pbs
	run -2 pbs2slurm --diff --json a.pbs
	run -2 pbs2slurm --in-place <a.pbs
	contains "$output" 'not stdin'
}

@test "a requested scratch directory is defined, mapped or not, in every shell and mode" {
	printf '[pbs resources]\nscratch_local = --tmp={size}\n' >mapped.ini
	for shell in bash sh tcsh; do
		# shellcheck disable=SC2016
		printf '#!/bin/%s\n#PBS -V -l scratch_local=1gb\ntest -d "$SCRATCHDIR" && echo "$SCRATCHDIR"\n' "$shell" >job.pbs
		for option in --config=/dev/null --config=mapped.ini --native; do
			pbs2slurm "$option" job.pbs >job.sh || (($? == 1))
			run -0 env TMPDIR="$PWD" "$(sed -n '1s/^#!\([^ ]*\).*/\1/p' job.sh)" job.sh
			[[ $output == "$PWD"/*/scratch && ! -e $output ]]
		done
	done
}

# shellcheck disable=SC2016
@test "a job stops at its start rather than expand a variable of PBS's to nothing" {
	for body in '$PBS_MICFILE' '${PBS_RESC_MEM}' '$TORQUE_RESC_TOTAL_PROCS' '$PFSDIR' '$SCRATCH_VOLUME'; do
		printf '#!/bin/bash\n#PBS -V -l nodes=1:pfsdir,scratch_ssd=1gb\necho ran %s\n' "$body" >job.pbs
		run -1 --separate-stderr pbs2slurm job.pbs
		contains "$stderr" 'so the job stops at its start'
		run ! bash -c "$output"
		contains "$output" "${body//[\$\{\}]/}: PBS would have set it"
		lacks "$output" ran
	done
	for body in '${PBS_MICFILE:-none}' '\$PBS_MICFILE' '; [ -z "$PBS_MICFILE" ]' '$SCRATCH' '$PBS_ARRAYID'; do
		run -0 bash -c "$(printf '#!/bin/bash\n#PBS -V\necho ran %s\n' "$body" | pbs2slurm 2>/dev/null)"
		contains "$output" ran
	done
}

@test "a script for Grid Engine or LSF is named as such, and not translated or submitted" {
	mkdir jobs
	printf '#!/bin/bash\r\n#$ -cwd\r\n#$ -pe smp 8\r\necho $PBS_JOBID\r\n' >jobs/grid.sh
	printf '#!/bin/bash\nset -e\n#BSUB -n 8\ndate\n' >jobs/lsf.sh
	fake sbatch 'touch called'
	for command in pbs2slurm qsub; do
		run ! "$command" jobs/grid.sh
		contains "$output" 'a script for Grid Engine (#$ on line 2)'
		run ! "$command" jobs/lsf.sh
		contains "$output" 'a script for LSF (#BSUB on line 3)'
	done
	[[ ! -e called ]]
	run -0 --separate-stderr qsub --dry-run -l ncpus=8 jobs/lsf.sh
	contains "$stderr" 'warning: this is a script for LSF'
	run -0 --separate-stderr pbs2slurm --json jobs
	json_is '[.id, .line]' $'["other-scheduler",2]\n["other-scheduler",3]'
	for body in '#$ -cwd' '#$HOME/old' $'cat <<END\n#BSUB -n 1\nEND'; do
		run -0 pbs2slurm --check <(job '-N a' "$body")
	done
	run -0 --separate-stderr qsub --dry-run <<<$'#$HOME/old\ncat <<END\n#BSUB -n 1\nEND'
	same "$stderr" ''
}

@test "--in-place keeps a script's ACL, and its backup's date" {
	mkdir jobs
	job '-N a' | tee jobs/shared.pbs >jobs/plain.pbs
	chmod 640 jobs/*.pbs
	setfacl -m u:nobody:rw jobs/shared.pbs
	setfacl -d -m u:daemon:rw jobs
	touch -d '2019-05-04 03:02:01' jobs/shared.pbs
	local shared plain
	shared=$(getfacl -c jobs/shared.pbs) plain=$(getfacl -c jobs/plain.pbs)
	run -0 pbs2slurm --in-place jobs
	for suffix in '' .bak; do
		same "$(getfacl -c "jobs/shared.pbs$suffix")" "$shared"
		same "$(getfacl -c "jobs/plain.pbs$suffix")" "$plain"
	done
	same "$(date -r jobs/shared.pbs.bak '+%F %T')" '2019-05-04 03:02:01'
	[[ jobs/shared.pbs -nt jobs/shared.pbs.bak ]]
}

@test "--diff ends when stdout or stderr is closed" {
	job '-N a' >a.pbs
	run -2 timeout 20 bash -c 'pbs2slurm --diff a.pbs >&-'
	contains "$output" 'cannot write the output'
	run -0 timeout 20 bash -c 'pbs2slurm --diff a.pbs 2>&- <&-'
	contains "$output" $'\n+#SBATCH --job-name=a\n'
}

@test "however a script first names a variable of PBS's, it never expands to nothing" {
	for body in 'echo PBS_MICFILE=$PBS_MICFILE ran' 'PBS_MICFILE=$PBS_MICFILE/x; echo ran' \
		'echo ran ${PBS_MICFILE:-none} $PBS_MICFILE' 'echo ran $((PBS_RESC_MEM / 2))' \
		$'echo ran $PBS_MICFILE\n[ -z "$PBS_MICFILE" ]' 'echo ran $SCRATCHDIR'; do
		run -1 --separate-stderr pbs2slurm <(job -V "$body")
		run ! bash -c "$output"
		contains "$output" 'PBS would have set it'
	done
	for body in 'PBS_MINE=1; echo ran $PBS_MINE' $'export SCRATCHDIR=/x\necho ran $SCRATCHDIR'; do
		run -0 --separate-stderr pbs2slurm <(job -V "$body")
		run -0 bash -c "$output"
	done
	for option in --native --verbose; do
		pbs2slurm "$option" <(job -V 'export TMPDIR=$TMPDIR/x; echo "$TMPDIR"') >job.sh
		[[ $(TMPDIR=$PWD/pbs-job.outer/tmp bash job.sh) == "$PWD"/pbs-job.??????/tmp/x ]]
	done
}

@test "what is translated needs no edit, and what is not still says so" {
	local wanted request body
	while IFS='|' read -r wanted request body; do
		run --separate-stderr pbs2slurm --json <(job "$request" "$body")
		same "$request $body: $(jq -r '.level[0:1] + ":" + .id' <<<"$output" | xargs)" "$request $body: $wanted"
	done <<-'END'
		a:scratch a:mount|-l ncpus=2,jobfs=10gb,storage=gdata/a12|date
		w:site-resource a:scratch|-l select=2:ncpus=1:scratch_shared=1gb|date
		a:gpu-type|-l select=1:ncpus=1:ngpus=1:gpu_type=A100|date
		w:site-resource|-l select=1:ncpus=1:model=bro|date
		a:default-cpus|-l select=1:mem=1gb|date
		a:home-start|-N a|python train.py
		|-N a|cd /data; ./run
		a:oversubscribed|-l select=2:ncpus=8|mpirun --bind-to core -np 16 /bin/a
		w:mpiprocs|-l select=2:ncpus=8|mpirun /bin/a -n 16
		w:mpiprocs|-l select=2:ncpus=8|mpirun -np $(wc -l <$PBS_NODEFILE) /bin/a
		w:mpiprocs|-l select=2:mpiprocs=8|date
		|-l mppwidth=48|aprun -n $RANKS /bin/a
		w:aprun|-l nodes=2|aprun -n $RANKS /bin/a
		w:aprun|-l mppwidth=48|aprun -n 24 /bin/a : -n 24 /bin/b
		|-N a|qstat -f $PBS_JOBID; qdel 12
		|-N a|date; qstat $PBS_JOBID; ls -l
		w:pbs-command|-N a|left=$(date; qstat -f $PBS_JOBID)
		w:pbs-command|-N a|left=$(qstat -f $PBS_JOBID)
		w:pbs-command|-N a|ssh head qdel 12
	END
	run -0 --separate-stderr pbs2slurm <(job '-l ncpus=1,ngpus=1,gpu_type=A100,jobfs=1gb')
	contains "$output" '--gres=gpu:a100:1'
	lacks "$output" --tmp
	run -1 --separate-stderr pbs2slurm <(job '-W depend=on:2')
	contains "$output" '#SBATCH --hold'
}
