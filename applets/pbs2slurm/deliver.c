#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pbs/translate/translate.h"
#include "pbs2slurm/deliver.h"
#include "util/process.h"

#define BACKUP_SUFFIX ".bak"

static const char *
failure(const char *path)
{
	return text_format("%s: %s", path, strerror(errno));
}

static bool
are_same(const struct contents *one, const struct contents *other)
{
	return one->length == other->length && memcmp(one->bytes, other->bytes, one->length) == 0;
}

static char *
real_path(const char *path)
{
	char resolved[PATH_MAX];

	return realpath(path, resolved) != NULL ? text_copy(resolved) : NULL;
}

bool
is_backup_name(const char *path)
{
	const char *dot = strrchr(path, '.');

	if (dot != NULL && dot[1] != '\0' && dot[1 + strspn(dot + 1, "0123456789")] == '\0')
		path = text_copy_bytes(path, (size_t)(dot - path));
	return text_ends_with(path, BACKUP_SUFFIX);
}

/* The real path of an operand that is a folder, or of the folder that it is in, and a slash. */
static const char *
folder_of(const char *operand)
{
	const char *slash = strrchr(operand, '/');
	struct stat status;

	if (stat(operand, &status) != 0)
		return NULL;
	if (!S_ISDIR(status.st_mode))
		operand =
		    slash != NULL ? text_copy_bytes(operand, (size_t)(slash + 1 - operand)) : ".";
	const char *folder = real_path(operand);

	return folder == NULL || text_equal(folder, "/") ? folder : text_format("%s/", folder);
}

const char *
common_folder(const struct strings *operands)
{
	char *common = NULL;

	for (size_t i = 0; i < operands->count; i++) {
		const char *folder = folder_of(operands->items[i]);
		size_t shared = 0;

		if (folder == NULL)
			continue;
		if (common == NULL)
			common = text_copy(folder);
		while (common[shared] != '\0' && common[shared] == folder[shared])
			shared++;
		common[shared] = '\0';
		strrchr(common, '/')[1] = '\0';
	}
	return common != NULL ? text_copy_bytes(common, strlen(common) - 1) : "";
}

static const char *
write_like(const char *path, const struct contents *contents, const struct file_model *model)
{
	return file_replace_like(path, contents->bytes, contents->length, model);
}

/* The backup is the old file in all but its name. The new one takes after `model`. */
static const char *
replace_with_backup(const struct file_model *old_file, const struct contents *old,
    const struct contents *new, const struct file_model *model)
{
	const char *path = old_file->path, *backup = text_format("%s" BACKUP_SUFFIX, path), *error;
	struct stat status;

	if (are_same(old, new))
		return NULL;
	for (unsigned number = 1; lstat(backup, &status) == 0; number++)
		backup = text_format("%s" BACKUP_SUFFIX ".%u", path, number);
	if (errno != ENOENT)
		return failure(backup);
	if ((error = write_like(backup, old, old_file)) != NULL)
		return error;
	/* While the file is as it was, a backup would only fill the disk further. */
	if ((error = write_like(path, new, model)) != NULL)
		unlink(backup);
	return error;
}

const char *
deliver_in_place(const struct change *change)
{
	const struct found_file *file = change->file;
	const char *path = real_path(file->path);

	if (!S_ISREG(file->status.st_mode))
		return text_format("%s: it is not a regular file", file->path);
	if (path == NULL)
		return failure(file->path);
	return replace_with_backup(&(struct file_model){ path, file->status, true },
	    change->original, change->result, &(struct file_model){ path, file->status, false });
}

/* Only an earlier result may be replaced, and its owner may have worked on it since. */
static const char *
replace_result(const char *target, const struct change *change)
{
	const struct file_model source = { change->file->path, change->file->status, false };
	struct contents old;
	struct stat status;

	if (lstat(target, &status) != 0)
		return errno == ENOENT ? write_like(target, change->result, &source)
				       : failure(target);
	if (!S_ISREG(status.st_mode) || file_read(target, SCRIPT_LIMIT, &old) != NULL ||
	    pbs_script_kind(&old) != SCRIPT_SLURM)
		return text_format(
		    "%s: it exists and is no Slurm script, so it is left alone", target);
	return replace_with_backup(
	    &(struct file_model){ target, status, true }, &old, change->result, &source);
}

const char *
deliver_to_folder(const struct change *change, const char *root, const char *folder)
{
	const struct found_file *file = change->file;
	const char *source = folder_of(file->operand), *slash = strrchr(file->path, '/');
	const char *name = slash != NULL ? slash : file->path;
	const char *rest = file->is_named ? name : file->path + strlen(file->operand);

	if (!S_ISREG(file->status.st_mode) || source == NULL || text_after(source, root) == NULL)
		return text_format("%s: it is not a regular file", file->path);
	const char *target =
	    text_format("%s%s%s", folder, text_after(source, root), rest + strspn(rest, "/"));
	const char *error = file_make_parents(target, ACCESSPERMS);

	return error != NULL ? error : replace_result(target, change);
}

static const char *
run_diff(const struct change *change, const char *original)
{
	const char *name = file_display_name(change->file->path);
	const char *words[] = { "diff", "-u", "--label", name, "--label", name, original, "-" };
	struct process diff = { .argv = { .items = words, .count = COUNT_OF(words) },
		.input = change->result->bytes,
		.input_length = change->result->length };

	processes_run(&(struct process *){ &diff }, 1, 0);
	if (diff.status != 0 && diff.status != 1)
		return text_format(
		    "diff: %s", diff.failure != NULL ? diff.failure : text_trim(diff.errors));
	fwrite(diff.output, 1, diff.output_length, stdout);
	return NULL;
}

/* The original may have come from a pipe, so diff reads it from memory. */
const char *
deliver_diff(const struct change *change)
{
	const int copy = memfd_create("original", 0);
	const char *error = copy < 0 || dprintf(copy, "%s", change->original->bytes) < 0
	    ? failure("diff")
	    : run_diff(change, text_format("/proc/self/fd/%d", copy));

	if (copy >= 0)
		close(copy);
	return error;
}
