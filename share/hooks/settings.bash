# Loaded by epilog and mail. To change a setting, write it in slurmbox-hooks.conf beside slurm.conf.
# shellcheck shell=bash disable=SC2034

# How many tasks of an array get a report.
array_tasks=100
# How many seconds a node may wait for a report. After that the report is written in the background.
node_wait=3
# What sends mail. It is given what Slurm gives its MailProg, and the report on stdin.
mail_program=mail

slurmbox=${BASH_SOURCE[0]%/share/*}/bin/slurmbox

# Slurm gives a hook no PATH, and MailProg no SLURM_CONF. Those of the daemon that runs it are right.
daemon=$(readlink "/proc/$PPID/exe" 2>/dev/null)
daemon_setting() { sed -nz "s/^$1=//p" "/proc/$PPID/environ" 2>/dev/null | tr -d '\0'; }
[[ -n ${SLURM_CONF:-} ]] || SLURM_CONF=$(daemon_setting SLURM_CONF)
[[ $daemon != */sbin/slurm* ]] || PATH=${daemon%/sbin/*}/bin:$PATH
[[ -z $SLURM_CONF ]] || export SLURM_CONF

settings=${SLURM_CONF:-/etc/slurm/slurm.conf}
settings=${settings%/*}/slurmbox-hooks.conf
[[ -f $settings ]] || settings=/etc/slurm/slurmbox-hooks.conf
# shellcheck source=/dev/null
[[ ! -f $settings ]] || . <(tr -d '\r' <"$settings" | sed '1s/^\xef\xbb\xbf//')
