/*
 * Only scontrol shows all that a job asks for (squeue prints memory per CPU and per node alike),
 * and it shows one job or every job. So the listing is sifted line by line as it arrives: another's
 * job costs a search or two in its line, and no memory.
 */
#include <inttypes.h>
#include <string.h>

#include "core/values/job_id.h"
#include "slurm/jobs/waiting_job.h"
#include "slurm/jobs/waiting_options.h"
#include "util/map.h"
#include "util/number.h"

struct listing {
	struct waiting_query query;
	struct waiting_jobs jobs;
	struct strbuf pending; /* a record goes on for as many lines as its name or comment has */
	struct record_reader records;
	const char *name;
	struct map accounts;
	struct map texts, option_lists; /* what many jobs have alike is kept once */
	struct map leaders;             /* of heterogeneous jobs */
	struct arena scratch, *lasting;
};

/* Where a heterogeneous job stands in the list, and whether any of its accounts was asked for. */
struct leader {
	size_t index;
	bool is_wanted;
};

static const char *
keep_text(struct listing *listing, const char *text)
{
	char *kept = text != NULL ? map_get(&listing->texts, text) : NULL;

	if (text != NULL && kept == NULL) {
		kept = text_copy(text);
		map_put(&listing->texts, kept, kept);
	}
	return kept;
}

static const char *
keep_time(struct listing *listing, const struct record *record, const char *key)
{
	const char *time = record_text(record, key);

	return text_equal(time, "Unknown") ? NULL : keep_text(listing, time);
}

static struct strings
keep_options(struct listing *listing, const struct record *record)
{
	arena_enter(&listing->scratch);
	const struct strings options = waiting_options(record);
	const char *key = strings_join(&options, "\n");

	arena_enter(listing->lasting);
	struct strings *kept = map_get(&listing->option_lists, key);

	if (kept == NULL) {
		kept = allocate(1, sizeof(*kept));
		for (size_t i = 0; i < options.count; i++)
			strings_add(kept, keep_text(listing, options.items[i]));
		map_put(&listing->option_lists, text_copy(key), kept);
	}
	return *kept;
}

static const char *
shown_id(const struct record *record)
{
	const char *indexes = record_text(record, "ArrayTaskId");
	const int64_t array = record_number(record, "ArrayJobId", UNSET);
	const int64_t leader = record_number(record, "HetJobId", UNSET);

	if (leader != UNSET)
		return text_format(
		    "%" PRId64 "+%" PRId64, leader, record_number(record, "HetJobOffset", 0));
	if (array == UNSET || indexes == NULL)
		return text_format("%" PRId64, record_number(record, "JobId", 0));
	if (indexes[strspn(indexes, "0123456789")] == '\0')
		return text_format("%" PRId64 "_%s", array, indexes);
	return text_format("%" PRId64 "_[%s]", array, indexes);
}

/* scontrol has itself matched a lone id. A member of an array has a number of its own too. */
static bool
wants_id(const struct waiting_query *query, const char *id, int64_t number)
{
	const struct job_id plain = { .job = number, .task = UNSET, .component = UNSET };
	struct job_id shown = plain, wanted;

	job_id_parse(id, &shown);
	for (size_t i = 0; i < query->ids.count; i++)
		if (job_id_parse(query->ids.items[i], &wanted) &&
		    (job_id_covers(&wanted, &shown) ||
			(wanted.job == number && wanted.task == UNSET &&
			    wanted.component == UNSET)))
			return true;
	return query->ids.count < 2;
}

static bool
wants_account(const struct listing *listing, const char *account)
{
	return listing->query.accounts.count == 0 ||
	    (account != NULL && map_get(&listing->accounts, account) != NULL);
}

