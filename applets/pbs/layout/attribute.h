/* The attributes of a job, a queue, a server or a node, with values as PBS writes them. */
#ifndef PBS_LAYOUT_ATTRIBUTE_H
#define PBS_LAYOUT_ATTRIBUTE_H

#include "util/number.h"
#include "util/text.h"

enum attribute_type {
	ATTRIBUTE_TEXT,
	ATTRIBUTE_NUMBER,
	ATTRIBUTE_TIMESTAMP, /* XML has its number, the other formats its text */
	ATTRIBUTE_LIST,      /* JSON has its items as an array */
	ATTRIBUTE_VARIABLES, /* JSON has its items, each NAME=value, as an object */
};

struct pbs_attribute {
	const char *name;
	const char *resource; /* after the dot in Resource_List.mem, or NULL */
	enum attribute_type type;
	const char *text;
	int64_t number;
	struct strings items;
};

struct pbs_attributes {
	VECTOR(struct pbs_attribute);
};

/* What is not known adds nothing: a NULL text, an UNSET or UNLIMITED number, an empty list. */
void pbs_add_text(struct pbs_attributes *, const char *name, const char *resource, const char *);
void pbs_add_number(struct pbs_attributes *, const char *name, const char *resource, int64_t);
void pbs_add_timestamp(struct pbs_attributes *, const char *name, const char *resource, int64_t);
void pbs_add_variables(struct pbs_attributes *, const char *name, const struct strings *);
/* For a number that may be -1. */
void pbs_add_signed(struct pbs_attributes *, const char *name, int64_t);

/* Each is NULL for UNSET and UNLIMITED. */
const char *pbs_format_number(int64_t);
/* HH:MM:SS, with as many hours as it takes. */
const char *pbs_format_time(int64_t seconds);
/* In gb where that is exact, else in mb. */
const char *pbs_format_memory(int64_t mb);
const char *pbs_format_kb(int64_t mb);
/* In local time, by strftime's pattern. */
__attribute__((format(strftime, 1, 0))) const char *pbs_format_date(
    const char *pattern, int64_t seconds);

#endif
