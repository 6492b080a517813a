/* The variables that a script's commands name, and whether it could meet them unset. */
#ifndef PBS_SYNTAX_MENTIONS_H
#define PBS_SYNTAX_MENTIONS_H

#include "util/map.h"
#include "util/text.h"

struct mention {
	const char *name;
	int line;         /* the first */
	bool is_assigned; /* anywhere, even if only in a text or for one command */
	bool is_read;     /* anywhere */
	/* Before the script has given it a value of its own: */
	bool is_read_first;
	bool is_needed; /* as $NAME, with no default and no earlier test whether it is set */

	const char *safe_from; /* the place in the text from which it is set or tested */
	bool is_set;
};

struct mentions {
	struct map by_name;   /* each name in capitals, to its struct mention */
	struct strings names; /* the same, in the script's order */
	bool has_pbs_names;
};

/* The lines must be parts of one text, in their order. */
void mentions_add_line(struct mentions *, const char *line, int number);
/* The text with whole names replaced. `names` maps each old name to its new one. */
const char *mentions_rename(const char *text, const struct map *names);
/* How many bytes at the start of the text are letters, digits and underscores. */
size_t identifier_length(const char *);

static inline bool
is_identifier_character(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
	    (byte >= '0' && byte <= '9') || byte == '_';
}

#endif
