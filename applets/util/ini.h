/* INI files, through iniparser. */
#ifndef UTIL_INI_H
#define UTIL_INI_H

#include "util/arena.h"

#define INI_SIZE_LIMIT ((size_t)1 << 20)
#define INI_LINE_COUNT_LIMIT 20000

/* Section and key are in lower case. A section's own heading has a NULL key. */
struct ini_entry {
	const char *section, *key, *value;
};

struct ini_entries {
	VECTOR(struct ini_entry);
};

/* In the file's order. Returns an error text that begins with the file's name. */
const char *ini_read(const char *path, struct ini_entries *);

#endif
