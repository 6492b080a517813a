#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "pbs/syntax/body.h"
#include "pbs/syntax/job_id.h"
#include "pbs/syntax/script.h"
#include "pbs/syntax/values.h"
#include "pbs/translate/translate.h"
#include "util/number.h"

#define CHRISTMAS_NOON 1798200000 /* 2026-12-25T12:00:00Z */

static const struct config no_config;

static struct contents *
contents_of(const char *text)
{
	struct contents *contents = allocate(1, sizeof(*contents));

	*contents = (struct contents){ text_copy(text), strlen(text) };
	return contents;
}

/* Translates as qsub does if there is a command line, else as pbs2slurm does. */
static struct pbs_translation
translate(const char *script, const char *command_line)
{
	char *const environment[] = { text_copy("PATH=/my bin"), NULL };
	struct pbs_submission submission = { .now = CHRISTMAS_NOON, .environment = environment };
	const struct pbs_source source = { .path = script != NULL ? "job.pbs" : NULL,
		.script = script != NULL ? contents_of(script) : NULL,
		.config = &no_config,
		.submission = command_line != NULL ? &submission : NULL };
	struct pbs_translation translation;
	struct strings words = { 0 };

	CHECK(command_line == NULL || pbs_words_split(command_line, &words, NULL));
	CHECK_TEXT(pbs_arguments_read(&words, 0, &submission.arguments), NULL);
	CHECK_TEXT(pbs_translate(&source, &translation), NULL);
	return translation;
}

static bool
has(struct pbs_translation translation, const char *text)
{
	return strstr(translation.script.bytes, text) != NULL;
}

/* The options that the first line of a script becomes. */
static const char *
options_for(const char *directive)
{
	const struct pbs_translation translation =
	    translate(text_format("#PBS %s\n", directive), NULL);
	struct strings options = { 0 };
	char *rest = translation.script.bytes;

	for (int number = 1; rest != NULL; number++) {
		const char *option = text_after(strsep(&rest, "\n"), "#SBATCH --");

		if (option != NULL && pbs_source_line(&translation, number) == 1)
			strings_add(&options, option);
	}
	return strings_join(&options, " ");
}

static int64_t
seconds(const char *text)
{
	int64_t result;

	return pbs_time_parse(text, &result) ? result : UNSET;
}

static int64_t
bytes(const char *text, bool octal)
{
	int64_t result;

	return pbs_size_parse(text, octal, &result) ? result : UNSET;
}

static const char *
date(const char *text)
{
	const time_t now = CHRISTMAS_NOON;
	const char *begin = NULL;

	setenv("TZ", "UTC", 1);
	tzset();
	pbs_date_parse(text, &now, &begin);
	return begin;
}

static const char *
slurm_id(const char *text)
{
	struct pbs_job_id id;

	return pbs_job_id_parse(text, &id) ? pbs_job_id_for_slurm(&id) : NULL;
}

static struct pbs_body
body_of(const char *text)
{
	struct pbs_body body;

	pbs_body_scan(text, 1, &body);
	return body;
}

TEST(a_time_of_one_field_is_seconds)
{
	CHECK_NUMBER(seconds("3600"), 3600);
	CHECK_NUMBER(seconds("90:00"), 5400);
	CHECK_NUMBER(seconds("1::1"), 3601);
	CHECK_NUMBER(seconds("1:00:00:00.5"), 86401);
	CHECK_NUMBER(seconds("1:0:0:0:0"), UNSET);
	CHECK_NUMBER(seconds("1-00:00"), UNSET);
	CHECK_NUMBER(seconds("2147483647:0:0"), UNSET);
	CHECK_NUMBER(seconds(":"), UNSET);
}

TEST(a_size_without_a_unit_is_bytes)
{
	CHECK_NUMBER(bytes("512", false), 512);
	CHECK_NUMBER(bytes("4G", false), 4.0 * 1024 * 1024 * 1024);
	CHECK_NUMBER(bytes("2kw", false), 16384);
	CHECK_NUMBER(bytes("1.5KB", false), 1536);
	CHECK_NUMBER(bytes("010kb", false), 10240);
	CHECK_NUMBER(bytes("010kb", true), 8192);
	CHECK_NUMBER(bytes("4gbx", false), UNSET);
	CHECK_NUMBER(bytes("99999999999pb", false), UNSET);
}

