#!/usr/bin/env bats
# Verdicts and bills at centres whose plug-ins are modelled on published ones.
# shellcheck disable=SC2154
load helpers
load scenes

teardown() { stop_cluster; }

@test "a university that routes GPU jobs" {
	LAB_SITE=$TESTS/cluster/sites/university start_cluster
	expect runs -c 4 --mem-per-cpu=8G -t 10
	expect runs --gres=gpu:1 -t 10
	expect runs --gres=gpu:a100:2 -c 8 --mem=64G -t 10
	expect runs -p gpu --gres=gpu:1,vram:40G -t 10
	expect refused -p gpu -c 4 -t 10
	# Older Slurm's test counts 4 CPUs for this job, and then gives it 14.
	expect runs -p igpu --gres=gpu:1 --mem=32G -t 10
	holds "$estimate" '.warnings == []'
}

@test "a national service that refuses and rewrites" {
	LAB_SITE=$TESTS/cluster/sites/whole-nodes start_cluster
	expect runs -p standard -N 2 --ntasks-per-node=128 -t 60
	expect runs -p standard -q short -N 1 -t 20
	run -1 job_estimate -p standard -q short -N 3 -t 20
	expect refused -N 1 -t 60
	expect refused -p standard -N 1 --mem=100G -t 60
	expect refused -p gpu -t 60
	expect runs -p gpu --gres=gpu:1 -t 60
	expect runs -p gpu --gres=gpu:2 -t 60
	OWN=--probe expect runs -p standard -q short -N 1
	OWN=--probe expect runs -p serial -n 8 -t 20
	OWN=--probe expect runs -p gpu --gres=gpu:2 -t 60
	OWN=--probe expect refused -p gpu -t 60
}
