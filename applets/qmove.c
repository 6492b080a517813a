/* qmove of Torque and PBS Pro: a waiting job goes to another partition. */
#include "commands.h"
#include "pbs/layout/attribute.h"
#include "qaction.h"

static const struct option_spec option_specs[] = { { 0 } };

static bool
is_waiting(const struct queued_job *job)
{
	return job->phase == PHASE_WAITING;
}

static int64_t
longest_seconds(const struct cluster *cluster, const char *partitions)
{
	const struct strings names = text_split(partitions, ",");
	int64_t minutes = 0;

	for (size_t i = 0; i < names.count; i++)
		minutes =
		    most_of(minutes, cluster_find_partition(cluster, names.items[i])->max_minutes);
	return saturating_multiply(minutes, 60);
}

static void
move(struct q_session *session, const struct q_chosen *chosen, const void *context)
{
	const char *partitions = context;
	const int64_t longest = longest_seconds(&session->base.cluster, partitions);
	const int64_t asked = chosen->queued->records.items[0]->job->limit_seconds;
	struct strings settings = { 0 };

	/* Slurm may take such a job and let it wait for ever, where PBS refuses it. */
	if (asked != UNLIMITED && asked > longest) {
		q_complain_of_job(session, FAULT_OVER_LIMITS, chosen->target->text);
		report(LEVEL_NOTE,
		    "%s asks for %s, and %s allows %s; qalter -l walltime= shortens it",
		    chosen->target->text, pbs_format_time(asked), partitions,
		    pbs_format_time(longest));
		return;
	}
	strings_add(&settings, text_format("Partition=%s", partitions));
	q_update(session, chosen, &settings);
}

static int
run(int argc, char **argv)
{
	struct q_action action = { .applies = is_waiting, .change = move };
	struct q_session session;
	const char *partitions;

	q_answer_version(argc, argv);
	const struct strings operands = options_parse(&qmove_command, NULL, argc, argv);

	if (operands.count < 2)
		usage_error(&qmove_command, "give a queue, and then a job id");
	q_open(&session, PBS_UNSTATED);
	q_read_cluster(&session, &(struct live_query){ .partitions = true });
	if (q_find_queue(&session, operands.items[0], &partitions) && partitions == NULL)
		partitions = session.base.cluster.default_partition;
	action.context = partitions;
	if (partitions == NULL)
		action = q_refusal(FAULT_UNKNOWN_QUEUE, NULL);
	return q_act(&session, &action,
	    &(struct strings){ .items = operands.items + 1, .count = operands.count - 1 });
}

const struct command qmove_command = {
	.name = "qmove",
	.summary = "Move waiting jobs to another queue, as in PBS.",
	.usage = "QUEUE ID...",
	.options = option_specs,
	.examples = "qmove gpu 123.cluster\nqmove short $(qselect -u \"$USER\" -s Q)",
	.main = run,
};