TEST(a_date_with_parts_missing_is_the_next_such_moment)
{
	CHECK_TEXT(date("0930"), "09:30:00");
	CHECK_TEXT(date("251300"), "2026-12-25T13:00:00");
	CHECK_TEXT(date("251100.30"), "2027-01-25T11:00:30");
	CHECK_TEXT(date("02291200"), "2028-02-29T12:00:00");
	CHECK_TEXT(date("2701020304"), "2027-01-02T03:04:00");
	CHECK_TEXT(date("02301200"), NULL);
	CHECK_TEXT(date("2460"), NULL);
}

TEST(job_ids_lose_their_server)
{
	CHECK_TEXT(slurm_id("123.head.example.org@head"), "123");
	CHECK_TEXT(slurm_id("123[].head"), "123");
	CHECK_TEXT(slurm_id("123[4]"), "123_4");
	CHECK_TEXT(slurm_id("123[4"), NULL);
	CHECK_TEXT(slurm_id("-123"), NULL);
	CHECK_TEXT(slurm_id("123.a;b"), NULL);
}

TEST(inner_quotes_protect_commas)
{
	const struct strings parts = pbs_list_split("A='1,2',B=it's, C,D=\"\"");

	CHECK_TEXT(strings_join(&parts, "|"), "A=1,2|B=it's|C|D=");
}

TEST(chunks_are_not_nodes)
{
	CHECK_TEXT(options_for("-l select=128:ncpus=1"), "ntasks=128 cpus-per-task=1");
	CHECK_TEXT(options_for("-l select=2:ncpus=4:mem=1gb:ngpus=1"),
	    "ntasks=2 cpus-per-task=4 mem-per-cpu=256M gpus-per-task=1");
	CHECK_TEXT(options_for("-l select=ncpus=4"), "nodes=1 ntasks-per-node=1 cpus-per-task=4");
	CHECK_TEXT(options_for("-l select=2:ncpus=4,place=scatter"),
	    "nodes=2 ntasks-per-node=1 cpus-per-task=4");
	CHECK_TEXT(options_for("-l nodes=2:ncpus=8"), "nodes=2 ntasks-per-node=1 cpus-per-task=8");
	CHECK_TEXT(options_for("-l nodes=1,ppn=8"), "nodes=1 ntasks-per-node=8 cpus-per-task=1");
}

TEST(only_names_go_into_the_node_list)
{
	CHECK_TEXT(options_for("-l hostlist=n[1-2]+[196-283]^+77"), "nodelist=n[1-2]");
}

TEST(any_kind_of_line_end_gives_the_same_script)
{
	const char *wanted = translate("#PBS -N a\none\ntwo\n", NULL).script.bytes;

	CHECK_TEXT(translate("#PBS -N a\rone\rtwo\r", NULL).script.bytes, wanted);
	CHECK_TEXT(translate("#PBS -N a\none\r\ntwo\r\r\n", NULL).script.bytes, wanted);
}

TEST(memory_rounds_up_and_only_the_largest_request_stays)
{
	CHECK_TEXT(options_for("-l mem=1kb"), "mem=1M");
	CHECK_TEXT(options_for("-l mem=0"), "");
	CHECK_TEXT(options_for("-l procs=3,mem=1gb"), "ntasks=3 cpus-per-task=1 mem-per-cpu=342M");
	CHECK_TEXT(
	    options_for("-l procs=4,mem=2gb,pmem=1gb"), "ntasks=4 cpus-per-task=1 mem-per-cpu=1G");
	CHECK_TEXT(options_for("-l mem=2gb,pmem=1gb,vmem=9gb"), "mem=2G");
}

TEST(the_command_line_beats_directives_resource_by_resource)
{
	const char *script = "#PBS -N old -l select=2:ncpus=2,walltime=60\n#PBS -l mem=1gb\n";
	const struct pbs_translation result = translate(script, "-N new -l walltime=120 -lnodes=3");

	CHECK(has(result, "--job-name=new\n") && !has(result, "=old"));
	CHECK(has(result, "--time=00:02:00\n") && has(result, "--nodes=3\n") &&
	    has(result, "--mem=342M\n"));
	CHECK_NUMBER(findings_count(&result.findings, LEVEL_WARNING), 0);
}

