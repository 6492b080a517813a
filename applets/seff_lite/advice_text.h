/* One job's advice, in words and as JSON. */
#ifndef SEFF_LITE_ADVICE_TEXT_H
#define SEFF_LITE_ADVICE_TEXT_H

#include "seff_lite/outcome.h"

/* Why each resource changes or stays. None is escaped, and none ends in a full stop. */
struct strings advice_notes(const struct advised_job *, const struct outcome *);
const char *advice_saving(const struct units *, const struct advised_job *, const struct outcome *);
/* All but the directives are comments, so that the whole can be pasted into a script. */
void advice_print_text(const struct units *, const struct advised_job *, const struct outcome *);
void advice_print_json(const struct units *, const struct advised_job *, const struct outcome *);

#endif
