/* The names that a site made up for PBS, and what the config says they are in Slurm. */
#ifndef PBS_TRANSLATE_SITE_H
#define PBS_TRANSLATE_SITE_H

#include "pbs/translate/job.h"

/* False if [pbs resources] does not have the resource. */
bool site_map_resource(struct job *, const struct item *, struct needs *);
/* False if [pbs properties] does not have the property. */
bool site_map_property(struct job *, const char *property, int line, struct needs *);
/* Maps a node property, or takes it for the Slurm feature of that name. */
void site_add_property(struct job *, const char *property, int line, struct needs *);
void site_add_host(struct job *, const char *host, int line, struct needs *);
/* For a resource that is neither PBS's own nor mapped: a kind that many sites have, or unknown. */
void site_translate_resource(struct job *, const struct item *, struct needs *);
bool site_is_scratch(const char *resource);

#endif
