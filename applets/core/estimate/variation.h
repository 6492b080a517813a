/* Other ways to ask for the same job: with another type of GPU, partition or QOS. */
#ifndef CORE_ESTIMATE_VARIATION_H
#define CORE_ESTIMATE_VARIATION_H

#include "core/estimate/estimate.h"

/* A request of one component with sbatch options in place of its own. The core cannot read those.
 */
typedef struct request request_variation(const struct request *, const struct strings *options);

#define ANY_GPU_TYPE "any"

/* The options that ask for the component's GPUs, with another type. */
struct strings options_for_gpu_type(const struct component *, const char *type);
/* The GPU types in an allocation, joined by "+"; "" if it has none. */
const char *gpu_types_of(const struct allocation *);
struct strings gpu_types_in(const struct partition *);
/* Those that the account may use there. */
struct strings qos_open_in(const struct cluster *, const struct partition *, const char *account);
/* As they would be typed in a shell. */
const char *options_as_flags(const struct strings *);

#endif
