#include <stdlib.h>
#include <string.h>

#include "core/values/duration.h"
#include "core/values/ranges.h"
#include "core/values/size.h"
#include "slurm/client/timestamp.h"
#include "slurm/sbatch/value.h"
#include "util/file.h"
#include "util/number.h"

#define USUAL_SIGNAL_LEAD_S 60
#define DAY (24 * 60 * 60)
#define DEFAULT_NICE 100
#define MOST_NICE (INT32_MAX - 2)

static const char *
expecting(bool is_right, const char *what)
{
	return is_right ? NULL : text_format("it is not %s", what);
}

static bool
parse_count(const char *text, int64_t least, int64_t *count)
{
	return number_parse(text + strspn(text, " +"), INT32_MAX, count) && *count >= least;
}

/* sbatch takes K, M, G and T, with or without a B, and no other suffix. */
static bool
parse_size(const char *text, int64_t *mb)
{
	return size_parse_mb(text, mb) && strpbrk(text, "iIpP") == NULL;
}

/* N, MIN-MAX, MIN-MAX:STEP, or a list of those. */
static const char *
read_nodes(struct component *component, struct setting *setting)
{
	static const char unreadable[] = "it is not a count of nodes, or MIN-MAX";
	const char *text = setting->text;
	const struct strings ends = text_split(text, "-");
	struct setting most = *setting;
	struct ranges counts;

	if (strpbrk(text, ",:") != NULL) {
		if (!ranges_parse(text, &counts))
			return unreadable;
		setting->number = ranges_round_up(&counts, 0);
		most.number = ranges_round_down(&counts, INT32_MAX);
	} else if (*text == '-' || ends.count == 0 || ends.count > 2 ||
	    !size_parse_count(ends.items[0], &setting->number) ||
	    !size_parse_count(ends.items[ends.count - 1], &most.number) ||
	    most.number > INT32_MAX) {
		return unreadable;
	}
	if (most.number < setting->number || most.number == 0)
		return most.number == 0 ? "a job needs a node"
					: "its maximum is less than its minimum";
	component->settings[FIELD_MAX_NODES] = most;
	return NULL;
}

static const char *
read_layout(struct component *component, const struct setting *setting)
{
	static const enum field fields[] = { FIELD_SOCKETS_PER_NODE, FIELD_CORES_PER_SOCKET,
		FIELD_THREADS_PER_CORE };
	const struct strings parts = text_split(setting->text, ":");

	for (size_t i = 0; i < parts.count; i++) {
		const char *text = parts.items[i];
		struct setting part = *setting;

		if (text_equal(text, "*"))
			continue;
		if (i >= COUNT_OF(fields) || !number_scan(&text, UINT16_MAX, &part.number) ||
		    (*text != '\0' && *text != '-'))
			return "it is not SOCKETS[:CORES[:THREADS]]";
		component->settings[fields[i]] = part;
	}
	return NULL;
}

static size_t
count_among(const char *list, const char *choices)
{
	const struct strings words = text_split(list, ",");
	size_t count = 0;

	for (size_t i = 0; i < words.count; i++)
		count += text_list_has(choices, words.items[i]);
	return count;
}

static const char *
read_host_file(struct setting *setting)
{
	struct contents contents;
	const char *error = file_read(setting->text, SCRIPT_LIMIT, &contents);
	struct strings lines = text_split(contents.bytes, "\r\n");

	for (size_t i = 0; i < lines.count; i++)
		lines.items[i] = text_copy_bytes(lines.items[i], strcspn(lines.items[i], "#*"));
	setting->text = strings_join(&lines, ",");
	return error;
}

static const char *
read_exclusive(struct setting *setting, const char *value)
{
	setting->number = value == NULL || text_list_has("exclusive,allocation", value);
	return expecting(
	    setting->number == 1 || text_list_has("user,mcs,topo,oversubscribe", value),
	    "user, mcs, topo or allocation");
}

/* A time of day, or a day with no year, means the next such time. */
static const char *
read_when(struct setting *setting)
{
	const char *text = text_lower(setting->text);
	const time_t now = time(NULL);
	const bool repeats = text_after(text, "now") == NULL && !text_equal(text, "today");
	int64_t then = timestamp_seconds(timestamp_parse(text, now));

	if (repeats && then != UNSET && then < now)
		then = timestamp_seconds(
		    timestamp_parse(text, now + (then < now - DAY ? 365 * DAY : DAY)));
	setting->number = then == UNSET ? UNSET : most_of(0, then - now);
	/* sbatch reads some rare forms that are not read here, but no other single word. */
	return expecting(then != UNSET || *text == '\0' ||
		(strpbrk(text, "0123456789 ") != NULL && strpbrk(text, "$`<") == NULL),
	    "a time such as 16:00, now+2hours or 2027-01-31T08:00");
}

static const char *
expecting_among(const char *text, const char *choices)
{
	return expecting(count_among(text, choices) == text_split(text, ",").count,
	    text_format("one of %s", choices));
}

static const char *
read_distribution(const char *text)
{
	const struct strings ways = text_split(text, ":");

	if (strcasestr(text, "plane") != NULL)
		return NULL;
	return expecting_among(
	    strings_join(&ways, ","), "block,cyclic,fcyclic,arbitrary,hostfile,pack,nopack,*");
}

