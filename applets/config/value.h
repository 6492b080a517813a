/* The forms that a config value takes. */
#ifndef CONFIG_VALUE_H
#define CONFIG_VALUE_H

#include <stdint.h>

#include "core/billing/unit.h"

/* Each with the C type that it is stored in. */
enum value_type {
	VALUE_TEXT,       /* const char * */
	VALUE_WORD,       /* const char *, one of the choices */
	VALUE_CHOICE,     /* an enum: the index among the choices */
	VALUE_BOOLEAN,    /* bool */
	VALUE_VERSION,    /* int: 2205 */
	VALUE_POSITIVE,   /* int64_t */
	VALUE_LIMIT,      /* int64_t, or UNLIMITED */
	VALUE_SIZE,       /* int64_t MiB */
	VALUE_TIME,       /* int64_t minutes */
	VALUE_TIME_LIMIT, /* int64_t minutes, or UNLIMITED */
	VALUE_REAL,       /* double, 0 or more */
	VALUE_ABOVE_ZERO, /* double */
	VALUE_AMOUNT,     /* double billing × minutes, written with any unit */
	VALUE_SHARE,      /* double, as in a tariff's node_share */
	/* All from here on are lists. */
	VALUE_LIST,           /* struct strings */
	VALUE_RESOURCES,      /* struct strings, of what a tariff can weigh */
	VALUE_HOSTS,          /* struct strings */
	VALUE_GRES,           /* struct gres_list */
	VALUE_TRES,           /* struct tres */
	VALUE_LIMITS,         /* struct tres, of what a tariff can weigh */
	VALUE_WEIGHTS,        /* struct tres */
	VALUE_WEIGHT_CHANGES, /* struct tres: it keeps the weights that it does not name */
	VALUE_TIME_STEPS,     /* struct size_steps */
	VALUE_FACTOR_STEPS,   /* struct size_steps */
};

/* Stores the value at the target, or returns what is wrong with it. */
const char *value_parse(
    enum value_type, const char *choices, const char *text, const struct units *, void *target);
/* The text that would store the value, or NULL if there is none: the value is not set. */
const char *value_format(enum value_type, const char *choices, const void *source);
/* Whether it is a list, which may go on in KEY.2, KEY.3 and so on. */
bool value_is_list(enum value_type);

#endif
