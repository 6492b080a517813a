#include <inttypes.h>

#include "core/wait/words.h"
#include "job_why/print.h"
#include "slurm/client/timestamp.h"
#include "slurm/sbatch/test_only.h"
#include "util/escape.h"
#include "util/number.h"
#include "util/prose.h"

/* So many ids are named in a heading, and so many in a command to paste. */
#define HEADING_ID_LIMIT 4
#define COMMAND_ID_LIMIT 40

struct printer {
	const struct session *session;
	const struct queue_facts *facts;
	int64_t now;
};

static void
print_json(const struct job_report *told)
{
	const struct answer *answer = told->answer;
	struct json json = { 0 };

	json_open_object(&json, NULL);
	json_string(&json, "job_id", told->id);
	json_string(&json, "name", told->name);
	json_string(&json, "state", told->state);
	json_string(&json, "cause", answer != NULL ? cause_name(answer->wait.cause) : NULL);
	json_string(&json, "reason", told->reason);
	json_boolean(&json, "runnable", answer == NULL || !answer->wait.for_ever);
	json_open_array(&json, "blockers");
	for (size_t i = 0; answer != NULL && i < answer->wait.blockers.count; i++)
		json_string(&json, NULL, known_job_id(answer->wait.blockers.items[i]));
	json_close_array(&json);
	json_string(&json, "flags",
	    answer != NULL && answer->fixes.count > 0
		? options_as_flags(&answer->fixes.items[0].options)
		: NULL);
	json_string(&json, "expected_start", told->expected_start);
	json_string(&json, "log", told->log);
	json_open_array(&json, "failed_steps");
	for (size_t i = 0; i < told->failed_steps.count; i++)
		json_string(&json, NULL, told->failed_steps.items[i]);
	json_close_array(&json);
	json_string(&json, "text", strings_join(&told->lines, "\n"));
	json_close_object(&json);
	json_print(&json);
}

void
job_report_print(const struct session *session, const struct job_report *told)
{
	if (session->options->table.format == OUTPUT_JSON) {
		print_json(told);
		return;
	}
	for (size_t i = 0; i < told->lines.count; i++)
		prose_print("%s%s", i > 0 ? "  " : "", told->lines.items[i]);
}

static const char *
heading(const struct answer *answer, const struct waiting_job *const *jobs, size_t count)
{
	const struct wait *wait = &answer->wait;
	struct strings ids = { 0 };
	bool have_one_name = true;

	for (size_t i = 0; i < count; i++) {
		if (i < HEADING_ID_LIMIT)
			strings_add(&ids, jobs[i]->id);
		have_one_name &= text_equal(jobs[i]->name, jobs[0]->name);
	}
	const char *more = count > ids.count ? text_format(" and %zu more", count - ids.count) : "";
	const char *name = text_format(count > 1 ? " (%s)" : " %s", jobs[0]->name);

	return text_format("%s%s%s%s %s%s: %s.", count > 1 ? "Each of " : "",
	    strings_join(&ids, ", "), more, have_one_name ? name : "",
	    wait->for_ever ? "cannot start" : "waits",
	    wait->for_ever ? "" : cause_phrase(wait->cause), wait->summary);
}

/* The start of a command on those jobs. scontrol takes an array by its number. */
static const char *
command_on(const struct printer *printer, const char *verb, const struct waiting_job *const *jobs,
    size_t count)
{
	const char *cluster = printer->session->slurm.cluster;
	struct strings ids = { 0 };

	for (size_t i = 0; i < count && i < COMMAND_ID_LIMIT; i++)
		strings_add(&ids,
		    jobs[i]->indexes != NULL && strchr(jobs[i]->id, '[') != NULL
			? text_format("%" PRId64 "_[%.*s]", jobs[i]->array,
			      (int)strcspn(jobs[i]->indexes, "%"), jobs[i]->indexes)
			: jobs[i]->id);
	return text_format("scontrol %s%s %s",
	    cluster != NULL ? text_format("-M %s ", escape_shell(cluster)) : "", verb,
	    escape_shell(strings_join(&ids, ",")));
}

static void
add_fixes(const struct printer *printer, const struct answer *answer,
    const struct waiting_job *const *jobs, size_t count, struct strings *lines)
{
	FOR_EACH (const struct fix, fix, &answer->fixes) {
		const char *who = count > 1 || jobs[0]->indexes != NULL ? "the first" : "it";

		strings_add(lines,
		    text_format("%sith %s %s would start now%s%s%s",
			fix == answer->fixes.items ? "W" : "Or w", options_as_flags(&fix->options),
			who, fix->effect != NULL ? ", but " : "",
			fix->effect != NULL ? fix->effect : "",
			fix->settings != NULL ? ":"
					      : ". For that, cancel it and submit it again."));
		if (fix->settings != NULL)
			strings_add(lines,
			    text_format("  %s %s", command_on(printer, "update job", jobs, 1),
				fix->settings));
	}
	if (answer->fixes.count > 0 && !answer->passed_plugins)
		strings_add(
		    lines, "The site's plug-in was not asked, and may refuse or change that.");
	else if (answer->fixes.count > 0 && cluster_has_plugins(&printer->session->cluster))
		strings_add(lines,
		    "The site's plug-in takes that, but may change its time, QOS or memory, or "
		    "refuse an update.");
	if (answer->wait.cause == CAUSE_HELD && !text_equal(answer->reason, "JobHeldAdmin")) {
		strings_add(lines,
		    count > COMMAND_ID_LIMIT
			? text_format("To release the first %d:", COMMAND_ID_LIMIT)
			: "To release:");
		strings_add(
		    lines, text_format("  %s", command_on(printer, "release", jobs, count)));
	}
	if (answer->wait.cause == CAUSE_DEPENDENCY && answer->wait.for_ever)
		strings_add(lines, "Slurm keeps such a job until you cancel it.");
}

