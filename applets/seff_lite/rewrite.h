/* Works a suggestion into a script's directives, and leaves every other byte as it is. */
#ifndef SEFF_LITE_REWRITE_H
#define SEFF_LITE_REWRITE_H

#include "core/placement/request.h"
#include "core/usage/suggestion.h"
#include "util/file.h"

/* The bytes from start to end give way to the text. No two edits overlap. */
struct edit {
	size_t start, end;
	const char *text;
};

struct edits {
	VECTOR(struct edit);
};

/* `before` is what the script asks for now. The options are those of suggested_options. */
struct edits sbatch_edits(
    const struct contents *, const struct component *before, const struct strings *options);
struct edits pbs_edits(const struct contents *, const struct suggestion *, const struct run *);
/* Whether a job with the new option must not have the old one. */
bool option_displaces(enum field new, enum field old);

/* The offset of each line's first byte, and then the script's length. Line 1 is item 0. */
struct line_starts {
	VECTOR(size_t);
};

struct line_starts line_starts_of(const struct contents *);
/* Adds a directive after that line, which may be 0, with the line end that the script uses. */
void edits_add_line(struct edits *, const struct contents *, const struct line_starts *, int after,
    const char *text);
/* Sorts the edits too. */
struct contents edits_apply(struct edits *, const struct contents *);
/* "line 3: -t 600 becomes -t 00:05:00", for each. They must be sorted. */
struct strings edits_describe(const struct edits *, const struct contents *);

#endif
