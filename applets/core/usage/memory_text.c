#include "core/usage/memory_text.h"
#include "util/number.h"

static inline void
add_scaled(struct strbuf *text, double mb, int decimals, const char *gap)
{
	const char *prefix = "KMGTPE";
	double size = mb * 1024;

	for (; size >= 1024 && prefix[1] != '\0'; prefix++)
		size /= 1024;
	strbuf_add_fixed(text, size, decimals);
	strbuf_add(text, gap);
	strbuf_add_char(text, *prefix);
}

const char *
show_memory(double mb)
{
	struct strbuf text = { 0 };

	add_scaled(&text, mb, 2, " ");
	strbuf_add_char(&text, 'B');
	return strbuf_finish(&text);
}

void
strbuf_add_short_memory(struct strbuf *text, double mb)
{
	add_scaled(text, mb, 1, "");
}

const char *
show_short_memory(double mb)
{
	return number_text(strbuf_add_short_memory, mb);
}
