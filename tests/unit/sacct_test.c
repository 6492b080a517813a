#include <math.h>
#include <string.h>

#include "check.h"
#include "slurm/sacct/sacct.h"
#include "util/number.h"

struct reading {
	VECTOR(struct run);
	size_t lone_steps;
	const char *error;
};

static void
keep_run(const struct run *run, void *context)
{
	struct reading *reading = context;

	*PUSH(reading) = run_copy(run);
}

static void
count_lone_step(const char *job_id, const struct step *step, void *context)
{
	(void)job_id;
	(void)step;
	((struct reading *)context)->lone_steps++;
}

static struct reading
read_all(const char *text)
{
	struct reading reading = { 0 };
	struct sacct_reader reader = {
		.on_run = keep_run, .on_lone_step = count_lone_step, .context = &reading
	};

	reading.error = sacct_read_text("saved", text, strlen(text), &reader);
	return reading;
}

static struct run
read_one(const char *text)
{
	const struct reading reading = read_all(text);

	CHECK_TEXT(reading.error, NULL);
	CHECK_NUMBER(reading.count, 1);
	return reading.count > 0 ? reading.items[0] : run_unknown();
}

TEST(columns_are_found_by_name_in_any_order_and_case)
{
	const struct run run = read_one("$ sacct -p\r\nstate|Priority|JOBID|ExitCode|\r\n\r\n"
					"CANCELLED by 12|7|5_3|1:9|\r\n");

	CHECK_TEXT(run.id, "5_3");
	CHECK_TEXT(run.state, "CANCELLED");
	CHECK_TEXT(run.cancelled_by, "12");
	CHECK_NUMBER(run.exit_code, 1);
	CHECK_NUMBER(run.signal, 9);
	CHECK_NUMBER(run.elapsed_s, UNSET);
}

TEST(a_name_may_hold_delimiters_and_newlines)
{
	CHECK_TEXT(read_one("JobID|JobName|State\n1|a|b||c|FAILED\n").name, "a|b||c");
	CHECK_TEXT(read_one("JobID|JobName|State\n1|a\n\nb|FAILED\n").name, "a\n\nb");
	CHECK_TEXT(read_one("JobID|State|JobName\n1|FAILED|a|b\nc\n").name, "a|b\nc");
	CHECK_TEXT(read_one("JobName|JobID\na\nb|1\n").name, "a\nb");
	CHECK_TEXT(read_one("JobID|#%JobName|#%\n1|#%a|\n2|b|#|#%\n").name, "a|\n2|b|#");
}

TEST(spare_delimiters_go_to_the_text_that_can_hold_them)
{
	const struct run run = read_one("JobID|JobName|State|Constraints\n1|a|FAILED|x|y\n");

	CHECK_TEXT(run.name, "a");
	CHECK_TEXT(run.state, "FAILED");
	CHECK_TEXT(read_one("JobName|JobID|SubmitLine|State\na|b|1|-J a|b|FAILED\n").name, "a|b");
}

TEST(joined_outputs_each_have_a_header)
{
	const struct reading reading = read_all("JobID|State\n1|FAILED\nState|JobID\nTIMEOUT|2\n");

	CHECK_NUMBER(reading.count, 2);
	CHECK_TEXT(reading.items[1].state, "TIMEOUT");
}

TEST(bad_input_is_named_with_its_line)
{
	CHECK_TEXT(read_all("JobID|JobName|State\n1|a|FAILED\n2|b").error,
	    "saved:3: this row has 2 fields, but the header has 3; was it cut short?");
	CHECK_TEXT(read_all("JobID|JobName|State\n1|a\n2|b|FAILED\n").error,
	    "saved:2: this row has 2 fields, but the header has 3; was it cut short?");
	CHECK_TEXT(
	    read_all("JobID|Elapsed\n1|1h\n").error, "saved:2: cannot understand '1h' as Elapsed");
	CHECK_TEXT(read_all("JobID    State\n1 FAILED\n").error,
	    "saved: its columns are not parted by '|', and no line of dashes marks them; save it "
	    "with "
	    "sacct -P");
	CHECK_TEXT(read_all("1|FAILED\n").error,
	    "saved: it has no header with a JobID column; save it with sacct -P, without -n");
	CHECK_TEXT(read_all("\n").error, "saved: it is empty; expected the output of sacct -P");
}

