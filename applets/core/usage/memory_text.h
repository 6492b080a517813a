/* How reports write memory that was measured. */
#ifndef CORE_USAGE_MEMORY_TEXT_H
#define CORE_USAGE_MEMORY_TEXT_H

#include "util/strbuf.h"

/* As seff writes it: 4.66 MB. */
const char *show_memory(double mb);
/* For a table: 4.7M. */
void strbuf_add_short_memory(struct strbuf *, double mb);
const char *show_short_memory(double mb);

#endif
