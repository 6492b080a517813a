#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "slurm/client/client.h"

#define ID_PATIENCE 20
#define MOST_MESSAGE_LINES 4

static const char *const restyling_variables[] = { "SLURM_TIME_FORMAT", "SLURM_BITSTR_LEN",
	"SLURM_JSON", "SLURM_YAML", "SLURM_DEBUG_FLAGS", "SACCT_*", "SACCTMGR_*", "SCANCEL_*",
	"SCONTROL_*", "SINFO_*", "SQUEUE_*", "SSTAT_*" };

struct process *
slurm_call(const struct slurm *slurm, const char *program, ...)
{
	struct process *call = allocate(1, sizeof(*call));
	va_list arguments;

	strings_add(&call->argv, program);
	if (slurm->cluster != NULL && !text_list_has("sacctmgr,sstat", program))
		strings_add(&call->argv, text_format("--clusters=%s", slurm->cluster));
	va_start(arguments, program);
	for (const char *word; (word = va_arg(arguments, const char *)) != NULL;)
		strings_add(&call->argv, word);
	va_end(arguments);
	/* The clients that submit hand their environment on to the job. */
	for (size_t i = 0;
	     !text_list_has("sbatch,salloc,srun", program) && i < COUNT_OF(restyling_variables);
	     i++)
		strings_add(&call->environment, restyling_variables[i]);
	return call;
}

const char *
slurm_run(const struct slurm *slurm, struct process *call)
{
	slurm_run_all(slurm, &call, 1);
	return slurm_error(call);
}

const char *
slurm_error(const struct process *call)
{
	const char *program = call->argv.items[0];
	struct strings said = { 0 };

	if (call->status == 0)
		return NULL;
	if (call->failure != NULL)
		return text_format("%s: %s%s", program, call->failure,
		    call->timed_out ? " (--timeout, or timeout in the config, allows more)" : "");
	const struct strings lines =
	    text_split(call->errors[0] != '\0' ? call->errors : call->output, "\n");

	for (size_t i = 0; i < lines.count && said.count < MOST_MESSAGE_LINES; i++) {
		const char *line = lines.items[i], *rest;

		if ((rest = text_after(line, text_format("%s: ", program))) != NULL)
			line = rest;
		strings_add_unique(
		    &said, (rest = text_after(line, "error: ")) != NULL ? rest : line);
	}
	if (said.count == 0)
		return text_format("%s: it exited with status %d", program, call->status);
	return text_format("%s: %s", program, strings_join(&said, "; "));
}

/* Look-ups in libc crash a static binary on an LDAP site, so id(1) makes them. */
static struct strings
ask_id(const char *option, const char *user)
{
	struct process id = { 0 }, *call = &id;

	strings_add(&id.argv, "id");
	strings_add(&id.argv, option);
	if (user != NULL) {
		strings_add(&id.argv, "--");
		strings_add(&id.argv, user);
	}
	processes_run(&call, 1, ID_PATIENCE);
	return text_split(id.status == 0 ? id.output : NULL, " \n");
}

static const char *
find_user(void)
{
	const char *user = getenv("USER"), *home = getenv("HOME");
	struct stat status;

	/* $USER outlives an su, so it saves the call only when it names a home that is ours. */
	if (user != NULL && home != NULL && text_ends_with(home, text_format("/%s", user)) &&
	    stat(home, &status) == 0 && status.st_uid == getuid())
		return user;
	const struct strings names = ask_id("-un", NULL);

	return names.count > 0 ? names.items[0] : user;
}

const char *
slurm_user(void)
{
	static struct arena lasting;
	static const char *user;

	if (user == NULL) {
		struct arena *outer = arena_enter(&lasting);

		user = find_user();
		arena_enter(outer);
	}
	return user;
}

const char *
slurm_user_name(const char *uid)
{
	const struct strings names = ask_id("-un", uid);

	return names.count > 0 ? names.items[0] : NULL;
}

struct strings
slurm_groups(const char *user)
{
	return ask_id("-Gn", user);
}
