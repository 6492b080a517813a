/* The parts of the config module that its own files share. */
#ifndef CONFIG_CHECK_H
#define CONFIG_CHECK_H

#include "config/config.h"

/* Reads the units and settings, and tries every other value and every name that one refers to. */
const char *config_check(struct config *);
/* "FILE: [section] key: problem". The entry may be NULL. */
const char *config_fault(
    const struct config_section *, const struct config_entry *, const char *problem);
const struct config_entry *config_find_entry(const struct config_section *, const char *key);
/* Stores the section's values in those of its targets that are given. */
const char *config_store(const struct config *, const struct config_section *, struct key_targets);

#endif