TEST(a_submission_has_the_usual_variables_and_those_of_the_moment)
{
	const struct pbs_translation result = translate("date\n", "-z -t 1-2 -W block=true");

	CHECK(result.is_array && result.is_quiet && result.blocks);
	CHECK(has(result, "export PBS_O_PATH='/my bin'\n") && has(result, "export PBS_NODEFILE="));
	CHECK(has(result, "unset PBS_ENVIRONMENT") && !has(result, "--wait"));
}

TEST(the_prefix_can_be_changed_or_turned_off)
{
	CHECK(has(translate("#X -N a\n#PBS -N b\n", "-C #X"), "--job-name=a\n"));
	CHECK(has(translate("#PBS -N b\n", "-C ''"), "--job-name=job.pbs\n"));
}

TEST(a_command_stays_words)
{
	CHECK(has(translate(NULL, "-- A=b '$(id)' -l"), "\n'A=b' '$(id)' -l\n"));
}

TEST(an_interactive_job_has_only_options_for_an_allocation)
{
	const struct pbs_translation result = translate(NULL, "-I -X -r n -l ncpus=2");

	CHECK_TEXT(strings_join(&result.allocation, " "),
	    "--job-name=STDIN --x11 --nodes=1 --ntasks-per-node=1 --cpus-per-task=2");
}

TEST(a_slurm_script_that_is_submitted_keeps_its_own_options)
{
	const struct pbs_translation result = translate("#!/bin/sh\n#SBATCH -N 2\ndate\n", "-N a");

	CHECK(has(result, "#!/bin/sh\n#SBATCH -N 2\n#SBATCH --job-name=a\n\n"));
}

TEST(lines_of_the_result_lead_back_to_the_source)
{
	const struct pbs_translation result =
	    translate("#!/bin/sh\n\n#PBS -N a \\\n -h\nfirst\nlast\n", NULL);
	int count = 0;

	for (const char *at = result.script.bytes; (at = strchr(at, '\n')) != NULL; at++)
		count++;
	CHECK_NUMBER(pbs_source_line(&result, 4), 3);
	CHECK_NUMBER(pbs_source_line(&result, 5), 0);
	CHECK_NUMBER(pbs_source_line(&result, count), 6);
}

TEST(scripts_are_told_apart)
{
	CHECK(pbs_script_kind(contents_of(":\n #PBS-N a\n")) == SCRIPT_PBS);
	CHECK(pbs_script_kind(contents_of("#PBS -N a\n#SBATCH -J a\n")) == SCRIPT_SLURM);
	CHECK(pbs_script_kind(contents_of("cd $PBS_O_WORKDIR\n")) == SCRIPT_PBS_VARIABLES);
	CHECK(pbs_script_kind(contents_of("##PBS -N a\n# PBS -N b\n")) == SCRIPT_OTHER);
	CHECK(
	    pbs_script_kind(contents_of("#!/bin/sh\ncat <<END\n#PBS -N a\nEND\n")) == SCRIPT_OTHER);
}

TEST(only_commands_that_run_count)
{
	CHECK_NUMBER(body_of("echo qsub is on\n./a job.qsub # qstat\n").pbs_commands.count, 0);
	CHECK_NUMBER(
	    body_of("echo date | qsub\nssh a '/opt/qdel 1'\nqsub b\n").pbs_commands.count, 2);
	CHECK_NUMBER(
	    body_of("exec 2>&1\nsingularity exec a\ntrap 'exit 0' TERM\n").defeats_exit_trap, 0);
	CHECK_NUMBER(body_of("true && exec ./a\n").defeats_exit_trap, 1);
	CHECK_NUMBER(body_of("trap 'a' EXIT; trap 'b' TERM\n").defeats_exit_trap, 1);
	CHECK_NUMBER(body_of("trap clean 0 TERM\n").defeats_exit_trap, 1);
	CHECK_NUMBER(body_of("trap '\n").defeats_exit_trap, 1);
}
