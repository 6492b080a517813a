#include <errno.h>
#include <fts.h>
#include <string.h>

#include "pbs2slurm/walk.h"

static int
compare_names(const FTSENT **one, const FTSENT **other)
{
	return strcmp((*one)->fts_name, (*other)->fts_name);
}

static bool
is_avoided(const FTSENT *folder, const char *avoided)
{
	struct stat status;

	if (folder->fts_level == FTS_ROOTLEVEL)
		return false;
	return text_list_has(".git,.hg,.svn", folder->fts_name) ||
	    (avoided != NULL && stat(avoided, &status) == 0 &&
		status.st_dev == folder->fts_statp->st_dev &&
		status.st_ino == folder->fts_statp->st_ino);
}

static void
visit_entry(const FTSENT *entry, const char *operand, file_visitor *visit, void *context)
{
	struct found_file file = { .path = entry->fts_path,
		.operand = operand,
		.is_named = entry->fts_level == FTS_ROOTLEVEL,
		.is_link = entry->fts_info == FTS_SL };

	if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
		file.error = strerror(entry->fts_errno);
	else if (!file.is_link || stat(file.path, &file.status) != 0)
		file.status = *entry->fts_statp;
	visit(&file, context);
}

void
walk(const char *operand, const char *avoided, file_visitor *visit, void *context)
{
	char *const roots[] = { text_copy(operand), NULL };
	struct found_file file = { .path = operand, .operand = operand, .is_named = true };
	FTS *tree = NULL;

	if (!text_equal(operand, "-") &&
	    (stat(operand, &file.status) != 0 ||
		(S_ISDIR(file.status.st_mode) &&
		    (tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			 compare_names)) == NULL)))
		file.error = strerror(errno);
	if (tree == NULL) {
		visit(&file, context);
		return;
	}
	for (FTSENT *entry; (entry = fts_read(tree)) != NULL;) {
		if (entry->fts_info == FTS_D && is_avoided(entry, avoided))
			fts_set(tree, entry, FTS_SKIP);
		else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
			visit_entry(entry, operand, visit, context);
	}
	fts_close(tree);
}
