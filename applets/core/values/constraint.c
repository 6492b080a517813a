#include <string.h>

#include "core/values/constraint.h"
#include "util/number.h"

struct parser {
	const char *at;
	struct constraint *constraint;
	int depth, terms;
	bool has_brackets;
};

static const char *parse_group(struct parser *, struct feature_term *, char closer);

static const char *
parse_brackets(struct parser *parser, struct feature_term *term)
{
	const size_t quotas = parser->constraint->quotas.count;

	if (parser->has_brackets)
		return "Slurm takes only one pair of square brackets";
	parser->has_brackets = true;
	const char *error = parse_group(parser, term, ']');
	const bool counted = parser->constraint->quotas.count > quotas;

	if (error != NULL)
		return error;
	if (!counted && term->terms.count > 1 && !term->terms.items[1].or_previous)
		return "features joined by & in square brackets need counts, as in [a*2&b*4]";
	if (!counted)
		parser->constraint->one_for_all = *term;
	/* Each node needs only one of them. */
	for (size_t i = 1; i < term->terms.count; i++)
		term->terms.items[i].or_previous = true;
	return NULL;
}

static const char *
parse_feature(struct parser *parser, struct feature_term *term)
{
	term->negated = *parser->at == '!';
	parser->at += term->negated;
	const size_t length = strcspn(parser->at, "&,|[]()*");

	if (length == 0)
		return "a feature's name is missing";
	term->feature = text_copy_bytes(parser->at, length);
	parser->at += length;
	strings_add(&parser->constraint->features, term->feature);
	return NULL;
}

static const char *
parse_term(struct parser *parser, struct feature_term *term, bool in_brackets)
{
	const char opener = *parser->at;
	struct feature_quota quota;

	if (++parser->terms > CONSTRAINT_TERM_LIMIT)
		return text_format("it has more than the limit of %d terms", CONSTRAINT_TERM_LIMIT);
	parser->at += opener == '(' || opener == '[';
	const char *error;

	if (opener == '(')
		error = parse_group(parser, term, ')');
	else if (opener == '[')
		error = parse_brackets(parser, term);
	else
		error = parse_feature(parser, term);
	if (error != NULL || *parser->at != '*')
		return error;
	parser->at++;
	if (!number_scan(&parser->at, INT32_MAX, &quota.nodes) || quota.nodes == 0)
		return "a count of nodes must follow *";
	quota.term = *term;
	*PUSH(&parser->constraint->quotas) = quota;
	/* Outside brackets, the nodes beyond the count may be any. */
	if (!in_brackets)
		*term = (struct feature_term){ .or_previous = term->or_previous };
	return NULL;
}

static const char *
parse_group(struct parser *parser, struct feature_term *group, char closer)
{
	if (++parser->depth > CONSTRAINT_DEPTH_LIMIT)
		return text_format("it nests deeper than the limit of %d", CONSTRAINT_DEPTH_LIMIT);
	for (char joint = '&'; joint != closer; joint = *parser->at++) {
		struct feature_term term = { .or_previous = joint == '|' };

		if (joint == '\0' || strchr("&,|", joint) == NULL)
			return "its brackets do not match, or an & or | is missing";
		const char *error = parse_term(parser, &term, closer == ']');

		if (error != NULL)
			return error;
		*PUSH(&group->terms) = term;
	}
	parser->depth--;
	return NULL;
}

const char *
constraint_parse(const char *text, struct constraint *constraint)
{
	struct parser parser = { .at = text, .constraint = constraint };

	*constraint = (struct constraint){ 0 };
	return text == NULL || *text == '\0' ? NULL
					     : parse_group(&parser, &constraint->every_node, '\0');
}

bool
term_matches(const struct feature_term *term, const struct strings *features, bool any_case)
{
	bool matches = term->feature == NULL;

	for (size_t i = 0; !matches && i < features->count; i++)
		matches =
		    (any_case ? text_equal_nocase : text_equal)(features->items[i], term->feature);
	FOR_EACH (const struct feature_term, part, &term->terms) {
		const bool next = term_matches(part, features, any_case);

		matches = part->or_previous && part != term->terms.items ? matches || next
									 : matches && next;
	}
	return matches != term->negated;
}
