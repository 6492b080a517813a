#include <ctype.h>
#include <time.h>

#include "core/wait/words.h"
#include "util/number.h"

#define DAY_SECONDS (24 * 3600)

static const struct {
	const char *name, *phrase;
} causes[] = {
	[CAUSE_OTHER] = { "other", "" },
	[CAUSE_HELD] = { "held", " to be released" },
	[CAUSE_DEPENDENCY] = { "dependency", " for another job" },
	[CAUSE_BEGIN] = { "begin", " for its start time" },
	[CAUSE_LIMIT] = { "limit", " for a limit" },
	[CAUSE_FUNDS] = { "funds", " for funds" },
	[CAUSE_RESERVATION] = { "reservation", " for a reservation" },
	[CAUSE_NODES_DOWN] = { "nodes-down", " for nodes that are out of service" },
	[CAUSE_PARTITION] = { "partition", " for its partition" },
	[CAUSE_RESOURCES] = { "resources", " for resources" },
	[CAUSE_PRIORITY] = { "priority", " for its turn" },
	[CAUSE_LICENCE] = { "licence", " for a licence" },
	[CAUSE_ARRAY_THROTTLE] = { "array-throttle", " for other tasks of its array" },
};

const char *
cause_name(enum cause cause)
{
	return causes[cause].name;
}

const char *
cause_phrase(enum cause cause)
{
	return causes[cause].phrase;
}

const char *
clock_text(int64_t when, int64_t now)
{
	struct tm then, today;
	char text[32];

	if (localtime_r(&(time_t){ when }, &then) == NULL ||
	    localtime_r(&(time_t){ now }, &today) == NULL)
		return "an unknown time";
	if (then.tm_year == today.tm_year && then.tm_yday == today.tm_yday)
		strftime(text, sizeof(text), "%H:%M", &then);
	else if (when > now && when - now < 6 * DAY_SECONDS)
		strftime(text, sizeof(text), "%a %H:%M", &then);
	else
		strftime(text, sizeof(text), "%Y-%m-%d %H:%M", &then);
	return text_copy(text);
}

const char *
job_title(const struct outlook *outlook, const struct known_job *job)
{
	const char *user = job->traits->user;

	if (text_equal(user, outlook->cluster->accounts.user))
		return text_format("your job %s", known_job_id(job));
	return text_format("job %s of %s", known_job_id(job), user != NULL ? user : "another user");
}

const char *
sentence(const char *text)
{
	return text_format("%c%s.", toupper((unsigned char)*text), text + (*text != '\0'));
}

void
wait_add_detail(struct wait *wait, const char *format, ...)
{
	const char *text;

	FORMAT_ARGUMENTS(text, format);
	strings_add(&wait->details, text);
}

void
wait_add_blocker(struct wait *wait, const struct known_job *job)
{
	for (size_t i = 0; i < wait->blockers.count; i++)
		if (wait->blockers.items[i] == job)
			return;
	if (wait->blockers.count < BLOCKER_LIMIT)
		*PUSH(&wait->blockers) = job;
}

void
wait_add_holder(
    struct wait *wait, const struct outlook *outlook, const struct known_job *job, const char *held)
{
	const char *until = job->end == UNLIMITED
	    ? "with no time limit"
	    : text_format("until %s at the latest", clock_text(job->end, outlook->now));

	if (wait->blockers.count < TOLD_LIMIT)
		strings_add(&wait->details,
		    sentence(text_format("%s %s, %s", job_title(outlook, job), held, until)));
	wait_add_blocker(wait, job);
}

void
wait_close_holders(struct wait *wait, const struct outlook *outlook, size_t holders)
{
	if (holders > TOLD_LIMIT)
		wait_add_detail(wait, "%zu more job%s later.", holders - TOLD_LIMIT,
		    holders == TOLD_LIMIT + 1 ? " ends" : "s end");
	if (cluster_hides(outlook->cluster, "jobs"))
		wait_add_detail(wait, "This cluster hides other users' jobs (PrivateData).");
}
