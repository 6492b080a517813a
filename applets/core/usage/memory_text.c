#include "core/usage/memory_text.h"
#include "util/number.h"

static const char *
scaled_size(double mb, int decimals, const char *gap, const char *ending)
{
	const char *prefix = "KMGTPE";
	struct strbuf text = { 0 };
	double size = mb * 1024;

	for (; size >= 1024 && prefix[1] != '\0'; prefix++)
		size /= 1024;
	strbuf_add_fixed(&text, size, decimals);
	strbuf_add(&text, gap);
	strbuf_add_char(&text, *prefix);
	strbuf_add(&text, ending);
	return strbuf_finish(&text);
}

const char *
show_memory(double mb)
{
	return scaled_size(mb, 2, " ", "B");
}

const char *
show_short_memory(double mb)
{
	return scaled_size(mb, 1, "", "");
}
