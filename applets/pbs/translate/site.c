/*
 * Queues, accounts, properties and resources have names that the old site made up. The config's map
 * comes first. Without one, a name keeps its spelling wherever Slurm would refuse a wrong one.
 */
#include <ctype.h>
#include <string.h>

#include "core/values/size.h"
#include "pbs/syntax/values.h"
#include "pbs/translate/site.h"
#include "pbs/translate/steps.h"

#define GPU_TYPE_RESOURCES "gpu_type,gputype,gpu_model"
#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.[]"

static void
add_need(struct needs *needs, struct strings *list, const char *name, int line)
{
	if (needs->line == 0)
		needs->line = line;
	strings_add_unique(list, name);
}

static void
add_option(struct job *job, const char *name, const char *value, int line, struct needs *needs)
{
	if (value != NULL && text_equal(name, "constraint"))
		add_need(needs, &needs->features, value, line);
	else if (value != NULL && text_equal(name, "gres"))
		add_need(needs, &needs->gres, value, line);
	else if (value != NULL && text_equal(name, "licenses"))
		add_need(&job->needs, &job->needs.licenses, value, line);
	else
		job_set(job, line, name, value);
}

/* Puts the item's value for {}, and its value as a size for {size}. NULL if it is no size. */
static const char *
fill_in(struct job *job, const char *word, const struct item *item)
{
	const char *plain = strstr(word, "{}"), *size = strstr(word, "{size}");

	if (plain != NULL)
		return text_format("%.*s%s%s", (int)(plain - word), word, item->value, plain + 2);
	if (size == NULL)
		return word;
	const int64_t bytes = job_bytes(job, item);

	return bytes == UNSET ? NULL
			      : text_format("%.*s%s%s", (int)(size - word), word,
				    size_format_mb(megabytes_in(bytes)), size + strlen("{size}"));
}

/*
 * A mapping is a list of words: --option[=value], gpu:TYPE, or a value for the map's usual option.
 * A word's kind is settled before the user's value goes in, so that value cannot become an option.
 */
static void
apply(struct job *job, const char *mapping, const char *usual, const struct item *item,
    struct needs *needs)
{
	const struct strings words = text_split(mapping, " \t");

	if (words.count == 0)
		job_report(job, FINDING_NOT_NEEDED, item->line, "%s: the config maps it to nothing",
		    item_text(item));
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i], *name = usual, *value = word;
		const char *option = text_after(word, "--"), *gpu_type = text_after(word, "gpu:");

		if (option != NULL) {
			name = text_copy_bytes(option, strcspn(option, "="));
			value = text_after(option + strlen(name), "=");
		}
		if (gpu_type != NULL)
			needs->gpu_type = fill_in(job, gpu_type, item);
		else if (value == NULL || (value = fill_in(job, value, item)) != NULL)
			add_option(job, name, value, item->line, needs);
	}
}

static bool
map(struct job *job, const char *section, const char *key, const char *usual,
    const struct item *item, struct needs *needs)
{
	const char *mapping = config_lookup(job->source->config, section, key);

	if (mapping != NULL)
		apply(job, mapping, usual, item, needs);
	return mapping != NULL;
}

bool
site_map_resource(struct job *job, const struct item *item, struct needs *needs)
{
	strings_add(&job->resources, item->name);
	if (map_get(&job->source->config->sections_by_title, "pbs resources") == NULL)
		return false;
	return map(job, "pbs resources", text_format("%s.%s", item->name, item->value),
		   "constraint", item, needs) ||
	    map(job, "pbs resources", item->name, "constraint", item, needs);
}

bool
site_map_property(struct job *job, const char *property, int line, struct needs *needs)
{
	const struct item item = {
		.letter = 'l', .name = "feature", .value = property, .line = line
	};

	strings_add(&job->resources, property);
	return map(job, "pbs properties", property, "constraint", &item, needs);
}

void
site_add_property(struct job *job, const char *property, int line, struct needs *needs)
{
	if (site_map_property(job, property, line, needs))
		return;
	add_need(needs, &needs->features, property, line);
	job_report(job, FINDING_SITE_NAME, line,
	    "the property '%s' is taken for a Slurm feature; [pbs properties] can map it",
	    property);
}

void
site_add_host(struct job *job, const char *host, int line, struct needs *needs)
{
	const struct item item = { .letter = 'l', .name = "host", .value = host, .line = line };

	if (!isalpha((unsigned char)*host) || host[strspn(host, HOST_CHARACTERS)] != '\0') {
		job_drop(job, FINDING_NO_EQUIVALENT, &item,
		    "this is no host's name; give --nodelist if the job needs certain nodes");
		return;
	}
	add_need(needs, &needs->hosts, host, line);
	job_report(job, FINDING_HOST_NAME, line,
	    "'%s' is taken for the name of a Slurm node; check that it still is one", host);
}

bool
site_is_scratch(const char *resource)
{
	return text_equal_nocase(resource, "jobfs") || text_after(resource, "scratch_") != NULL;
}

