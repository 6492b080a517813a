#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/paths.h"
#include "util/text.h"

const char *
path_of_binary(void)
{
	char path[PATH_MAX];
	const ssize_t length = readlink("/proc/self/exe", path, sizeof(path));

	return length < 0 ? NULL : text_copy_bytes(path, (size_t)length);
}

const char *
path_in_prefix(const char *relative)
{
	const char *binary = path_of_binary();

	return text_format(
	    "%s/%s", binary ? dirname(dirname(text_copy(binary))) : "/usr", relative);
}

static const char *
path_in_xdg(const char *variable, const char *under_home, const char *name)
{
	const char *base = getenv(variable), *home = getenv("HOME");

	if (base != NULL && base[0] == '/')
		return text_format("%s/slurmbox/%s", base, name);
	if (home != NULL && home[0] == '/')
		return text_format("%s/%s/slurmbox/%s", home, under_home, name);
	return NULL;
}

const char *
path_in_user_config(const char *name)
{
	return path_in_xdg("XDG_CONFIG_HOME", ".config", name);
}

const char *
path_in_user_cache(const char *name)
{
	return path_in_xdg("XDG_CACHE_HOME", ".cache", name);
}
