#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "util/file.h"
#include "util/text.h"

/* Takes a piece of a file; an error text stops the reading. */
typedef const char *chunk_handler(char *bytes, size_t length, void *context);

struct bounded_buffer {
	struct strbuf buffer;
	size_t limit;
};

const char *
file_display_name(const char *path)
{
	return text_equal(path, "-") ? "(stdin)" : path;
}

static const char *
about(const char *path, const char *error)
{
	return error == NULL ? NULL : text_format("%s: %s", file_display_name(path), error);
}

static const char *
read_chunks(const char *path, chunk_handler *handler, void *context)
{
	const bool is_stdin = text_equal(path, "-");
	const int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	const char *error = descriptor < 0 ? strerror(errno) : NULL;
	char chunk[64 * 1024];

	for (ssize_t length;
	     error == NULL && (length = read(descriptor, chunk, sizeof(chunk))) != 0;)
		error = length < 0 ? strerror(errno) : handler(chunk, (size_t)length, context);
	if (descriptor >= 0 && !is_stdin)
		close(descriptor);
	return about(path, error);
}

static const char *
collect(char *bytes, size_t length, void *context)
{
	struct bounded_buffer *bounded = context;

	if (bounded->buffer.length + length > bounded->limit)
		return text_format("it is larger than the limit of %zu MiB", bounded->limit >> 20);
	strbuf_add_bytes(&bounded->buffer, bytes, length);
	return NULL;
}

const char *
file_read(const char *path, size_t limit, struct contents *contents)
{
	struct bounded_buffer bounded = { .limit = limit };
	const char *error = read_chunks(path, collect, &bounded);

	contents->length = bounded.buffer.length;
	contents->bytes = strbuf_finish(&bounded.buffer);
	return error;
}

static const char *
split(char *bytes, size_t length, void *splitter)
{
	return lines_feed(splitter, bytes, length);
}

const char *
file_read_lines(const char *path, line_handler *handler, void *context)
{
	struct line_splitter splitter = { .handler = handler, .context = context };
	const char *error = read_chunks(path, split, &splitter);

	if (error == NULL)
		lines_finish(&splitter);
	strbuf_release(&splitter.partial);
	return error;
}

/* Linux keeps an ACL as an extended attribute. Returns 0, or an errno. */
static int
copy_acl(int descriptor, const char *model, const char *name)
{
	char *value = allocate(XATTR_SIZE_MAX, 1);
	const ssize_t length = getxattr(model, name, value, XATTR_SIZE_MAX);

	if (length >= 0)
		return fsetxattr(descriptor, name, value, (size_t)length, 0) == 0 ? 0 : errno;
	if (errno != ENODATA && errno != ENOTSUP)
		return errno;
	/* The folder may have handed one down. */
	fremovexattr(descriptor, name);
	return 0;
}

/* An administrator's rewrite leaves a file its owner's. Others can give it only its group. */
static int
take_after(int descriptor, const struct file_model *model)
{
	const struct stat *status = &model->status;

	if (model->path == NULL)
		return fchmod(descriptor, status->st_mode) == 0 ? 0 : errno;
	if (fchown(descriptor, status->st_uid, status->st_gid) != 0 &&
	    fchown(descriptor, (uid_t)-1, status->st_gid) != 0 && errno != EPERM && errno != EINVAL)
		return errno;
	mode_t mode = status->st_mode & ACCESSPERMS;
	const int failure = copy_acl(descriptor, model->path, "system.posix_acl_access");

	if (failure != 0 && failure != ENOTSUP)
		return failure;
	/* With an ACL, the mode's group bits are its mask, and may be more than the group had. */
	if (failure == ENOTSUP)
		mode &= (mode_t)~S_IRWXG;
	if (fchmod(descriptor, mode) != 0 ||
	    (model->keeps_date &&
		futimens(descriptor, (struct timespec[]){ status->st_atim, status->st_mtim }) != 0))
		return errno;
	const int nfs_failure = copy_acl(descriptor, model->path, "system.nfs4_acl");

	return nfs_failure == ENOTSUP ? 0 : nfs_failure;
}

/* Closes the descriptor. Returns 0, or an errno. */
static int
write_and_close(int descriptor, const char *bytes, size_t length, const struct file_model *model)
{
	int failure = 0;

	while (length > 0 && failure == 0) {
		const ssize_t written = write(descriptor, bytes, length);

		if (written < 0) {
			failure = errno;
		} else {
			bytes += written;
			length -= (size_t)written;
		}
	}
	if (failure == 0)
		failure = take_after(descriptor, model);
	if (failure == 0 && fsync(descriptor) != 0)
		failure = errno;
	return close(descriptor) != 0 && failure == 0 ? errno : failure;
}

const char *
file_replace(const char *path, const char *bytes, size_t length, mode_t mode)
{
	return file_replace_like(
	    path, bytes, length, &(struct file_model){ .status.st_mode = mode });
}

const char *
file_replace_like(
    const char *path, const char *bytes, size_t length, const struct file_model *model)
{
	const char *slash = strrchr(path, '/');
	char *temporary =
	    text_format("%.*s.slurmbox-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
	sigset_t all, previous;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &previous);
	const int descriptor = mkstemp(temporary);
	int failure = descriptor < 0 ? errno : write_and_close(descriptor, bytes, length, model);

	if (failure == 0 && rename(temporary, path) != 0)
		failure = errno;
	if (failure != 0 && descriptor >= 0)
		unlink(temporary);
	sigprocmask(SIG_SETMASK, &previous, NULL);
	return about(path, failure != 0 ? strerror(failure) : NULL);
}

bool
file_is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *
file_make_parents(const char *path, mode_t mode)
{
	char *parent = text_copy(path);

	for (char *slash = parent + strspn(parent, "/"); (slash = strchr(slash, '/')) != NULL;
	     *slash++ = '/') {
		*slash = '\0';
		if (mkdir(parent, mode) != 0 && errno != EEXIST)
			return about(parent, strerror(errno));
	}
	return NULL;
}
