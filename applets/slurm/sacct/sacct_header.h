/* The columns of sacct that are understood, and the line that says which of them an output has. */
#ifndef SLURM_SACCT_SACCT_HEADER_H
#define SLURM_SACCT_SACCT_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SACCT_COLUMN_LIMIT 256

/* The first ones are in every sacct since 20.11. */
enum sacct_field {
	SACCT_ID,
	SACCT_RAW_ID,
	SACCT_NAME,
	SACCT_USER,
	SACCT_UID,
	SACCT_GROUP,
	SACCT_ACCOUNT,
	SACCT_CLUSTER,
	SACCT_PARTITION,
	SACCT_QOS,
	SACCT_STATE,
	SACCT_EXIT_CODE,
	SACCT_SUBMIT,
	SACCT_START,
	SACCT_END,
	SACCT_ELAPSED,
	SACCT_LIMIT,
	SACCT_CPUS,
	SACCT_REQUESTED_CPUS,
	SACCT_NODES,
	SACCT_TASKS,
	SACCT_NODE_LIST,
	SACCT_ALLOCATED,
	SACCT_REQUESTED_MEM,
	SACCT_CPU_TIME,
	SACCT_MAX_RSS,
	SACCT_USAGE,
	SACCT_ENERGY,
	SACCT_WORK_DIRECTORY,
	SACCT_SUSPENDED,
	SACCT_QOS_NUMBER, /* spares sacct the question for the names */
	/* Newer ones: SubmitLine came with 21.08, and the logs with 24.05. */
	SACCT_SUBMIT_LINE,
	SACCT_LOG_OUT,
	SACCT_LOG_ERROR,
	/* Saved output may have these, which tell the same as some of the above. */
	SACCT_USER_CPU_TIME,
	SACCT_SYSTEM_CPU_TIME,
	SACCT_HELD_CPU_TIME,
	SACCT_HELD_CPU_TIME_RAW,
	SACCT_MEAN_RSS,
	SACCT_MEAN_CPU_TIME,
	SACCT_MOST_USAGE,
	SACCT_MEAN_USAGE,
	SACCT_REQUESTED,
	SACCT_ALLOCATED_GRES,
	SACCT_ELAPSED_RAW,
	SACCT_LIMIT_RAW,
	SACCT_NCPUS,
	SACCT_ALLOCATED_NODES,
	SACCT_ENERGY_ROUNDED,
	SACCT_FIELD_COUNT
};

/* A set of fields is a word with a bit for each. */
#define SACCT_BIT(field) (UINT64_C(1) << (field))
#define SACCT(name) SACCT_BIT(SACCT_##name)

struct sacct_header {
	const char *delimiter; /* NULL until a header has been read */
	size_t delimiter_length, column_count;
	size_t indent;                               /* the blanks before it */
	bool closed;                                 /* a delimiter ends each row, as with -p */
	enum sacct_field fields[SACCT_COLUMN_LIMIT]; /* SACCT_FIELD_COUNT for one of no use */
	bool free_text[SACCT_COLUMN_LIMIT];
	uint64_t present; /* SACCT() of each field that has a column */
};

/* The field that names a row's job. */
static inline enum sacct_field
sacct_id_field(const struct sacct_header *header)
{
	return (header->present & SACCT(ID)) != 0 ? SACCT_ID : SACCT_RAW_ID;
}

/* As sacct spells it. */
const char *sacct_field_name(enum sacct_field);
/* SACCT_FIELD_COUNT if there is none of that name. */
enum sacct_field sacct_field_named(const char *);
/* Returns why the line is no header of sacct -P or -p, and then leaves the header alone. */
const char *sacct_header_read(struct sacct_header *, const char *line);

#endif