TEST(steps_add_up_their_cpu_time_but_not_their_memory)
{
	const struct run run =
	    read_one("JobID|NNodes|NTasks|TotalCPU|MaxRSS|TRESUsageInTot\n"
		     "1|2||00:00:00||\n"
		     "1.batch|1|1|00:01.500|1G|\n"
		     "1.0|2|4|00:00:00|2G|cpu=1-00:00:00,mem=5368709120,vmem=9T\n"
		     "1.1|2|2|01:00:00|2097152K|\n");

	CHECK_NUMBER(run.usage.cpu_s, 86400 + 3600 + 1.5);
	CHECK_NUMBER(run.usage.mem_mb, 5120);
	CHECK_NUMBER(run.usage.node_mem_mb, 4096);
}

TEST(a_zero_is_believed_only_beside_a_sample)
{
	CHECK_NUMBER(
	    read_one("JobID|TotalCPU|MaxRSS\n1|00:00:00|\n1.0|00:00:00|0\n").usage.cpu_s, NAN);
	CHECK_NUMBER(
	    read_one("JobID|TotalCPU|MaxRSS\n1|00:00:00|\n1.batch|00:00:00|4K\n").usage.cpu_s, 0);
}

TEST(cpu_time_may_be_centuries)
{
	CHECK_NUMBER(read_one("JobID|TotalCPU\n1|100000-00:00:01\n").usage.cpu_s, 8640000001.0);
}

TEST(old_and_rounded_spellings)
{
	const struct run run = read_one("JobID|ElapsedRaw|TimelimitRaw|NCPUS|NNodes|ReqMem|"
					"ConsumedEnergy\n1|61|5|4096|2K|1.50Gn|3.60M\n");

	CHECK_NUMBER(run.elapsed_s, 61);
	CHECK_NUMBER(run.limit_s, 300);
	CHECK_NUMBER(run.cpus, 4096);
	CHECK_NUMBER(run.mem_mb, 2048 * 1536);
	CHECK_NUMBER(run.usage.energy_j, 3.6e6);
}

TEST(gpus_count_once_whether_typed_or_not)
{
	CHECK_NUMBER(read_one("JobID|AllocTRES\n1|gres/gpu:a=2,gres/gpu=2\n").gpus, 2);
	CHECK_NUMBER(read_one("JobID|AllocTRES\n1|gres/gpu:a=2,gres/gpu:1g.5gb=1\n").gpus, 3);
	CHECK_NUMBER(read_one("JobID|AllocTRES\n1|cpu=1,gres/gpumem=0\n").gpus, 0);
}

TEST(gpu_use_is_weighed_by_the_length_of_each_step)
{
	const struct run run = read_one("JobID|Elapsed|TRESUsageInTot\n1|01:00:00|\n"
					"1.batch|01:00:00|gres/gpuutil=0\n"
					"1.0|00:30:00|gres/gpumem=2G,gres/gpuutil=160\n");

	CHECK_NUMBER(run.usage.gpu_busy, 80);
	CHECK_NUMBER(run.usage.gpu_mem_mb, 2048);
}

TEST(a_step_of_another_job_is_not_added)
{
	const struct reading reading = read_all("JobID|MaxRSS\n12|\n1.0|4G\n123.0|4G\n");

	CHECK_NUMBER(reading.lone_steps, 2);
	CHECK_NUMBER(reading.items[0].usage.mem_mb, NAN);
}

TEST(times)
{
	CHECK_NUMBER(sacct_time("1700000000"), 1700000000);
	CHECK_NUMBER(sacct_time("2026-01-02T00:00:01") - sacct_time("2026-01-01T00:00:00"), 86401);
	CHECK_NUMBER(sacct_time("Unknown"), UNSET);
	CHECK_NUMBER(sacct_time(NULL), UNSET);
}
