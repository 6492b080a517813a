/* The options and resources that stand alone: each becomes one option, or one command. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "core/values/duration.h"
#include "pbs/syntax/values.h"
#include "pbs/translate/steps.h"

#define HIGHEST_PRIORITY 1024
#define HIGHEST_NICE 19
#define DEFAULT_SIGNAL_LEAD 60

static const char *
default_name(const struct pbs_source *source)
{
	if (source->path == NULL || text_equal(source->path, "-"))
		return source->submission != NULL ? "STDIN" : NULL;
	const char *slash = strrchr(source->path, '/');
	char *name = text_copy(slash != NULL ? slash + 1 : source->path);

	for (char *at = name; (at = strchr(at, '\n')) != NULL;)
		*at = '_';
	return name;
}

static void
translate_name(struct job *job)
{
	const struct item *item = job_take_option(job, 'N');

	if (item != NULL && *item->value != '\0') {
		job->name = item->value;
		job_set(job, item->line, "job-name", job->name);
		return;
	}
	if (item != NULL)
		job_refuse(job, item, "a name");
	if ((job->name = default_name(job->source)) != NULL)
		job_imply(job, "job-name", job->name);
}

/* NULL for a letter that is no mail point. */
static const char *
mail_types(const char *points)
{
	static const struct {
		const char *letters, *type;
	} types[] = { { "b", "BEGIN" }, { "e", "END" }, { "af", "FAIL" }, { "j", "ARRAY_TASKS" } };
	struct strings chosen = { 0 };

	if (*points == '\0' || points[strspn(points, "abefjnp,")] != '\0')
		return NULL;
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (strpbrk(points, types[i].letters) != NULL)
			strings_add(&chosen, types[i].type);
	return chosen.count > 0 ? strings_join(&chosen, ",") : "NONE";
}

static void
translate_mail(struct job *job)
{
	const struct item *points = job_take_option(job, 'm'), *users = job_take_option(job, 'M');
	const char *types = points != NULL ? mail_types(points->value) : NULL;

	if (types != NULL)
		job_set(job, points->line, "mail-type", types);
	else if (points != NULL)
		job_refuse(job, points, "n, or letters from a, b and e");
	if (users == NULL)
		return;
	job_set(job, users->line, "mail-user", users->value);
	if (types == NULL)
		job_set(job, users->line, "mail-type", "FAIL");
}

static bool
is_true(const struct item *item)
{
	return item != NULL && text_list_has("true,t,yes,y,1", item->value);
}

static void
set_flag(struct job *job, const struct item *item, const char *name)
{
	if (item != NULL)
		job_set(job, item->line, name, NULL);
}

static void
translate_flags(struct job *job)
{
	const struct item *rerun = job_take_option(job, 'r');
	const struct item *tolerance = job_find(job, 'W', "tolerate_node_failures");

	set_flag(job, job_take_option(job, 'h'), "hold");
	set_flag(job, job_take_option(job, 'n'), "exclusive");
	set_flag(job, job_take_option(job, 'E'), "exclusive");
	if (job->dialect == PBS_TORQUE)
		set_flag(job, job_take_option(job, 'f'), "no-kill");
	if (tolerance != NULL && text_equal_nocase(tolerance->value, "all"))
		set_flag(job, job_take_attribute(job, tolerance->name), "no-kill");
	if (rerun != NULL && text_list_has("y,n", rerun->value))
		set_flag(job, rerun, is_true(rerun) ? "requeue" : "no-requeue");
	else if (rerun != NULL)
		job_refuse(job, rerun, "y or n");
}

/* What concerns the call to qsub more than the job. */
static void
translate_call(struct job *job)
{
	const struct item *block = job_take_attribute(job, "block");
	const struct item *attribute = job_take_attribute(job, "interactive");
	const struct item *interactive = is_true(attribute) ? attribute : job_take_option(job, 'I');
	struct pbs_translation *result = job->result;

	result->blocks = is_true(block);
	if (job->source->submission == NULL) {
		set_flag(job, result->blocks ? block : NULL, "wait");
		if (interactive != NULL)
			job_drop(job, FINDING_INTERACTIVE, interactive,
			    "sbatch runs no interactive job; give these options to salloc");
		return;
	}
	job_take_option(job, 'C');
	result->is_quiet = job_take_option(job, 'z') != NULL;
	result->is_interactive = interactive != NULL;
	if (result->is_interactive) {
		set_flag(job, job_take_option(job, 'X'), "x11");
		job_take_option(job, 'x');
	}
}

static void
translate_priority(struct job *job)
{
	const struct item *item = job_take_option(job, 'p');
	int64_t size;

	if (item == NULL)
		return;
	const bool is_lower = *item->value == '-';

	if (!number_parse(item->value + (is_lower || *item->value == '+'), HIGHEST_PRIORITY, &size))
		job_refuse(job, item, "a priority from -1024 to 1023");
	else if (is_lower)
		job_set_number(job, item->line, "nice", size);
	else
		job_drop(
		    job, FINDING_NOT_NEEDED, item, "in Slurm only an operator raises a priority");
}

static int64_t
translate_time(struct job *job, const char *resource, const char *option)
{
	const struct item *item = job_take_resource(job, resource);
	const int64_t seconds = job_seconds(job, item);

	if (seconds == 0)
		job_drop(job, FINDING_BAD_VALUE, item, "to Slurm 0 is no limit; give a real time");
	else if (seconds != UNSET)
		job_set(job, item->line, option, duration_format_seconds(seconds));
	return seconds > 0 ? seconds : UNSET;
}

