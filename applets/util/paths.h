/* Where slurmbox's own files are. */
#ifndef UTIL_PATHS_H
#define UTIL_PATHS_H

/* The binary's real path, or NULL. */
const char *path_of_binary(void);
/* A path under the directory above the binary's, so that a tree works wherever it is put. */
const char *path_in_prefix(const char *relative);
/* A file in the user's XDG directories for slurmbox; NULL if they have no home. */
const char *path_in_user_config(const char *name);
const char *path_in_user_cache(const char *name);

#endif
