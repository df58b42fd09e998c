/* The `surefoot` command: reads the command line, and hands over to a subcommand. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/record.h"
#include "common/message.h"
#include "common/options.h"

/* getopt_long() reports the option at index i of the table as FIRST_LONG_OPTION + i. */
enum { FIRST_LONG_OPTION = 256 };

static int print_help(void)
{
    puts("Usage: surefoot record [OPTION...] -- COMMAND [ARGUMENT...]\n"
         "       surefoot --help | --version\n\n"
         "Runs COMMAND, which is java or a program that starts a JVM, samples the stacks of all\n"
         "threads by CPU time, and prints the hottest methods to stderr when it ends.\n");
    for (const struct option_spec *spec = option_table; spec < option_table + OPTION_COUNT;
         spec++) {
        char letter[] = {'-', spec->letter, ',', '\0'};
        char usage[32];
        snprintf(usage, sizeof usage, "--%s %s", spec->name, spec->value_name);
        if (spec->help)
            printf("  %3s %-16s %s\n", spec->letter ? letter : "", usage, spec->help);
    }
    puts("\nExample: surefoot record -i 1ms -o app.collapsed -- java -jar app.jar\n\n"
         "The exit status is COMMAND's, but 1 if it succeeds and no profile is written,\n"
         "and 2 for a wrong call.");
    return EXIT_SUCCESS;
}

struct getopt_tables {
    char letters[sizeof "+:h" + 2 * (size_t)OPTION_COUNT];
    struct option names[OPTION_COUNT + 2];
};

static struct getopt_tables make_getopt_tables(void)
{
    /* '+' stops at the command, whose options are its own. ':' leaves the messages to us. */
    struct getopt_tables tables = {"+:h", {{"help", no_argument, NULL, 'h'}}};
    char *letter = tables.letters + strlen(tables.letters);
    struct option *name = tables.names + 1;
    for (int i = 0; i < OPTION_COUNT; i++) {
        const struct option_spec *spec = &option_table[i];
        if (spec->help)
            *name++ = (struct option){spec->name, required_argument, NULL, FIRST_LONG_OPTION + i};
        if (spec->letter) {
            *letter++ = spec->letter;
            *letter++ = ':';
        }
    }
    return tables;
}

/* `found` is what getopt_long() returned, and `word` the argument that it was reading. */
static bool apply_option(struct options *options, int found, const char *word)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if (found == option_table[i].letter || found == FIRST_LONG_OPTION + i)
            return option_table[i].parse(options, optarg);
    if (found == ':')
        return complain("option '%s' needs a value", word);
    return complain("unknown option '%s': see surefoot --help", word);
}

static int record_main(int argc, char **argv)
{
    struct getopt_tables tables = make_getopt_tables();
    struct options options = default_options;
    for (;;) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (found == -1)
            break;
        if (found == 'h')
            return print_help();
        if (!apply_option(&options, found, word))
            return EXIT_WRONG_CALL;
    }
    if (optind < argc && strcmp(argv[optind - 1], "--") == 0)
        return record(&options, argv + optind);
    complain("record needs '--' and then a command, as in: surefoot record -- java -jar app.jar");
    return EXIT_WRONG_CALL;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        complain("a command is missing: see surefoot --help");
        return EXIT_WRONG_CALL;
    }
    if (strcmp(argv[1], "record") == 0)
        return record_main(argc - 1, argv + 1);
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return print_help();
    if (strcmp(argv[1], "--version") == 0) {
        puts("surefoot " SUREFOOT_VERSION);
        return EXIT_SUCCESS;
    }
    complain("unknown command '%s': see surefoot --help", argv[1]);
    return EXIT_WRONG_CALL;
}
