#!/usr/bin/env bats
# What a job gets and is billed on hardware of many sorts, held against answers recorded from real clusters.
load helpers

# replay NAME: scontrol answers as that recorded cluster did.
replay() {
	recorded=$FIXTURES/job_estimate/$1
	fake scontrol "for word; do [ -f '$recorded/'\"\$word\" ] && exec cat '$recorded/'\"\$word\"; done; exit 1"
	fake sacctmgr 'exit 1'
	fake squeue 'exit 0'
}

# agrees NAME MISSES: every answer is right, but for that many that come with a warning.
agrees() {
	replay "$1"
	run -0 "$TESTS/cluster/check-estimates" "$recorded/answers.tsv" job_estimate --no-advice
	same "${output##*; }" "off, with a warning $2/$2"
}

@test "sockets, bound GPUs, threads, kept cores and rare options on 22.05" { agrees hardware-22.05 8; }
@test "sockets, bound GPUs, threads, kept cores and rare options on 26.05" { agrees hardware-26.05 6; }
@test "odd weights, a hidden MAX_TRES, shards and MinNodes on 22.05" { agrees forms-22.05 1; }
@test "odd weights, a hidden MAX_TRES, shards and MinNodes on 26.05" { agrees forms-26.05 1; }

@test "a site file keeps the sockets of its GPUs, and how tasks fall on them" {
	cat >site.ini <<-END
		[site]
		allocate = socket
		[nodes n]
		count = 1
		cpus = 32
		sockets = 4
		memory = 64G
		gres = gpu:2(S:1,3)
		[partition p]
		nodes = n
	END
	slurmbox config --site site.ini --dump >dump.ini
	cpus() { job_estimate --site dump.ini --json -t 5 -N 1 -n 4 "$@" 2>/dev/null | jq .cpus; }
	same "$(cpus) $(cpus --gres=gpu:1) $(cpus --gres=gpu:2) $(cpus -m block:block)" '32 8 16 8'
	sed -i 's/^allocate = socket/&\npack_sockets = yes/' dump.ini
	same "$(cpus) $(cpus -m block:cyclic)" '8 32'
}

@test "a deadline cuts the time of a job with --time-min" {
	replay hardware-26.05
	run -0 --separate-stderr job_estimate --json -t 60 --time-min=10 --deadline=now+30minutes
	json_is '.minutes' 30
	run -1 job_estimate -t 60 --deadline=now+30minutes
	contains "$output" 'the job needs 01:00:00, and --deadline=now+30minutes leaves it 00:30:00'
}

@test "a time of day that has passed means tomorrow's" {
	replay hardware-26.05
	run -0 job_estimate -t 60 --deadline="$(date -d '1 hour ago' +%H:%M)"
}

@test "a mixture that Slurm is hard to predict for gets a warning, and a plain job gets none" {
	replay hardware-22.05
	run -0 job_estimate -t 5 -p bound -N 1 -n 6 --gpus=2 --threads-per-core=1
	contains "$output" 'Slurm is hard to predict for --threads-per-core=1'
	run -0 job_estimate -t 5 -p socket8 -N 1 -n 8 --gres=gpu:1
	lacks "$output" 'hard to predict'
}
