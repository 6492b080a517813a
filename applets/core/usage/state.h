/* The states that the accounting records for a job. */
#ifndef CORE_USAGE_STATE_H
#define CORE_USAGE_STATE_H

#include "util/text.h"

/* A state in full and in capitals, from its name or its short form in any letter case; or NULL. */
const char *state_named(const char *word);
/* The only state that a text which was cut to that length can have begun with, or NULL. */
const char *state_beginning(const char *text, size_t length);
struct strings state_names(void);
/* Whether a job in that state has yet to end. */
bool state_is_passing(const char *state);

#endif
