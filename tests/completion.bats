#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load helpers

SCRIPTS=$PREFIX_DIR/share/slurmbox/completions

offers() { same "$(slurmbox complete "$1" | cut -f 1 | paste -sd ' ')" "$2"; }

@test "commands and options come from the binary's own tables" {
	offers 'slurmbox g' 'get_balance gpu_avail'
	offers 'slurmbox --l' '--list'
	offers 'slurmbox gpu_avail --js' '--json'
	offers '/opt/bin/job-estimate --expl' '--explain'
	offers 'slurmbox nothing --' ''
	offers '' ''
}

@test "a value is completed after a space, an equals sign, a letter or a comma" {
	offers 'job_estimate --site r' 'roar rudra'
	offers 'job_estimate --site roar --partition=s' 'standard'
	offers 'job_estimate --site=roar -pb' '-pbasic'
	offers 'job_estimate --site roar -p open,h' 'open,himem'
	offers 'job_estimate --site roar --units cr' 'credits'
	offers 'gpu_avail --color=a' 'auto always'
}

@test "files and folders are left to the shell" {
	offers 'job_estimate -t 5 ' ':files'
	offers 'get_balance --config ' ':files'
	offers 'job_estimate --site ./' ':files'
	offers 'pbs2slurm --output-dir ' ':folders'
}

@test "bash completes through the script" {
	run -0 bash -c '. "$1"; COMP_LINE="job_estimate --site roar -p b job.sh" COMP_POINT=29
		_slurmbox job_estimate; echo "${COMPREPLY[@]}"' - "$SCRIPTS/slurmbox.bash"
	same "$output" basic
}

@test "bash leaves a qsub that is not ours alone" {
	run -0 bash -c '. "$1"; complete -p qsub' - "$SCRIPTS/slurmbox.bash"
	fake qsub true
	run -1 bash -c '. "$1"; complete -p qsub' - "$SCRIPTS/slurmbox.bash"
}

@test "zsh completes at a real prompt" {
	cat >.zshrc <<-'ZSH'
		fpath=($SCRIPTS $fpath)
		autoload -U compinit && compinit -u -D
		job_estimate qsub() { print -r -- "$*" >>words }
		PS1='ready> '
	ZSH
	touch my-job.sh
	SCRIPTS=$SCRIPTS ZDOTDIR=$PWD TERM=xterm timeout 60 zsh -fc '
		zmodload zsh/zpty
		zpty shell zsh -di
		for keys; do zpty -r shell screen "*ready>*"; zpty -w shell "$keys"; done
		zpty -r shell screen "*finished*"' - \
		$'job_estimate --site ro\t--partition=open,st\t--expl\tmy\t' $'qsub --dry\t' 'echo fini""shed'
	same "$(<words)" $'--site roar --partition=open,standard --explain my-job.sh\n--dry-run'
}
