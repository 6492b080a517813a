/*
 * Keeps slow answers for ten minutes in the user's cache directory. The key says what was asked;
 * the stamp is whatever else must be unchanged for the answer to hold. Any fault is a miss.
 */
#ifndef SLURM_CLIENT_CACHE_H
#define SLURM_CLIENT_CACHE_H

/* NULL on a miss. */
const char *cache_load(const char *key, const char *stamp);
void cache_store(const char *key, const char *stamp, const char *answer);

#endif
