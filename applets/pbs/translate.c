#include "pbs/translate.h"

enum script_kind
pbs_script_kind(const struct contents *script)
{
	(void)script;
	return SCRIPT_OTHER;
}

const char *
pbs_translate(const struct pbs_source *source, struct pbs_translation *translation)
{
	(void)source;
	*translation = (struct pbs_translation){ 0 };
	return "the translation is not written yet";
}

int
pbs_source_line(const struct pbs_translation *translation, int line)
{
	(void)translation;
	return line;
}
