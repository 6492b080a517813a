# bash completion for slurmbox's commands. The binary answers from its own option tables.
# shellcheck shell=bash

_slurmbox() {
	local program=slurmbox
	[[ $1 != */* || ! -x ${1%/*}/slurmbox ]] || program=${1%/*}/slurmbox
	mapfile -t COMPREPLY < <("$program" complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null | cut -f 1)
	case ${COMPREPLY[0]-} in
	:files) COMPREPLY=() && compopt -o default ;;
	:folders) COMPREPLY=() && compopt -o dirnames ;;
	esac
}

complete -F _slurmbox slurmbox job_estimate job-estimate job_why get_balance gpu_avail seff-lite pbs2slurm
# A qsub that is not ours keeps its own completion.
if [[ $(type -P qsub) -ef $(type -P slurmbox) ]]; then
	complete -F _slurmbox qsub qstat qdel qhold qrls qsig qselect qalter qmove pbsnodes
fi
