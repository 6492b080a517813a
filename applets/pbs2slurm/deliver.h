/* The places that a translation can go to. Each function returns an error text, or NULL. */
#ifndef PBS2SLURM_DELIVER_H
#define PBS2SLURM_DELIVER_H

#include "pbs2slurm/walk.h"
#include "util/file.h"

struct change {
	const struct found_file *file;
	const struct contents *original, *result;
};

/* Whether the name is one that a backup gets: FILE.bak, FILE.bak.1 and so on. */
bool is_backup_name(const char *path);
/* The real path of the deepest folder that holds all the operands, without a closing slash. */
const char *common_folder(const struct strings *operands);

/* Replaces the file, or what it links to, once its backup is on disk. */
const char *deliver_in_place(const struct change *);
/* Writes under `folder` at the path that the file has under `root`. */
const char *deliver_to_folder(const struct change *, const char *root, const char *folder);
const char *deliver_diff(const struct change *);

#endif
