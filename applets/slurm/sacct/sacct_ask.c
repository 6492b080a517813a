/*
 * sacct prints nothing until it has everything, so its silence does not show that the database is
 * dead. Each time the patience runs out, a question that costs nothing is put beside it: while that
 * is answered, the database is only slow.
 */
#include <bsd/stdlib.h>
#include <unistd.h>

#include "slurm/sacct/sacct_ask.h"

/* The kernel takes no argument over 128 KiB, and slurmdbd's work grows with the square of this. */
#define LONGEST_ID_LIST 50000
/* How many times the patience is granted again: ten minutes, as a rule. */
#define MOST_EXTENSIONS 30

struct vigil {
	const struct slurm *slurm;
	const struct process *call;
	bool can_ask_less, is_alive;
	int extensions;
};

/* No job name can hold what is only chosen now. Its first character is not repeated in it. */
static const char *
fresh_delimiter(void)
{
	static const char marks[] = "!#%&*+-/:;<=>?@~";
	char delimiter[] = "|........";
	uint32_t bits = arc4random();

	for (char *mark = delimiter + 1; *mark != '\0'; mark++, bits /= 16)
		*mark = marks[bits % 16];
	return text_copy(delimiter);
}

static const char *
format_option(uint64_t fields)
{
	struct strings names = { 0 };

	for (enum sacct_field field = 0; field < SACCT_FIELD_COUNT; field++)
		if (field == SACCT_ID || (fields & SACCT_BIT(field)) != 0)
			strings_add(&names, sacct_field_name(field));
	return text_format("--format=%s", strings_join(&names, ","));
}

static void
add_filter(struct process *call, const char *option, const char *value)
{
	if (value != NULL)
		strings_add(&call->argv, text_format("%s=%s", option, value));
}

static struct process *
call_for(const struct slurm *slurm, const struct sacct_query *query, struct sacct_reader *reader)
{
	struct process *call = slurm_call(slurm, "sacct", "--parsable", "--noconvert",
	    text_format("--delimiter=%s", fresh_delimiter()), format_option(query->fields), NULL);

	add_filter(call, "--jobs", query->jobs);
	add_filter(call, "--user", query->users);
	add_filter(call, "--accounts", query->accounts);
	add_filter(call, "--partition", query->partitions);
	add_filter(call, "--state", query->states);
	add_filter(call, "--starttime", query->since);
	add_filter(call, "--endtime", query->until);
	if (query->all_users)
		strings_add(&call->argv, "--allusers");
	if (query->allocations_only)
		strings_add(&call->argv, "--allocations");
	if (query->every_run)
		strings_add(&call->argv, "--duplicates");
	strings_add(&call->environment, "SLURM_TIME_FORMAT=%s");
	reader->writes_out_times = !query->epoch_times;
	/* Without it, the indices of an array's waiting tasks are cut at 64 characters. */
	strings_add(&call->environment, "SLURM_BITSTR_LEN=0");
	sacct_reader_attach(reader, call);
	return call;
}

static bool
keeps_waiting(void *context)
{
	struct vigil *vigil = context;

	/* Once it prints, it has all that it needs from the database. */
	vigil->is_alive = !vigil->slurm->hurried && !vigil->call->has_written &&
	    slurm_run(vigil->slurm,
		slurm_call(vigil->slurm, "sacct", "--allocations", "--jobs=1", "--format=JobID",
		    NULL)) == NULL;
	return vigil->is_alive && !vigil->can_ask_less && vigil->extensions++ < MOST_EXTENSIONS;
}

static bool
says(const char *error, const char *words)
{
	return error != NULL && strstr(error, words) != NULL;
}

/* The release is not known before sacct starts, so an older one is asked again for less. */
static uint64_t
fields_refused(const char *error, uint64_t fields)
{
	const uint64_t logs = SACCT(LOG_OUT) | SACCT(LOG_ERROR);

	if (!says(error, "Invalid field"))
		return 0;
	return fields & (says(error, "SubmitLine") ? logs | SACCT(SUBMIT_LINE) : logs);
}

struct sacct_answer
sacct_ask(const struct slurm *slurm, const struct sacct_query *asked, struct sacct_reader *reader,
    bool can_ask_less)
{
	struct sacct_query query = *asked;

	query.fields &= ~reader->refused_fields;
	struct process *call = call_for(slurm, &query, reader);
	struct vigil vigil = { slurm, call, can_ask_less, false, 0 };
	void (*const meanwhile)(void *) = reader->meanwhile;

	call->keeps_waiting = keeps_waiting;
	call->waiting_context = &vigil;
	if (meanwhile != NULL) {
		reader->meanwhile = NULL;
		process_start(call);
		meanwhile(reader->meanwhile_context);
	}
	slurm_run(slurm, call);
	const char *error = sacct_reader_finish(reader, call);
	const uint64_t refused = fields_refused(error, query.fields);

	reader->no_sacct = call->not_found;
	reader->refused_fields |= refused;
	if (refused != 0)
		return sacct_ask(slurm, asked, reader, can_ask_less);
	return (struct sacct_answer){ .error = error,
		.too_wide = says(error, "Too wide of a date range"),
		.too_large = (call->timed_out && vigil.is_alive && !call->has_written) ||
		    says(error, "exceeds size limit") };
}

const char *
sacct_ask_for_jobs(
    const struct slurm *slurm, const struct sacct_query *asked, struct sacct_reader *reader)
{
	struct sacct_query query = *asked;
	const char *error = NULL;

	for (const char *rest = asked->jobs; error == NULL && *rest != '\0';) {
		size_t length = strnlen(rest, LONGEST_ID_LIST);

		length += strcspn(rest + length, ",");
		query.jobs = text_copy_bytes(rest, length);
		rest += length + (rest[length] == ',');
		error = sacct_ask(slurm, &query, reader, false).error;
	}
	return error;
}

const char *
sstat_read(const struct slurm *slurm, const char *jobs, struct sacct_reader *reader)
{
	struct process *call = slurm_call(slurm, "sstat", "--allsteps", "--parsable", "--noconvert",
	    format_option(SACCT(TASKS) | SACCT(MAX_RSS) | SACCT(USAGE) | SACCT(ENERGY)), NULL);

	add_filter(call, "--jobs", jobs);
	sacct_reader_attach(reader, call);
	slurm_run(slurm, call);
	return sacct_reader_finish(reader, call);
}

static bool
makes_jobs_private(const char *config)
{
	const struct strings lines = text_split(config, "\n");

	for (size_t i = 0; i < lines.count; i++)
		if (text_after(lines.items[i], "PrivateData") != NULL &&
		    strstr(lines.items[i], "jobs") != NULL)
			return true;
	return false;
}

/* slurmdbd.conf has a PrivateData of its own, which the controller does not know. */
bool
sacct_hides_jobs(const struct slurm *slurm)
{
	if (getuid() == 0)
		return false;
	const char *user = slurm_user();
	struct process *calls[] = { slurm_call(slurm, "sacctmgr", "show", "config", NULL),
		slurm_call(slurm, "sacctmgr", "-nP", "show", "user", "format=AdminLevel",
		    text_format("name=%s", user != NULL ? user : ""), NULL) };

	slurm_run_all(slurm, calls, COUNT_OF(calls));
	return makes_jobs_private(calls[0]->output) &&
	    !(user != NULL && text_list_has("Operator,Administrator", text_trim(calls[1]->output)));
}

enum status
sacct_error_status(const char *error)
{
	return strstr(error, "Invalid user") != NULL ? STATUS_BAD_INPUT : STATUS_NO_SLURM;
}
