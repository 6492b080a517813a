#include <stdlib.h>
#include <string.h>

#include "core/values/duration.h"
#include "core/values/size.h"
#include "slurm/sbatch/value.h"
#include "util/file.h"
#include "util/number.h"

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

/* N or MIN-MAX. Since 23.02 also MIN-MAX:STEP and a list of sizes, of which the ends count here. */
static const char *
read_nodes(struct component *component, struct setting *setting)
{
	const char *text = setting->text;
	const struct strings sizes = text_split(text_copy_bytes(text, strcspn(text, ":")), "-,");
	struct setting most = *setting;

	for (size_t i = 0; i < sizes.count; i++) {
		if (!size_parse_count(sizes.items[i], &most.number) || most.number > INT32_MAX ||
		    *text == '-')
			return "it is not a count of nodes, or MIN-MAX";
		if (i == 0)
			setting->number = most.number;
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
	setting->number = value == NULL || text_list_has("exclusive,topo", value);
	return expecting(setting->number == 1 || text_list_has("user,mcs,oversubscribe", value),
	    "user, mcs or topo");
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
		return expecting(size_parse_mb(text, &setting->number),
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
		return expecting(count_among(text, hints) == text_split(text, ",").count,
		    text_format("one of %s", hints));
	case FORM_MAIL_TYPE:
		return expecting(count_among(text, mail_types) > 0,
		    "NONE, ALL, or a list such as BEGIN,END,FAIL");
	case FORM_NICE:
		/* As in sbatch, what is not a number counts as 0. */
		setting->number = value != NULL ? strtoll(value, NULL, 10) : DEFAULT_NICE;
		return expecting(setting->number >= -MOST_NICE && setting->number <= MOST_NICE,
		    text_format("between -%d and %d", MOST_NICE, MOST_NICE));
	case FORM_WHEN:
	case FORM_NO_VARIABLE:
		return strpbrk(text, "$`<") != NULL ? "Slurm cannot read it" : NULL;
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
		return !is_kept || option->form == FORM_WHEN || option->form == FORM_NICE;
	}
	if ((option->form == FORM_TEXT || option->form == FORM_WHEN) && *setting.text == '\0')
		setting = (struct setting){ 0 };
	if (is_kept)
		component->settings[option->field] = setting;
	return true;
}
