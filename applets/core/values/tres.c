#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/values/size.h"
#include "core/values/tres.h"
#include "util/number.h"
#include "util/text.h"

static struct tres_item *
find(const struct tres *tres, const char *name)
{
	FOR_EACH (struct tres_item, item, tres)
		if (text_equal_nocase(item->name, name))
			return item;
	return NULL;
}

const struct tres_item *
tres_find(const struct tres *tres, const char *name)
{
	return find(tres, name);
}

double
tres_count(const struct tres *tres, const char *name)
{
	const struct tres_item *item = find(tres, name);

	return item != NULL ? item->count : 0;
}

void
tres_set(struct tres *tres, const char *name, double count)
{
	struct tres_item *item = find(tres, name);

	*(item != NULL ? item : PUSH(tres)) = (struct tres_item){ name, count };
}

void
tres_add(struct tres *tres, const char *name, double count)
{
	tres_set(tres, name, tres_count(tres, name) + count);
}

void
tres_add_all(struct tres *tres, const struct tres *more, double times)
{
	FOR_EACH (const struct tres_item, item, more)
		tres_add(tres, item->name, item->count * times);
}

bool
tres_is_size(const char *name)
{
	return text_equal_nocase(name, "mem") || text_equal_nocase(name, "tmp") ||
	    ((*name | 0x20) == 'b' && strncasecmp(name, "bb/", 3) == 0);
}

bool
tres_is_gres(const char *name)
{
	return strncasecmp(name, "gres/", 5) == 0;
}

static const char *
skip_blanks(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* Moves the cursor to the end of the item. */
static bool
scan_item(const char **cursor, struct tres *tres)
{
	const char *start = *cursor, *end = start;

	while (*end != '\0' && *end != '=' && *end != ',')
		end++;
	if (*end != '=' || end == start)
		return false;
	const char *value = skip_blanks(end + 1);

	while (isspace((unsigned char)end[-1]))
		end--;
	const char *name = text_copy_bytes(start, (size_t)(end - start));
	const double unit = tres_is_size(name) ? MIB : 1;
	double count;

	if (!size_scan(&value, unit, &count) ||
	    (*(value = skip_blanks(value)) != ',' && *value != '\0'))
		return false;
	tres_set(tres, name, count / unit);
	*cursor = value;
	return true;
}

const char *
tres_parse(const char *text, struct tres *tres)
{
	while (text != NULL && *(text = skip_blanks(text)) != '\0') {
		if (*text == ',')
			text++;
		else if (!scan_item(&text, tres))
			return text_format("'%s' is not NAME=COUNT",
			    text_trim(text_copy_bytes(text, strcspn(text, ","))));
	}
	return NULL;
}

const char *
tres_format_count(const char *name, double count)
{
	if (tres_is_size(name) && count < 1e18)
		return size_format_mb(llround(count));
	return real_format(count);
}

const char *
tres_format(const struct tres *tres)
{
	struct strbuf text = { 0 };

	FOR_EACH (const struct tres_item, item, tres) {
		strbuf_separate(&text, ",");
		strbuf_format(
		    &text, "%s=%s", item->name, tres_format_count(item->name, item->count));
	}
	return strbuf_finish(&text);
}
