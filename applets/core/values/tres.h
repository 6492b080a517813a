/*
 * Lists of trackable resources, such as cpu=4,mem=8G,gres/gpu:a100=1. Memory is in MiB. Names
 * match in any letter case. A GPU counts under both gres/gpu and gres/gpu:TYPE.
 */
#ifndef CORE_VALUES_TRES_H
#define CORE_VALUES_TRES_H

#include <stdbool.h>

#include "util/arena.h"

struct tres_item {
	const char *name;
	double count;
};

struct tres {
	VECTOR(struct tres_item);
};

const struct tres_item *tres_find(const struct tres *, const char *name);
/* 0 if the list lacks it. */
double tres_count(const struct tres *, const char *name);
void tres_set(struct tres *, const char *name, double count);
void tres_add(struct tres *, const char *name, double count);
void tres_add_all(struct tres *, const struct tres *more, double times);
/* Whether the resource is counted in MiB. */
bool tres_is_size(const char *name);
bool tres_is_gres(const char *name);

/* Adds what the text lists. Returns an error text that names the bad item. */
const char *tres_parse(const char *, struct tres *);
const char *tres_format(const struct tres *);
const char *tres_format_count(const char *name, double count);

#endif
