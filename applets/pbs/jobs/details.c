#include "pbs/jobs/details.h"
#include "pbs/jobs/lookup.h"
#include "slurm/client/record.h"
#include "slurm/sacct/sacct.h"

static void
take_step(const char *job_id, const struct step *step, void *run)
{
	(void)job_id;
	run_add_step(run, step);
}

void
pbs_record_read_usage(const struct slurm *slurm, struct pbs_record *record)
{
	struct run run = run_unknown();
	struct sacct_reader reader = { .on_lone_step = take_step, .context = &run };

	if (sstat_read(slurm, pbs_key_of(record->job->number), &reader) == NULL) {
		record->cpu_s = run.usage.cpu_s;
		record->mem_mb = run.usage.mem_mb;
	}
}

static void
take_mail(const struct record *shown, void *context)
{
	struct pbs_record *record = context;
	const char *types = record_text(shown, "MailType"), *user = record_text(shown, "MailUser");

	if (!record_is(shown, "JobId") || record->mail_types != NULL)
		return;
	record->mail_types = text_copy(types != NULL ? types : "NONE");
	record->mail_user = user != NULL ? text_copy(user) : NULL;
}

void
pbs_queued_read_mail(const struct slurm *slurm, const struct pbs_queued *queued)
{
	struct pbs_record *asked = queued->records.items[0];
	struct record_reader reader = { .handler = take_mail, .context = asked };

	if (asked->is_archived)
		return;
	struct process *call = slurm_call(
	    slurm, "scontrol", "-o", "show", "job", pbs_key_of(asked->job->number), NULL);

	call->on_line = record_reader_line;
	call->context = &reader;
	slurm_run(slurm, call);
	record_reader_finish(&reader);
	for (size_t i = 1; i < queued->records.count; i++) {
		queued->records.items[i]->mail_types = asked->mail_types;
		queued->records.items[i]->mail_user = asked->mail_user;
	}
}
