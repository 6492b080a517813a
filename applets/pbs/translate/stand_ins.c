/*
 * Small bash programs that do the work of PBS's commands through Slurm's, so that the body can stay
 * as it is. They are programs and not functions, so that any interpreter, xargs or time can run
 * them.
 */
#include <inttypes.h>

#include "pbs/translate/steps.h"

/* clang-format off */
/* As PBS's, it starts its tasks at home, and reports a failed one without failing itself. */
static const char pbsdsh[] =
    "mapfile -t slots <\"$PBS_NODEFILE\"\n"
    "declare -A nodes\n"
    "for host in \"${slots[@]}\"; do : \"${nodes[$host]:=${#nodes[@]}}\"; done\n"
    "chosen=(\"${!slots[@]}\") serial=\n"
    "while getopts c:n:h:e:Eusov option; do\n"
    "\tcase $option in\n"
    "\tc) chosen=($(seq 0 $((OPTARG - 1)))) ;;\n"
    "\tn) chosen=(\"$OPTARG\") ;;\n"
    "\th) chosen=($(awk -v host=\"$OPTARG\" '$0 == host { print NR - 1; exit }' \"$PBS_NODEFILE\")) ;;\n"
    "\tu) chosen=($(awk '!seen[$0]++ { print NR - 1 }' \"$PBS_NODEFILE\")) ;;\n"
    "\te) IFS=, read -ra given <<<\"$OPTARG\" && export \"${given[@]}\" ;;\n"
    "\ts) serial=yes ;;\n"
    "\t\\?) exit 2 ;;\n"
    "\tesac\n"
    "done\n"
    "shift $((OPTIND - 1))\n"
    "command=(\"$@\")\n"
    "[[ $chosen ]] || { echo \"pbsdsh: the job has no such host\" >&2; exit 1; }\n"
    "[[ $wraps ]] || ((chosen[-1] < ${#slots[@]})) ||\n"
    "\t{ echo \"pbsdsh(): only ${#slots[@]} nodes available\" >&2; exit 1; }\n"
    "launch() {\n"
    "\tlocal slot hosts=() places=()\n"
    "\tfor slot; do\n"
    "\t\thosts+=(\"${slots[slot % ${#slots[@]}]}\")\n"
    "\t\tplaces+=(\"$slot:${nodes[${hosts[-1]}]}\")\n"
    "\tdone\n"
    "\tenv -u SLURM_NTASKS_PER_NODE -u SLURM_NNODES -u SLURM_JOB_NUM_NODES \\\n"
    "\t\tSLURM_HOSTFILE=<(printf '%s\\n' \"${hosts[@]}\") srun --overlap --overcommit \\\n"
    "\t\t--distribution=arbitrary --ntasks=$# --chdir=\"${PBS_O_INITDIR:-$HOME}\" bash -c '\n"
    "\t\tplace=${*:SLURM_PROCID+2:1} && shift $(($1 + 1))\n"
    "\t\texport PBS_VNODENUM=${place%:*} PBS_NODENUM=${place#*:} PBS_TASKNUM=$((${place%:*} + 2))\n"
    "\t\t\"$@\" || printf \"$0 exit status %d\\n\" \"$PBS_VNODENUM\" $? >&2' \\\n"
    "\t\t\"$task\" $# \"${places[@]}\" \"${command[@]}\"\n"
    "}\n"
    "[[ $serial ]] || { launch \"${chosen[@]}\"; exit; }\n"
    "for slot in \"${chosen[@]}\"; do launch \"$slot\" || exit; done\n";

static const char tmrsh[] =
    "while [[ $1 == -* ]]; do shift; done\n"
    "for ((group = 0; group < ${SLURM_HET_SIZE:-0}; group++)); do\n"
    "\thosts=SLURM_JOB_NODELIST_HET_GROUP_$group\n"
    "\tscontrol show hostnames \"${!hosts}\" | grep -qxF \"$1\" && option=--het-group=$group\n"
    "done\n"
    "exec srun --quiet --overlap $option -N1 -n1 --ntasks-per-node=1 -w \"$1\" --chdir=\"$HOME\" sh -c \"${*:2}\"\n";

