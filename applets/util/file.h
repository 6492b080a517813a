/* Reads and writes files. The path "-" is stdin. An error text begins with the file's name. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

#include "util/lines.h"

/* The size of the largest job script: Slurm's own default for max_script_size. */
#define SCRIPT_LIMIT ((size_t)4 << 20)

struct contents {
	char *bytes; /* terminated, but may hold NULs too */
	size_t length;
};

/* A file whose mode, ACL and, where that is allowed, owner another is to have. */
struct file_model {
	const char *path;
	struct stat status;
	bool keeps_date;
};

/* What messages call the path. */
const char *file_display_name(const char *path);
const char *file_read(const char *path, size_t limit, struct contents *);
const char *file_read_lines(const char *path, line_handler *, void *context);
/*
 * Writes beside the path, syncs and renames, with signals held: the path has either its old
 * contents or the new, and no temporary file is left.
 */
const char *file_replace(const char *path, const char *bytes, size_t length, mode_t mode);
const char *file_replace_like(
    const char *path, const char *bytes, size_t length, const struct file_model *);
bool file_is_directory(const char *path);
/* Creates the directories that lead to a file. */
const char *file_make_parents(const char *path, mode_t mode);

#endif