/* Oak Ridge named its file systems as generic resources: gres=atlas1%atlas2. */
static bool
is_mount(const struct item *item)
{
	static const char *const file_systems[] = { "atlas", "widow" };

	for (size_t i = 0; text_equal(item->name, "gres") && i < COUNT_OF(file_systems); i++)
		if (text_after(item->value, file_systems[i]) != NULL)
			return true;
	return text_list_has("storage,filesystems", item->name);
}

void
site_translate_resource(struct job *job, const struct item *item, struct needs *needs)
{
	const bool is_word =
	    *item->value != '\0' && item->value[strspn(item->value, HOST_CHARACTERS)] == '\0';

	if (is_mount(item)) {
		job_drop(job, FINDING_MOUNT, item,
		    "a Slurm job sees every file system of its nodes; check that the script's "
		    "paths "
		    "exist here");
	} else if (site_is_scratch(item->name)) {
		/* Nodes that report no disk would refuse --tmp. */
		job_drop(job, FINDING_SCRATCH, item,
		    "the job gets a private directory on each node, removed when it ends, but no "
		    "space is reserved; [pbs resources] can map it to --tmp={size}");
	} else if (text_list_has(GPU_TYPE_RESOURCES, item->name) && is_word) {
		needs->gpu_type = text_lower(item->value);
		job_report(job, FINDING_GPU_TYPE, item->line,
		    "%s: '%s' is taken for Slurm's type of GPU; gpu_avail lists the types, and "
		    "[pbs resources] can map it",
		    item_text(item), needs->gpu_type);
	} else {
		job_drop(job, FINDING_SITE_RESOURCE, item,
		    "this is the old site's own resource; ask for its Slurm form by hand, or map "
		    "it "
		    "in [pbs resources]");
	}
}

/* Maps the name, or passes it on as it is. */
static void
name_option(struct job *job, const struct item *item, const char *name, const char *section,
    const char *option)
{
	if (map(job, section, name, option, item, &job->needs))
		return;
	job_set(job, item->line, option, name);
	job_report(job, FINDING_SITE_NAME, item->line,
	    "'%s' is taken for a Slurm %s; [%s] can map it", name, option, section);
}

static void
translate_queue(struct job *job)
{
	const struct item *item = job_take_option(job, 'q');

	if (item == NULL || map(job, "pbs queues", item->value, "partition", item, &job->needs))
		return;
	const char *server = strchrnul(item->value, '@');

	if (server > item->value)
		name_option(job, item, text_copy_bytes(item->value, (size_t)(server - item->value)),
		    "pbs queues", "partition");
	if (*server == '@' && !text_equal(server + 1, job_server(job)))
		job_drop(job, FINDING_NO_EQUIVALENT, item,
		    "the server is left out; add --clusters if the job must go to another cluster");
	else if (*item->value == '\0')
		job_refuse(job, item, "a queue");
}

static void
translate_account(struct job *job)
{
	const struct item *account = job_take_option(job, 'A'),
			  *project = job_take_option(job, 'P');
	const struct item *group = job_take_attribute(job, "group_list");

	if (group != NULL && !map(job, "pbs accounts", group->value, "account", group, &job->needs))
		job_drop(job, FINDING_GROUP, group,
		    "a Slurm job runs in the group that submits it; if this named who pays, use "
		    "--account or map it in [pbs accounts]");
	if (project != NULL && account != NULL && !text_equal(project->value, account->value))
		job_drop(job, FINDING_CONFLICT, project,
		    "Slurm has one account, and -A gives it; use --wckey if the site has projects");
	if (account == NULL)
		account = project;
	if (account != NULL && *account->value == '\0')
		job_refuse(job, account, "an account");
	else if (account != NULL)
		name_option(job, account, account->value, "pbs accounts", "account");
}

void
translate_site_names(struct job *job)
{
	static const char *const labels[] = { "feature", "arch", "opsys" };
	static const char *const hosts[] = { "host", "hostlist", "mppnodes" };

	translate_queue(job);
	translate_account(job);
	FOR_EACH (struct item, item, &job->items) {
		if (item->letter != 'l')
			continue;
		item->is_taken = site_map_resource(job, item, &job->needs);
		if (!item->is_taken && text_list_has(GPU_TYPE_RESOURCES, item->name))
			site_translate_resource(
			    job, job_take_resource(job, item->name), &job->needs);
	}
	for (size_t i = 0; i < COUNT_OF(labels); i++) {
		const struct item *item = job_take_resource(job, labels[i]);
		const struct strings names = text_split(item != NULL ? item->value : NULL, ":,&");

		for (size_t j = 0; item != NULL && j < names.count; j++)
			site_add_property(job, names.items[j], item->line, &job->needs);
	}
	for (size_t i = 0; i < COUNT_OF(hosts); i++) {
		const struct item *item = job_take_resource(job, hosts[i]);
		const struct strings names = text_split(item != NULL ? item->value : NULL, "+,");

		for (size_t j = 0; item != NULL && j < names.count; j++)
			site_add_host(job, names.items[j], item->line, &job->needs);
	}
}