static const char *
refuse_variable(const char *text)
{
	return strpbrk(text, "$`<") != NULL ? "Slurm cannot read it" : NULL;
}

static const char *
read_value(struct component *component, const struct sbatch_option *option, const char *value,
    struct setting *setting)
{
	static const char hints[] = "compute_bound,memory_bound,multithread,nomultithread";
	static const char mail_types[] =
	    "NONE,BEGIN,END,FAIL,REQUEUE,ALL,INVALID_DEPEND,STAGE_OUT,ARRAY_TASKS,"
	    "TIME_LIMIT,TIME_LIMIT_90,TIME_LIMIT_80,TIME_LIMIT_50";
	const char *text = setting->text;

	switch (option->form) {
	case FORM_COUNT:
		return expecting(parse_count(text, 1, &setting->number), "a whole number above 0");
	case FORM_COUNT_OR_ZERO:
		return expecting(parse_count(text, 0, &setting->number), "a whole number");
	case FORM_SIZE:
		return expecting(parse_size(text, &setting->number),
		    "a whole number with K, M, G or T, such as 1500M");
	case FORM_TIME:
		return expecting(duration_parse_limit(text, &setting->number),
		    "MINUTES, MM:SS, HH:MM:SS or DAYS-HH[:MM[:SS]]");
	case FORM_FLAG:
		setting->number = 1;
		break;
	case FORM_NODES:
		return read_nodes(component, setting);
	case FORM_EXCLUSIVE:
		return read_exclusive(setting, value);
	case FORM_LAYOUT:
		return read_layout(component, setting);
	case FORM_HINT:
		return expecting_among(text, hints);
	case FORM_GRES_FLAGS:
		return expecting_among(text,
		    "enforce-binding,disable-binding,one-task-per-sharing,multiple-tasks-per-"
		    "sharing,allow-task-sharing");
	case FORM_DISTRIBUTION:
		return read_distribution(text);
	case FORM_MAIL_TYPE:
		return expecting(count_among(text, mail_types) > 0,
		    "NONE, ALL, or a list such as BEGIN,END,FAIL");
	case FORM_NICE:
		/* As in sbatch, what is not a number counts as 0. */
		setting->number = value != NULL ? strtoll(value, NULL, 10) : DEFAULT_NICE;
		return expecting(setting->number >= -MOST_NICE && setting->number <= MOST_NICE,
		    text_format("between -%d and %d", MOST_NICE, MOST_NICE));
	case FORM_WHEN:
		return read_when(setting);
	case FORM_SIGNAL:
		setting->number = USUAL_SIGNAL_LEAD_S;
		if (strchr(text, '@') != NULL)
			number_parse(strchr(text, '@') + 1, UINT16_MAX, &setting->number);
		return refuse_variable(text);
	case FORM_DEPENDENCY:
	case FORM_NO_VARIABLE:
		return refuse_variable(text);
	case FORM_HOSTS:
		return strchr(text, '/') != NULL ? read_host_file(setting) : NULL;
	case FORM_HOST_FILE:
		return read_host_file(setting);
	case FORM_TEXT:
		return *text == '\0' && option->field == FIELD_PARTITION ? "it names no partition"
									 : NULL;
	case FORM_IGNORED:
	case FORM_SHARED:
		break;
	}
	return NULL;
}

/* --exclusive and --oversubscribe set one field, and newer Slurm refuses the two together. */
static void
keep_overruled(struct component *component, const struct setting *later)
{
	const struct setting *earlier = &component->settings[FIELD_EXCLUSIVE];

	if (earlier->spelling != NULL && earlier->variable == NULL && later->variable == NULL &&
	    text_equal(earlier->spelling, "--oversubscribe") !=
		text_equal(later->spelling, "--oversubscribe"))
		component->settings[FIELD_OVERRULED] = *earlier;
}

bool
sbatch_store(struct component *component, const struct sbatch_option *option, const char *value,
    const struct setting *origin, struct findings *findings)
{
	struct setting setting = { .place = origin->place,
		.variable = origin->variable,
		.text = value != NULL ? value : "" };
	const bool is_kept = option->form != FORM_IGNORED && option->form != FORM_MAIL_TYPE &&
	    option->form != FORM_NO_VARIABLE;

	setting.spelling =
	    text_format("--%s%s%s", option->name, value != NULL ? "=" : "", setting.text);
	const char *error = read_value(component, option, value, &setting);

	if (error != NULL) {
		refuse(findings, FINDING_BAD_VALUE, &setting, "%s: %s%s", setting.spelling, error,
		    setting.place.line > 0 && strchr(setting.text, '$') != NULL
			? "; sbatch expands no variable in a directive"
			: "");
		return option->form >= FORM_WHEN;
	}
	if ((option->form == FORM_TEXT || option->form == FORM_WHEN ||
		option->form == FORM_DEPENDENCY) &&
	    *setting.text == '\0')
		setting = (struct setting){ 0 };
	if (is_kept && option->field == FIELD_EXCLUSIVE)
		keep_overruled(component, &setting);
	if (is_kept)
		component->settings[option->field] = setting;
	return true;
}
