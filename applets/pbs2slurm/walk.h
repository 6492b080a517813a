/* Finds the files that pbs2slurm is given, or that lie in the folders that it is given. */
#ifndef PBS2SLURM_WALK_H
#define PBS2SLURM_WALK_H

#include <sys/stat.h>

#include "util/text.h"

struct found_file {
	const char *path;
	const char *operand; /* that it is, or lies in; a prefix of the path */
	bool is_named;       /* it is the operand */
	bool is_link;        /* a symbolic link in a folder */
	struct stat status;  /* of what a link leads to; zeroed for stdin */
	const char *error;   /* why it could not be looked at, or NULL */
};

typedef void file_visitor(const struct found_file *, void *context);

/*
 * Visits a file, or all files under a folder in the order of their names. It enters no link, no
 * version control folder and not `avoided`, which may be NULL.
 */
void walk(const char *operand, const char *avoided, file_visitor *, void *context);

#endif
