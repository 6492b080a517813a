#include <string.h>

#include "check.h"
#include "pbs/jobs/lookup.h"
#include "pbs/jobs/status.h"
#include "pbs/layout/full.h"

/* A record of squeue, with the fields that these tests vary. */
static const char *
record(const char *ids, const char *state, const char *reason, const char *nodes, const char *exit)
{
	return text_format(
	    "%s|N/A|job|ann|physics|normal|lab|standard|%s|%s|%s|cpu=4,mem=8G|N/A|N/A|"
	    "N/A|2|4|4|2|1-00:00:00|1:05|100|100|200|N/A|%s||\n",
	    ids, state, reason, nodes, exit);
}

static const char *
read_text(const char *text, struct queue *queue)
{
	*queue = (struct queue){ .separator = "|" };
	lines_of_text(text, strlen(text), queue_line, queue);
	return queue_finish(queue, &(struct process){ .status = 0 });
}

static struct queued_job
job_in(const char *state, const char *reason, const char *exit)
{
	struct queue queue;

	CHECK_TEXT(read_text(record("7|7|N/A", state, reason, "n[1-2]", exit), &queue), NULL);
	return queue.items[0];
}

static void
describe(const struct pbs_view *view, void *text)
{
	strbuf_separate(text, " ");
	strbuf_format(text, "%s=%c", pbs_job_id_format(&view->id, NULL), view->state);
}

/* The lines for an id, of an array with a member in each state. */
static const char *
lines_for(const char *id, enum pbs_dialect dialect, enum pbs_lines lines)
{
	struct pbs_lookup lookup = { 0 };
	struct strbuf text = { 0 };
	struct pbs_target target;
	struct pbs_queued queued;
	struct queue queue;

	read_text(text_format("%s%s%s", record("7|7|3-9:3%2", "PENDING", "None", "", "0"),
		      record("9|7|2", "COMPLETING", "None", "n1", "0"),
		      record("8|7|1", "FAILED", "None", "n1", "256")),
	    &queue);
	FOR_EACH (const struct queued_job, job, &queue)
		pbs_lookup_add_job(&lookup, job);
	pbs_lookup_settle(&lookup);
	if (!pbs_target_parse(id, &target))
		return "malformed";
	if (!pbs_lookup_find(&lookup, &target, &queued))
		return "unknown";
	pbs_queued_walk(&queued, dialect, lines, describe, &text);
	return strbuf_finish(&text);
}

TEST(a_record_gives_its_fields)
{
	const struct queued_job job = job_in("RUNNING", "None", "0");

	CHECK_NUMBER(job.array, UNSET);
	CHECK_TEXT(job.reason, NULL);
	CHECK_NUMBER(job.limit_seconds, 86400);
	CHECK_NUMBER(job.elapsed_seconds, 65);
	CHECK_NUMBER(job.end, UNSET);
	CHECK_NUMBER(pbs_memory_mb(&job), 8192);
	CHECK_TEXT(pbs_exec_host(&job, PBS_TORQUE), "n1/0-1+n2/0-1");
	CHECK_TEXT(pbs_exec_host(&job, PBS_PRO), "n1/0*2+n2/0*2");
}

static void
keep_second(const struct queued_job *job, void *kept)
{
	if (job->number == 8)
		*(struct queued_job *)kept = queued_job_copy(job);
}

TEST(jobs_are_handed_on_as_they_come)
{
	struct queued_job kept = { 0 };
	struct queue queue = { .separator = "|", .on_job = keep_second, .context = &kept };
	const char *text = text_format("%s%s%s", record("7|7|N/A", "PENDING", "None", "", "0"),
	    record("8|7|1-3%2", "PENDING", "Priority", "", "0"),
	    record("9|9|N/A", "RUNNING", "None", "n1", "0"));

	lines_of_text(text, strlen(text), queue_line, &queue);
	CHECK_TEXT(queue_finish(&queue, &(struct process){ .status = 0 }), NULL);
	CHECK_NUMBER(queue.count, 0);
	CHECK_TEXT(kept.reason, "Priority");
	CHECK_TEXT(kept.indexes, "1-3");
	CHECK_TEXT(tres_format(&kept.tres), "cpu=4,mem=8G");
}

TEST(a_cut_or_strange_answer_is_an_error)
{
	struct queue queue;

	CHECK(read_text("7|7|N/A|N/A|job|", &queue) != NULL);
	CHECK(read_text(record("x|7|N/A", "RUNNING", "None", "", "0"), &queue) != NULL);
	CHECK(read_text(record("7|7|1,4,...", "PENDING", "None", "", "0"), &queue) != NULL);
}

TEST(indexes_are_counted_without_being_listed)
{
	CHECK_NUMBER(index_count("0-3999999"), 4000000);
	CHECK_NUMBER(index_count("1-10:3,20"), 5);
	CHECK_NUMBER(index_count("5-1"), 0);
	CHECK_NUMBER(index_count("1-5:0"), 0);
	CHECK_NUMBER(index_count(""), 0);
}

TEST(states_become_letters)
{
	static const struct {
		const char *state, *reason;
		char letter;
	} cases[] = { { "PENDING", "Priority", 'Q' }, { "PENDING", "JobHeldAdmin", 'H' },
		{ "PENDING", "launch failed requeued held", 'H' },
		{ "PENDING", "DependencyNeverSatisfied", 'H' }, { "PENDING", "BeginTime", 'W' },
		{ "REQUEUE_HOLD", "None", 'H' }, { "CONFIGURING", "None", 'R' },
		{ "STOPPED", "None", 'S' }, { "COMPLETING", "None", 'E' },
		{ "NODE_FAIL", "None", 'C' }, { "NOT_YET_INVENTED", "None", 'R' } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct queued_job job = job_in(cases[i].state, cases[i].reason, "0");

		CHECK_NUMBER(pbs_state_letter(&job, PBS_TORQUE), cases[i].letter);
	}
}

