#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "slurm/client/cache.h"
#include "util/file.h"
#include "util/map.h"
#include "util/paths.h"
#include "util/text.h"

#define LIFETIME_SECONDS 600
#define CLOCK_SKEW_SECONDS 60 /* between this host and a file server */
#define SIZE_LIMIT ((size_t)64 << 20)

static const char *
path_for(const char *key)
{
	return path_in_user_cache(text_format("answer-%016zx", map_hash(key)));
}

/* The file's first line, which tells of a changed stamp and of damage alike. */
static const char *
seal(const char *stamp, const char *answer)
{
	return text_format("%016zx %016zx\n", map_hash(stamp), map_hash(answer));
}

static bool
is_fresh(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	const double age = difftime(time(NULL), status.st_mtime);

	return age > -CLOCK_SKEW_SECONDS && age < LIFETIME_SECONDS;
}

const char *
cache_load(const char *key, const char *stamp)
{
	const char *path = path_for(key);
	struct contents file;

	if (path == NULL || !is_fresh(path) || file_read(path, SIZE_LIMIT, &file) != NULL)
		return NULL;
	const char *newline = strchr(file.bytes, '\n');

	return newline == NULL ? NULL : text_after(file.bytes, seal(stamp, newline + 1));
}

void
cache_store(const char *key, const char *stamp, const char *answer)
{
	const char *path = path_for(key);
	const char *text = text_format("%s%s", seal(stamp, answer), answer);

	if (path != NULL && file_make_parents(path, S_IRWXU) == NULL)
		file_replace(path, text, strlen(text), S_IRUSR | S_IWUSR);
}
