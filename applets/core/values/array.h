/* The indexes of a job array: 1-100:2,200%10. */
#ifndef CORE_VALUES_ARRAY_H
#define CORE_VALUES_ARRAY_H

#include <stdint.h>

/* No Slurm takes a higher index. */
#define ARRAY_INDEX_LIMIT 4000000

struct array {
	int64_t tasks; /* an index that is listed twice counts once */
	int64_t highest;
	int64_t at_once; /* UNLIMITED without %N */
};

/* Returns what is wrong with the text, or NULL. */
const char *array_parse(const char *, struct array *);

#endif