TEST(only_a_job_that_completed_exits_with_zero)
{
	static const struct {
		const char *state, *exit;
		int torque, pro;
	} cases[] = { { "COMPLETED", "0", 0, 0 }, { "FAILED", "768", 3, 3 },
		{ "FAILED", "3:0", 3, 3 }, { "FAILED", "11", 139, 139 },
		{ "FAILED", "0:11", 139, 139 }, { "FAILED", "0:10", 266, 266 },
		{ "CANCELLED", "0", 271, 271 }, { "TIMEOUT", "0", -11, -29 },
		{ "OUT_OF_MEMORY", "0:125", -10, -27 }, { "NODE_FAIL", "0", -1, -1 },
		{ "PREEMPTED", "", -1, -1 } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct queued_job job = job_in(cases[i].state, "None", cases[i].exit);

		CHECK_NUMBER(pbs_exit_status(&job, PBS_TORQUE), cases[i].torque);
		CHECK_NUMBER(pbs_exit_status(&job, PBS_PRO), cases[i].pro);
	}
}

TEST(an_array_is_alive_while_any_member_is)
{
	CHECK_TEXT(lines_for("7", PBS_TORQUE, LINES_OF_JOBS), "7[]=R");
	CHECK_TEXT(lines_for("7[].lab", PBS_PRO, LINES_OF_JOBS), "7[]=B");
	CHECK_TEXT(
	    lines_for("7[]", PBS_TORQUE, LINES_OF_MEMBERS), "7[1]=C 7[2]=E 7[3]=Q 7[6]=Q 7[9]=Q");
	CHECK_TEXT(
	    lines_for("7[]", PBS_PRO, LINES_OF_BOTH), "7[]=B 7[1]=X 7[2]=E 7[3]=Q 7[6]=Q 7[9]=Q");
}

TEST(an_id_names_members)
{
	CHECK_TEXT(lines_for("7[6].lab", PBS_TORQUE, LINES_OF_JOBS), "7[6]=Q");
	CHECK_TEXT(
	    lines_for("7[1,5-4000000000].lab", PBS_TORQUE, LINES_OF_JOBS), "7[1]=C 7[6]=Q 7[9]=Q");
	CHECK_TEXT(lines_for("9", PBS_TORQUE, LINES_OF_JOBS), "7[2]=E");
	CHECK_TEXT(lines_for("7[4]", PBS_TORQUE, LINES_OF_JOBS), "unknown");
	CHECK_TEXT(lines_for("9[]", PBS_TORQUE, LINES_OF_JOBS), "unknown");
	CHECK_TEXT(lines_for("7[1-]", PBS_TORQUE, LINES_OF_JOBS), "malformed");
	CHECK_TEXT(lines_for("7[1-2]x", PBS_TORQUE, LINES_OF_JOBS), "malformed");
}

TEST(members_that_interleave_come_in_order_and_once)
{
	struct queued_job many = { .members = 5 }, one = { .members = 1 };
	struct pbs_record shared = { .job = &many }, own = { .job = &one };
	struct members members = { 0 };
	struct strings names = { 0 };

	members_add(&members, "1-9:2", &shared);
	members_add(&members, "4,5", &own);
	members_sort(&members);
	CHECK_TEXT(members_format(&members, 0), "1,3-5,7,9");
	const struct members some = members_among(&members, "109,101-107:3,104", 100);

	members_add_slurm_names(&some, 7, &names);
	CHECK_TEXT(strings_join(&names, " "), "7_[1,4,7,9]");
}

/* The wanted texts were recorded from the servers. */
TEST(long_values_are_folded_where_pbs_folds_them)
{
	CHECK_TEXT(full_fold("PBS_O_HOME=/home/alice,PBS_O_LANG=C.UTF-8,PBS_O_LOGNAME=alice,"
			     "PBS_O_PATH=/usr/pbs/bin:/usr/bin:/bin,PBS_O_MAIL=/var/mail/alice",
		       strlen("    Variable_List = "), PBS_PRO),
	    "PBS_O_HOME=/home/alice,PBS_O_LANG=C.UTF-8,\n\tPBS_O_LOGNAME=alice,"
	    "PBS_O_PATH=/usr/pbs/bin:/usr/bin:/bin,\n\tPBS_O_MAIL=/var/mail/alice");
	CHECK_TEXT(
	    full_fold("-N running_with_a_long_name -A physics -l select=2:ncpus=4:mpiprocs=4:"
		      "mem=2gb -l place=scatter -l walltime=1:00:00 -v MODEL=big -m abe",
		strlen("    Submit_arguments = "), PBS_PRO),
	    "-N running_with_a_long_name -A physics -l select=2:ncpus\n\t=4:mpiprocs=4:"
	    "mem=2gb -l place=scatter -l walltime=1:00:00 -v MODEL=big\n\t -m abe");
	CHECK_TEXT(
	    full_fold("-N a_rather_long_job_name_here -l nodes=2:ppn=4,mem=2gb,walltime=10:00",
		strlen("    submit_args = "), PBS_TORQUE),
	    "-N a_rather_long_job_name_here -l nodes=2:ppn=4,mem=2gb,\n\twalltime=10:00");
}

TEST(a_job_that_never_ran_has_no_exit_status)
{
	struct queued_job job = job_in("CANCELLED", "None", "0");

	job.nodes = NULL;
	CHECK(pbs_exit_status(&job, PBS_PRO) == PBS_NO_EXIT_STATUS);
}
