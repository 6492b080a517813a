#include <inttypes.h>
#include <string.h>

#include "pbs/syntax/job_id.h"
#include "util/number.h"
#include "util/text.h"

#define SERVER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.@:"

bool
pbs_job_id_parse(const char *text, struct pbs_job_id *id)
{
	*id = (struct pbs_job_id){ .index = UNSET };
	if (!number_scan(&text, UINT32_MAX, &id->number))
		return false;
	id->is_array = *text == '[' || *text == '_';
	if (*text == '[') {
		text++;
		if (*text != ']' && !number_scan(&text, UINT32_MAX, &id->index))
			return false;
		if (*text++ != ']')
			return false;
	} else if (*text == '_') {
		text++;
		if (!number_scan(&text, UINT32_MAX, &id->index))
			return false;
	}
	return *text == '\0' ||
	    ((*text == '.' || *text == '@') && text[strspn(text, SERVER_CHARACTERS)] == '\0');
}

const char *
pbs_job_id_for_slurm(const struct pbs_job_id *id)
{
	if (id->index == UNSET)
		return text_format("%" PRId64, id->number);
	return text_format("%" PRId64 "_%" PRId64, id->number, id->index);
}

const char *
pbs_job_id_format(const struct pbs_job_id *id, const char *server)
{
	struct strbuf text = { 0 };

	strbuf_format(&text, "%" PRId64, id->number);
	if (id->index != UNSET)
		strbuf_format(&text, "[%" PRId64 "]", id->index);
	else if (id->is_array)
		strbuf_add(&text, "[]");
	if (server != NULL)
		strbuf_format(&text, ".%s", server);
	return strbuf_finish(&text);
}
