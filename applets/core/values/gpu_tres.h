/* GPUs in a list of trackable resources, where one may count both with its type and without. */
#ifndef CORE_VALUES_GPU_TRES_H
#define CORE_VALUES_GPU_TRES_H

#include "core/values/gres.h"
#include "core/values/tres.h"

/* Each GPU once: by type, and what is left of gres/gpu without one. */
struct gres_list gpus_in_tres(const struct tres *);

#endif
