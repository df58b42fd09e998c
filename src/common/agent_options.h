/* Options as the one text that an agent is given. */
#ifndef SUREFOOT_COMMON_AGENT_OPTIONS_H
#define SUREFOOT_COMMON_AGENT_OPTIONS_H

#include <stdio.h>

#include "common/options.h"

/* Parses the agent's "name=value,name=value", in which ",," is a comma inside a value. Cuts up
 * `text`, which must outlive `options`. If it returns false, it has told the user why. */
bool options_parse_agent(struct options *options, char *text);

/* Writes the text that makes an agent do as `options` says. */
void options_write_agent(const struct options *options, FILE *out);

#endif
