#include <limits.h>

#include "core/cluster/quirks.h"

#define OLDEST 0
#define NO_END INT_MAX

bool
has_quirk(int version, enum quirk quirk)
{
	static const struct {
		int from, before;
	} spans[] = {
#define QUIRK(name, from, before) { from, before },
#include "core/cluster/quirks.def"
#undef QUIRK
	};

	if (version == 0)
		return spans[quirk].before == NO_END;
	return version >= spans[quirk].from && version < spans[quirk].before;
}
