#include <ctype.h>
#include <string.h>

#include "core/values/job_id.h"
#include "util/number.h"
#include "util/text.h"

#define LARGEST_ID INT64_C(0xfffffffd)
#define DIGITS "0123456789"

bool
index_range_next(const char **cursor, struct index_range *range)
{
	const char *at = *cursor;

	if (!number_scan(&at, LARGEST_ID, &range->first))
		return false;
	range->last = range->first;
	range->stride = 1;
	if (*at == '-' && (at++, !number_scan(&at, LARGEST_ID, &range->last)))
		return false;
	if (*at == ':' && (at++, !number_scan(&at, LARGEST_ID, &range->stride)))
		return false;
	if (range->last < range->first || range->stride == 0)
		return false;
	*cursor = at + (*at == ',');
	return true;
}

static bool
is_step_suffix(const char *text)
{
	return *text == '.' &&
	    (text_list_has("batch,extern,interactive", text + 1) ||
		(text[1] != '\0' && text[1 + strspn(text + 1, DIGITS "+")] == '\0'));
}

bool
job_id_parse(const char *text, struct job_id *id)
{
	*id = (struct job_id){ .task = UNSET, .component = UNSET };
	if (text == NULL || !number_scan(&text, LARGEST_ID, &id->job) || id->job == 0)
		return false;
	if (text[0] == '_' && text[1] == '[') {
		struct index_range range;

		id->indices = text += 2;
		while (index_range_next(&text, &range))
			continue;
		/* A throttle may follow, or the dots that end a list that sacct has cut short. */
		return text > id->indices && text_equal(text + strspn(text, "%.-" DIGITS), "]");
	}
	if (*text == '_' || *text == '+') {
		int64_t *part = *text++ == '_' ? &id->task : &id->component;

		if (!number_scan(&text, LARGEST_ID, part))
			return false;
	}
	return *text == '\0' || is_step_suffix(text);
}

static const char *
start_of_digits(const char *name, const char *end)
{
	while (end > name && isdigit((unsigned char)end[-1]))
		end--;
	return end;
}

/* The last number in the name, and the one before it if that stands alone and they are as 12_3. */
static const char *
last_id_in(const char *name)
{
	const char *end = name + strlen(name);

	while (end > name && !isdigit((unsigned char)end[-1]))
		end--;
	const char *start = start_of_digits(name, end);

	if (start > name && start[-1] == '_') {
		const char *job = start_of_digits(name, start - 1);

		if (job < start - 1 && (job == name || !isalpha((unsigned char)job[-1])))
			start = job;
	}
	return start < end ? text_copy_bytes(start, (size_t)(end - start)) : NULL;
}

const char *
job_id_in_file_name(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash != NULL ? slash + 1 : path;
	const char *usual = text_after(name, "slurm-");

	if (usual != NULL && isdigit((unsigned char)*usual))
		return last_id_in(text_copy_bytes(usual, strspn(usual, DIGITS "_")));
	return strchr(name, '.') != NULL ? last_id_in(name) : NULL;
}

bool
job_id_is_array(const struct job_id *id)
{
	return id->task != UNSET || id->indices != NULL;
}

static bool
has_task(const struct job_id *id, int64_t task)
{
	struct index_range range;

	for (const char *at = id->indices; at != NULL && index_range_next(&at, &range);)
		if (task >= range.first && task <= range.last &&
		    (task - range.first) % range.stride == 0)
			return true;
	return id->task == task;
}

/* Strides are left out: at worst a row of tasks that never started is shown needlessly. */
static bool
ranges_overlap(const char *wanted, const char *indices)
{
	struct index_range one, other;

	while (index_range_next(&wanted, &one))
		for (const char *at = indices; index_range_next(&at, &other);)
			if (one.first <= other.last && other.first <= one.last)
				return true;
	return false;
}

bool
job_id_covers(const struct job_id *wanted, const struct job_id *id)
{
	if (wanted->job != id->job)
		return false;
	if (wanted->component != UNSET)
		return wanted->component == id->component;
	if (wanted->task != UNSET)
		return has_task(id, wanted->task);
	if (wanted->indices == NULL)
		return true;
	if (id->indices != NULL)
		return ranges_overlap(wanted->indices, id->indices);
	return id->task != UNSET && has_task(wanted, id->task);
}
