/* What a job asks for. Each value remembers where it came from. */
#ifndef CORE_PLACEMENT_REQUEST_H
#define CORE_PLACEMENT_REQUEST_H

#include "core/values/gres.h"
#include "core/values/tres.h"
#include "util/finding.h"
#include "util/text.h"

enum field {
	/* Text */
	FIELD_PARTITION,
	FIELD_ACCOUNT,
	FIELD_QOS,
	FIELD_CLUSTERS,
	FIELD_RESERVATION,
	FIELD_CONSTRAINT,
	FIELD_PREFER,
	FIELD_NODE_LIST,
	FIELD_EXCLUDE,
	FIELD_LICENSES,
	FIELD_ARRAY,
	FIELD_GRES,
	FIELD_GPUS,
	FIELD_GPUS_PER_NODE,
	FIELD_GPUS_PER_SOCKET,
	FIELD_GPUS_PER_TASK,
	FIELD_TRES_PER_TASK,
	FIELD_HINT,
	FIELD_BURST_BUFFER,
	FIELD_WRAP,
	FIELD_USER,
	FIELD_BEGIN, /* this and the next also have a number: seconds from now, 0 if past, or UNSET
		      */
	FIELD_DEADLINE,
	FIELD_DEPENDENCY,
	FIELD_GRES_FLAGS,
	FIELD_DISTRIBUTION,
	FIELD_SIGNAL, /* also has a number: the seconds before the time limit */
	FIELD_JOB_NAME,
	FIELD_OUTPUT,
	FIELD_ERROR,
	/* Numbers; time is in minutes and memory in MiB */
	FIELD_TIME,
	FIELD_TIME_MIN,
	FIELD_NODES,
	FIELD_MAX_NODES,
	FIELD_TASKS,
	FIELD_CPUS_PER_TASK,
	FIELD_TASKS_PER_NODE,
	FIELD_TASKS_PER_SOCKET,
	FIELD_TASKS_PER_CORE,
	FIELD_TASKS_PER_GPU,
	FIELD_CPUS_PER_GPU,
	FIELD_MIN_CPUS,
	FIELD_SOCKETS_PER_NODE,
	FIELD_CORES_PER_SOCKET,
	FIELD_THREADS_PER_CORE,
	FIELD_CORE_SPEC,
	FIELD_THREAD_SPEC,
	FIELD_MEM,
	FIELD_MEM_PER_CPU,
	FIELD_MEM_PER_GPU,
	FIELD_TMP,
	FIELD_NICE,
	FIELD_SEGMENT,
	/* Flags: 1 when on */
	FIELD_SOCKET_LAYOUT, /* -B was given */
	FIELD_OVERRULED,     /* an --exclusive before an --oversubscribe, or the reverse */
	FIELD_EXCLUSIVE,
	FIELD_OVERCOMMIT,
	FIELD_SPREAD,
	FIELD_USE_MIN_NODES,
	FIELD_IGNORE_PBS,
	FIELD_HOLD,
	FIELD_COUNT
};

struct setting {
	const char *spelling; /* as the user would write it, "--mem=4G"; NULL if it was not given */
	struct place place;   /* of a directive */
	const char *variable; /* the environment variable that gave it, or NULL */
	const char *text;
	int64_t number;
};

struct component {
	struct setting settings[FIELD_COUNT];
};

/* An option that only some versions of Slurm have. Versions are written as 2205. */
struct dated_option {
	const char *name;
	struct place place;
	int first_version, last_version;
};

/* One component, unless the job is heterogeneous. */
struct request {
	VECTOR(struct component);
	const char *script; /* its name, or NULL */
	bool is_queued;     /* Slurm has taken it, so what only sbatch checks is behind it */
	struct {
		VECTOR(struct dated_option);
	} dated_options;
};

static inline bool
is_given(const struct component *component, enum field field)
{
	return component->settings[field].spelling != NULL;
}

static inline int64_t
number_or(const struct component *component, enum field field, int64_t otherwise)
{
	return is_given(component, field) ? component->settings[field].number : otherwise;
}

/* The logs, and the name that they may take after. These have no bearing on what the job gets. */
static inline bool
field_names_log(enum field field)
{
	return field == FIELD_JOB_NAME || field == FIELD_OUTPUT || field == FIELD_ERROR;
}

/* NULL if it was not given. */
static inline const char *
text_of(const struct component *component, enum field field)
{
	return component->settings[field].text;
}

/* The first of those settings that was given; else one with no place, spelled "the job". */
#define BLAME(component, ...) \
	first_given(component, (const enum field[]){ __VA_ARGS__, FIELD_COUNT })
const struct setting *first_given(const struct component *, const enum field *);

/* Adds an error at the place of the setting that causes it. Returns false. */
PRINTF_LIKE(4, 5)
bool refuse(
    struct findings *, enum finding_kind, const struct setting *cause, const char *format, ...);

#endif