static void
translate_times(struct job *job)
{
	job->walltime = translate_time(job, "walltime", "time");
	if (job->walltime == UNSET)
		job->walltime = translate_time(job, "max_walltime", "time");
	translate_time(job, "min_walltime", "time-min");
	const struct item *cpu_time = job_take_resource(job, "cput");

	if (cpu_time != NULL && job->walltime != UNSET)
		job_drop(job, FINDING_NOT_NEEDED, cpu_time, "Slurm limits only the elapsed time");
	else if (cpu_time != NULL)
		job_drop(job, FINDING_NO_EQUIVALENT, cpu_time,
		    "Slurm limits only the elapsed time; add --time, or the job gets the default");
}

/* prlimit and renice, since the units and the names of ulimit differ from shell to shell. */
static void
translate_process_limits(struct job *job)
{
	const int64_t file_size = job_bytes(job, job_take_resource(job, "file"));
	const int64_t cpu_time = job_seconds(job, job_take_resource(job, "pcput"));
	const struct item *nice = job_take_resource(job, "nice");
	struct strings *commands = &job->preamble.commands;
	int64_t niceness;

	if (file_size > 0)
		strings_add(commands, text_format("prlimit --pid $$ --fsize=%" PRId64, file_size));
	if (cpu_time > 0)
		strings_add(commands, text_format("prlimit --pid $$ --cpu=%" PRId64, cpu_time));
	if (nice != NULL && number_parse(nice->value, HIGHEST_NICE, &niceness))
		strings_add(commands, text_format("renice %" PRId64 " -p $$ >/dev/null", niceness));
	else if (nice != NULL)
		job_drop(job, FINDING_NO_EQUIVALENT, nice, "a job can only be nicer, by 0 to 19");
}

static void
translate_umask(struct job *job)
{
	const struct item *item = job_take_attribute(job, "umask");
	int64_t mask = 0;

	if (item == NULL)
		return;
	const size_t length = strlen(item->value);
	const bool is_decimal = job->dialect == PBS_TORQUE && *item->value != '0';

	if (is_decimal && number_parse(item->value, 0777, &mask))
		strings_add(&job->preamble.commands, text_format("umask %03o", (unsigned)mask));
	else if (!is_decimal && length > 0 && length <= 4 &&
	    strspn(item->value, "01234567") == length)
		strings_add(&job->preamble.commands, text_format("umask %s", item->value));
	else
		job_refuse(job, item, "a mask such as 022");
}

/* SIGNAL[@TIME], sent to the script that long before its time is up. */
static void
translate_signal(struct job *job, const struct item *item)
{
	const char *at = strchrnul(item->value, '@');
	const size_t length = (size_t)(at - item->value);
	int64_t lead = DEFAULT_SIGNAL_LEAD;

	if (length == 0 || identifier_length(item->value) != length ||
	    (*at == '@' && !pbs_time_parse(at + 1, &lead)) || lead > UINT16_MAX)
		job_refuse(job, item, "a signal and a time, such as SIGUSR1@120");
	else
		job_set(job, item->line, "signal",
		    text_format("B:%.*s@%" PRId64, (int)length, item->value, lead));
}

/* Moab's extensions, which come as -l NAME=value or as -W x=NAME:value. */
static bool
translate_extension(struct job *job, const struct item *item)
{
	if (*item->value == '\0')
		return false;
	if (text_equal(item->name, "qos"))
		job_set(job, item->line, "qos", item->value);
	else if (text_equal(item->name, "advres"))
		job_set(job, item->line, "reservation", item->value);
	else if (text_equal(item->name, "signal"))
		translate_signal(job, item);
	else if (text_equal(item->name, "nmatchpolicy")) /* exactnode is how --nodes counts */
		return text_equal_nocase(item->value, "exactnode");
	else if (!text_equal(item->name, "naccesspolicy"))
		return false;
	else if (text_list_has("singlejob,singletask", item->value))
		job_set(job, item->line, "exclusive", NULL);
	else if (text_equal_nocase(item->value, "singleuser"))
		job_set(job, item->line, "exclusive", "user");
	else
		return text_equal_nocase(item->value, "shared");
	return true;
}

static void
translate_extensions(struct job *job)
{
	FOR_EACH (struct item, item, &job->items) {
		struct item extension = *item;

		if (item->letter == 'W' && text_equal(item->name, "x")) {
			const char *text = item->value;

			if (strncasecmp(text, "flags:", strlen("flags:")) == 0)
				text += strlen("flags:");
			const size_t length = strcspn(text, ":=");

			extension.name = text_lower(text_copy_bytes(text, length));
			extension.value = text + length + (text[length] != '\0');
		} else if (item->letter != 'l') {
			continue;
		}
		if (!item->is_taken && strchr(extension.value, ';') == NULL)
			item->is_taken = translate_extension(job, &extension);
	}
}

void
translate_attributes(struct job *job)
{
	translate_name(job);
	translate_times(job);
	translate_mail(job);
	translate_flags(job);
	translate_call(job);
	translate_priority(job);
	translate_process_limits(job);
	translate_umask(job);
	translate_extensions(job);
}
