#include "core/usage/state.h"

static const struct {
	const char *letters, *name;
} states[] = { { "BF", "BOOT_FAIL" }, { "CA", "CANCELLED" }, { "CD", "COMPLETED" },
	{ "DL", "DEADLINE" }, { "F", "FAILED" }, { "NF", "NODE_FAIL" }, { "OOM", "OUT_OF_MEMORY" },
	{ "PD", "PENDING" }, { "PR", "PREEMPTED" }, { "R", "RUNNING" }, { "RQ", "REQUEUED" },
	{ "RS", "RESIZING" }, { "RV", "REVOKED" }, { "S", "SUSPENDED" }, { "TO", "TIMEOUT" } };

const char *
state_named(const char *word)
{
	for (size_t i = 0; i < COUNT_OF(states); i++)
		if (text_equal_nocase(word, states[i].letters) ||
		    text_equal_nocase(word, states[i].name))
			return states[i].name;
	return NULL;
}

const char *
state_beginning(const char *text, size_t length)
{
	const char *found = NULL;

	for (size_t i = 0; i < COUNT_OF(states); i++) {
		const size_t whole = strlen(states[i].name);

		if (strncasecmp(text, states[i].name, length < whole ? length : whole) != 0)
			continue;
		if (found != NULL)
			return NULL;
		found = states[i].name;
	}
	return found;
}

struct strings
state_names(void)
{
	struct strings names = { 0 };

	for (size_t i = 0; i < COUNT_OF(states); i++)
		strings_add(&names, states[i].name);
	return names;
}

bool
state_is_passing(const char *state)
{
	return text_list_has("PENDING,RUNNING,SUSPENDED", state);
}