static void
add_job(struct listing *listing, const struct record *record, const char *id)
{
	const char *user = record_text(record, "UserId"), *reason = record_text(record, "Reason");
	const char *state = record_text(record, "JobState");
	struct waiting_job job = { .id = text_copy(id),
		.number = record_number(record, "JobId", UNSET),
		.array = record_number(record, "ArrayJobId", UNSET),
		.indexes = keep_text(listing, record_text(record, "ArrayTaskId")),
		.name = text_copy(listing->name),
		.user = keep_text(listing, text_copy_bytes(user, strcspn(user, "("))),
		.account = keep_text(listing, record_text(record, "Account")),
		.state = keep_text(listing, state),
		.reason = keep_text(listing, reason != NULL ? reason : "None"),
		.dependency = keep_text(listing, record_text(record, "Dependency")),
		.submitted = keep_time(listing, record, "SubmitTime"),
		.eligible = keep_time(listing, record, "EligibleTime"),
		.start = keep_time(listing, record, "StartTime"),
		.deadline = keep_time(listing, record, "Deadline"),
		.sends_mail = record_text(record, "MailType") != NULL &&
		    !text_equal(record_text(record, "MailType"), "NONE"),
		.priority = record_number(record, "Priority", UNSET) };

	if (text_equal(state, "PENDING"))
		job.options = keep_options(listing, record);
	*PUSH(&listing->jobs) = job;
}

/* Slurm lists the components of a job in their order. */
static void
add_component(struct listing *listing, const struct record *record, const char *id)
{
	const char *number = keep_text(listing, record_text(record, "HetJobId"));
	struct leader *leader = map_get(&listing->leaders, number);

	if (leader == NULL) {
		leader = allocate(1, sizeof(*leader));
		leader->index = listing->jobs.count;
		map_put(&listing->leaders, number, leader);
		add_job(listing, record, id);
	} else if (listing->jobs.items[leader->index].options.count > 0) {
		struct waiting_job *job = &listing->jobs.items[leader->index];
		const struct strings more = keep_options(listing, record);
		struct strings options = { 0 };

		for (size_t i = 0; i < job->options.count; i++)
			strings_add(&options, job->options.items[i]);
		strings_add(&options, ":");
		for (size_t i = 0; i < more.count; i++)
			strings_add(&options, more.items[i]);
		job->options = options;
		job->id = number;
	}
	leader->is_wanted |= wants_account(listing, record_text(record, "Account"));
}

static void
take_record(const struct record *record, void *context)
{
	struct listing *listing = context;

	if (!record_is(record, "JobId") || record_text(record, "JobState") == NULL ||
	    record_text(record, "UserId") == NULL)
		return;
	const char *id = shown_id(record);

	if (!wants_id(&listing->query, id, record_number(record, "JobId", UNSET)))
		return;
	arena_enter(listing->lasting);
	if (record_text(record, "HetJobId") != NULL)
		add_component(listing, record, id);
	else
		add_job(listing, record, id);
}

/* The value that follows a key such as " Account=", up to any of the stops. */
static const char *
value_after(const char *text, const char *key, const char *stops)
{
	const char *value = strstr(text, key);

	if (value == NULL)
		return NULL;
	value += strlen(key);
	return text_copy_bytes(value, strcspn(value, stops));
}

static bool
has_name(const struct strings *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (text_equal(names->items[i], name))
			return true;
	return names->count == 0;
}

/* A job's name may hold anything. It ends where its owner and the keys that follow are given. */
static char *
end_of_name(char *text)
{
	for (char *owner = text; (owner = strstr(owner, " UserId=")) != NULL; owner++) {
		const char *after = strchr(owner, ')');

		if (after != NULL && text_after(after, ") GroupId=") != NULL)
			return owner;
	}
	return NULL;
}

static bool
may_be_wanted(const struct listing *listing, const char *text, const char *rest)
{
	const struct waiting_query *query = &listing->query;

	return has_name(&query->users, value_after(rest, " UserId=", "(")) &&
	    (query->ids.count > 0 || text_equal(value_after(rest, " JobState=", " "), "PENDING")) &&
	    (wants_account(listing, value_after(rest, " Account=", " ")) ||
		text_after(text + strcspn(text, " "), " HetJobId=") != NULL);
}

/* Takes the name out of the record, where its words could pass for keys, and reads the rest. */
static void
read_record(struct listing *listing, char *text, char *name, char *rest)
{
	char *set = memmem(name, (size_t)(rest - name), " HetJobIdSet=", strlen(" HetJobIdSet="));
	const char *value = name + strlen(" JobName=");
	const char *end = set != NULL ? set : rest;

	listing->name = text_copy_bytes(value, end > value ? (size_t)(end - value) : 0);
	memset(name, ' ', (size_t)(rest - name));
	record_reader_line(text, strlen(text), &listing->records);
	record_reader_finish(&listing->records);
}

