/* What a command has to say beside its answer. All of it goes to stderr, escaped for a terminal. */
#ifndef UTIL_FINDING_H
#define UTIL_FINDING_H

#include <stdbool.h>

#include "util/arena.h"
#include "util/json.h"
#include "util/status.h"
#include "util/strbuf.h"

enum level { LEVEL_NOTE, LEVEL_ADVICE, LEVEL_WARNING, LEVEL_ERROR };

struct place {
	const char *file; /* NULL when no file is at fault */
	int line;         /* 0 for the file as a whole */
};
#define NOWHERE ((struct place){ 0 })

struct finding {
	const char *id; /* lower case with hyphens; scripts may rely on it */
	enum level level;
	struct place place;
	const char *text;
};

struct findings {
	VECTOR(struct finding);
};

PRINTF_LIKE(5, 6)
void findings_add(
    struct findings *, enum level, const char *id, struct place, const char *format, ...);
size_t findings_count(const struct findings *, enum level);
const char *level_name(enum level);
/* "file:line: level: text", without the parts that it lacks. */
const char *finding_format(const struct finding *);
/* Adds the keys id, level, file, line and text to an open object. */
void finding_add_json(struct json *, const struct finding *);
void finding_print(const struct finding *, bool with_id);

/* Prints "command: level: text". */
PRINTF_LIKE(2, 3) void report(enum level, const char *format, ...);
/* Reports an error and exits. Only commands call it: the layers below return an error text. */
PRINTF_LIKE(2, 3) _Noreturn void fail(int status, const char *format, ...);

#endif
