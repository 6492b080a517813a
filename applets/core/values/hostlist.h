/* Lists of node names: ga[1-2],gm1,r[1-2]n[01-08]. */
#ifndef CORE_VALUES_HOSTLIST_H
#define CORE_VALUES_HOSTLIST_H

#include <stdint.h>

#include "util/text.h"

#define HOSTLIST_LIMIT 262144

/* Adds the names. Returns an error text for bad syntax, or for more names than the limit. */
const char *hostlist_expand(const char *, struct strings *names);
/* Folds neighbours that differ only in a closing number into ranges. */
const char *hostlist_compress(const struct strings *names);
/* How many numbers a list such as 0,4-5 stands for. */
int64_t index_list_count(const char *);

#endif