static void
sift(struct listing *listing)
{
	char *text = listing->pending.text;
	char *name = listing->pending.length > 0 ? strstr(text, " JobName=") : NULL;
	char *rest = name != NULL ? end_of_name(name) : NULL;

	listing->lasting = arena_enter(&listing->scratch);
	if (rest != NULL && may_be_wanted(listing, text, rest))
		read_record(listing, text, name, rest);
	arena_enter(listing->lasting);
	arena_release(&listing->scratch);
	strbuf_truncate(&listing->pending, 0);
}

static void
take_line(char *line, size_t length, void *context)
{
	struct listing *listing = context;

	if (text_after(line, "JobId=") != NULL && strstr(line, " JobName=") != NULL)
		sift(listing);
	if (listing->pending.length + length >= (size_t)LINE_LIMIT_MIB << 20)
		return;
	strbuf_separate(&listing->pending, " ");
	strbuf_add_bytes(&listing->pending, line, length);
}

struct process *
waiting_jobs_call(const struct slurm *slurm, const struct waiting_query *query)
{
	struct listing *listing = allocate(1, sizeof(*listing));
	struct process *call = slurm_call(slurm, "scontrol", "-a", "-o", "show", "job",
	    query->ids.count == 1 ? query->ids.items[0] : NULL, NULL);

	*listing = (struct listing){ .query = *query,
		.records = { .handler = take_record, .context = listing } };
	for (size_t i = 0; i < query->accounts.count; i++)
		map_put(&listing->accounts, query->accounts.items[i], listing);
	/* Else a long list of an array's indexes is cut short. */
	strings_add(&call->environment, "SLURM_BITSTR_LEN=0");
	call->on_line = take_line;
	call->context = listing;
	return call;
}

/* Of a missing member of an array, older Slurm tells on stdout, and newer on stderr. */
static bool
says_no_such_job(const char *text)
{
	return text != NULL &&
	    (strstr(text, "Invalid job id") != NULL ||
		(text_after(text, "Job ") != NULL && strstr(text, " not found") != NULL));
}

const char *
waiting_jobs_finish(const struct process *call, struct waiting_jobs *jobs)
{
	struct listing *listing = call->context;
	const char *error = slurm_error(call);
	const bool is_unknown =
	    says_no_such_job(call->errors) || says_no_such_job(listing->pending.text);
	size_t kept = 0;

	sift(listing);
	strbuf_release(&listing->pending);
	*jobs = listing->jobs;
	FOR_EACH (const struct waiting_job, job, &listing->jobs) {
		const struct leader *leader = listing->leaders.count > 0
		    ? map_get(&listing->leaders, text_copy_bytes(job->id, strcspn(job->id, "+")))
		    : NULL;

		if (leader == NULL || leader->is_wanted)
			jobs->items[kept++] = *job;
	}
	jobs->count = kept;
	return is_unknown && jobs->count == 0 && listing->query.ids.count == 1 ? NULL : error;
}

const char *
waiting_jobs_read(
    const struct slurm *slurm, const struct waiting_query *query, struct waiting_jobs *jobs)
{
	struct process *call = waiting_jobs_call(slurm, query);

	slurm_run(slurm, call);
	return waiting_jobs_finish(call, jobs);
}

struct waiting_job
waiting_jobs_join(const struct waiting_jobs *jobs)
{
	struct waiting_job joined = jobs->count > 0 ? jobs->items[0] : (struct waiting_job){ 0 };
	struct strings indexes = { 0 };
	const char *throttle = "";

	FOR_EACH (const struct waiting_job, job, jobs) {
		if (job->options.count == 0)
			continue;
		if (joined.options.count == 0)
			joined = *job;
		if (job->indexes == NULL)
			continue;
		const size_t length = strcspn(job->indexes, "%");

		strings_add(&indexes, text_copy_bytes(job->indexes, length));
		if (job->indexes[length] != '\0')
			throttle = job->indexes + length;
	}
	if (indexes.count > 1) {
		joined.id = text_format("%" PRId64, joined.array);
		joined.indexes = text_format("%s%s", strings_join(&indexes, ","), throttle);
	}
	return joined;
}