static const char *
place_in_line(const struct printer *printer, const struct waiting_job *job)
{
	const struct known_job *self = known_jobs_find(&printer->facts->known, job->number);

	if (self == NULL || self->traits->partitions == NULL)
		return NULL;
	if (cluster_hides(&printer->session->cluster, "jobs"))
		return "has a place in line that this cluster hides, with other users' jobs "
		       "(PrivateData)";
	const char *partition =
	    text_copy_bytes(self->traits->partitions, strcspn(self->traits->partitions, ","));
	const struct job_list *line = known_jobs_line(&printer->facts->known, partition);
	const size_t place = job_list_count_ahead(line, self) + 1;

	return text_format("is number %zu of %zu in line in partition %s", place,
	    place > line->count ? place : line->count, partition);
}

static struct job_report
report_on(const struct printer *printer, const struct answer *answer,
    const struct waiting_job *const *jobs, size_t count)
{
	const struct waiting_job *job = jobs[0];
	const struct wait *wait = &answer->wait;
	const int64_t start = timestamp_seconds(job->start);
	struct job_report told = { .id = job->id,
		.name = job->name,
		.state = job->state,
		.reason = answer->reason,
		.answer = answer };
	const char *place = wait->cause == CAUSE_PRIORITY ? place_in_line(printer, job) : NULL;

	strings_add(&told.lines, heading(answer, jobs, count));
	if (place != NULL)
		strings_add(
		    &told.lines, text_format("%s %s.", count > 1 ? "The first" : "It", place));
	for (size_t i = 0; i < wait->details.count; i++)
		strings_add(&told.lines, wait->details.items[i]);
	/* Slurm keeps an old guess for a job that has since been held. */
	if (start > printer->now && !wait->for_ever && wait->cause != CAUSE_HELD) {
		told.expected_start = job->start;
		if (wait->cause != CAUSE_BEGIN)
			strings_add(&told.lines,
			    text_format("Slurm guesses that it will start at %s.",
				clock_text(start, printer->now)));
	}
	add_fixes(printer, answer, jobs, count, &told.lines);
	return told;
}

static void
print_on(const struct printer *printer, const struct answer *answer,
    const struct waiting_job *const *jobs, size_t count)
{
	struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
	const struct job_report told = report_on(printer, answer, jobs, count);

	job_report_print(printer->session, &told);
	arena_enter(lasting);
	arena_release(&scratch);
}

/* A reader wants those of one cause together, and what never starts first. */
static int
compare_answers(const void *one, const void *other)
{
	const struct wait *first = &(*(struct answer *const *)one)->wait,
			  *second = &(*(struct answer *const *)other)->wait;

	if (first->for_ever != second->for_ever)
		return second->for_ever - first->for_ever;
	return (int)first->cause - (int)second->cause;
}

static struct strings
common_to(const struct strings *one, const struct strings *other)
{
	struct strings common = { 0 };

	for (size_t i = 0; i < one->count; i++)
		if (strings_have(other, one->items[i]))
			strings_add(&common, one->items[i]);
	return common;
}

/* Different requests that are in the same plight, and that the same would help, are told of once.
 */
static struct answers
merge_alike(const struct answers *answers)
{
	struct answers merged = { 0 };
	struct map by_text = { 0 };

	for (size_t i = 0; i < answers->count; i++) {
		const struct answer *answer = answers->items[i];
		const char *text = text_format("%d %s %s", answer->wait.cause, answer->wait.summary,
		    answer->fixes.count > 0 ? strings_join(&answer->fixes.items[0].options, " ")
					    : "");
		struct answer *first = map_get(&by_text, text);

		if (first == NULL) {
			*PUSH(&merged) = first = allocate(1, sizeof(*first));
			*first = *answer;
			map_put(&by_text, text, first);
			continue;
		}
		for (size_t j = 0; j < answer->jobs.count; j++)
			*PUSH(&first->jobs) = answer->jobs.items[j];
		first->wait.details = common_to(&first->wait.details, &answer->wait.details);
	}
	SORT(&merged, compare_answers);
	return merged;
}

void
answers_print(const struct session *session, const struct queue_facts *facts,
    const struct answers *answers, int64_t now)
{
	const struct printer printer = { session, facts, now };

	if (session->options->table.format == OUTPUT_JSON) {
		for (size_t i = 0; i < answers->count; i++)
			for (size_t j = 0; j < answers->items[i]->jobs.count; j++)
				print_on(&printer, answers->items[i],
				    &answers->items[i]->jobs.items[j], 1);
		return;
	}
	const struct answers merged = merge_alike(answers);

	for (size_t i = 0; i < merged.count; i++) {
		if (i > 0)
			putchar('\n');
		print_on(&printer, merged.items[i], merged.items[i]->jobs.items,
		    merged.items[i]->jobs.count);
	}
}