/* It takes the options that syntax/launch.c knows. */
static const char aprun[] =
    "ranks=1 per_node= depth=1\n"
    "while [[ $1 == -* ]]; do\n"
    "\tcase $1 in\n"
    "\t-B) ranks=$SLURM_NTASKS per_node=$SLURM_NTASKS_PER_NODE depth=${SLURM_CPUS_PER_TASK:-1} ;;\n"
    "\t-b | -q | -ss | -cc?*) ;;\n"
    "\t-[nNdeSja]?*) set -- \"$1\" \"${1:0:2}\" \"${1:2}\" \"${@:2}\" ;;\n"
    "\t-n) ranks=$2 && shift ;;\n"
    "\t-N) per_node=$2 && shift ;;\n"
    "\t-d) depth=$2 && shift ;;\n"
    "\t-e) export \"$2\" && shift ;;\n"
    "\t-cc | -S | -j | -a) shift ;; # Slurm binds the ranks\n"
    "\t--) shift && break ;;\n"
    "\t*) echo \"aprun: $1 has no form in srun\" >&2 && exit 1 ;;\n"
    "\tesac\n"
    "\tshift\n"
    "done\n"
    "nodes=$((per_node > 0 ? (ranks + per_node - 1) / per_node : SLURM_JOB_NUM_NODES))\n"
    "unset SLURM_NTASKS_PER_NODE SLURM_CPUS_PER_TASK SLURM_TRES_PER_TASK\n"
    "exec srun --nodes=$((nodes < ranks ? nodes : ranks)) --ntasks=\"$ranks\" --cpus-per-task=\"$depth\" \"$@\"\n";

/* From 12[3].server to 12_3. Slurm may count the job's own array from 0, and the script from $first. */
#define JOB_IDS_CODE \
    "for word; do\n" \
    "\tid=${word%%[.@]*} && id=${id/\\[\\]} && id=${id/\\[/_} && id=${id%]}\n" \
    "\t[[ $word == \"${SLURM_ARRAY_JOB_ID-}\"\\[[0-9]* ]] && id=${id%_*}_$((${id#*_} - first))\n" \
    "\t[[ $id == [0-9]* && $before != -W ]] && ids+=(\"$id\")\n" \
    "\tbefore=$word\n" \
    "done\n"

static const char qdel[] = JOB_IDS_CODE
    "[[ $* == all ]] && exec scancel --user=\"$(id -un)\"\n"
    "exec scancel \"${ids[@]}\"\n";

static const char qstat[] = JOB_IDS_CODE
    "[[ $ids ]] || exec squeue --user=\"$(id -un)\"\n"
    "[[ \" $* \" == *\" -\"*f* ]] || exec squeue --jobs=\"$(IFS=,; echo \"${ids[*]}\")\"\n"
    "for id in \"${ids[@]}\"; do scontrol show job \"$id\" || exit; done\n";

static const char clean_scratch[] =
    "[[ $SCRATCHDIR != \"${0%/*}\"/* ]] || find \"$SCRATCHDIR\" -mindepth 1 -delete\n";
/* clang-format on */

static const char *const programs[STAND_IN_COUNT] = { [STAND_IN_PBSDSH] = pbsdsh,
	[STAND_IN_TMRSH] = tmrsh,
	[STAND_IN_APRUN] = aprun,
	[STAND_IN_QDEL] = qdel,
	[STAND_IN_QSTAT] = qstat,
	[STAND_IN_CLEAN_SCRATCH] = clean_scratch };

void
write_stand_in(const struct job *job, enum stand_in which, struct strbuf *text)
{
	const char *name = stand_in_name(which);

	strbuf_format(text, "cat >\"$pbs_files/%s\" <<'END'\n#!/bin/bash\n", name);
	/* Past the last slot, PBS Pro starts again at the first, and Torque refuses. */
	if (which == STAND_IN_PBSDSH)
		strbuf_add(text,
		    job->dialect == PBS_TORQUE ? "wraps= task='pbsdsh(): task %d'\n"
					       : "wraps=yes task='pbsdsh: task 0x%08X'\n");
	if (which == STAND_IN_QDEL || which == STAND_IN_QSTAT)
		strbuf_format(text, "first=%" PRId64 "\n", job->first_index);
	strbuf_format(text, "%sEND\nchmod +x \"$pbs_files/%s\"\n", programs[which], name);
}
