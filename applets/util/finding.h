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

enum finding_kind {
#define FINDING(name, id, level, meaning) FINDING_##name,
#include "util/findings.def"
#undef FINDING
};

struct finding {
	enum finding_kind kind;
	enum level level; /* the table's, unless the case is less certain than usual */
	struct place place;
	const char *text;
};

struct findings {
	VECTOR(struct finding);
};

/* The address holds until the next one is added. */
PRINTF_LIKE(4, 5)
struct finding *findings_add(
    struct findings *, enum finding_kind, struct place, const char *format, ...);
/* Lower case with hyphens; scripts may rely on it. */
const char *finding_id(enum finding_kind);
size_t findings_count(const struct findings *, enum level);
bool findings_have(const struct findings *, enum finding_kind);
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
