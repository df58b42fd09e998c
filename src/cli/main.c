/* The `surefoot` command: reads the command line, and hands over to a subcommand. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/record.h"
#include "cli/report.h"
#include "common/message.h"
#include "common/options.h"

/* getopt_long() reports the option at index i of the table as FIRST_LONG_OPTION + i. */
enum { NO_OPTION = 1, FIRST_LONG_OPTION = 256 };

static void print_options(bool for_report)
{
    for (const struct option_spec *spec = option_table; spec < option_table + OPTION_COUNT;
         spec++) {
        char letter[] = {'-', spec->letter, ',', '\0'};
        char usage[32];
        snprintf(usage, sizeof usage, "--%s %s", spec->name, spec->value_name);
        if (spec->help && spec->for_report == for_report)
            printf("  %3s %-19s %s\n", spec->letter ? letter : "", usage, spec->help);
    }
}

static int print_help(void)
{
    puts("Usage: surefoot record [OPTION...] -- COMMAND [ARGUMENT...]\n"
         "       surefoot report FILE.jfr [OPTION...]\n"
         "       surefoot --help | --version\n\n"
         "record runs COMMAND, which is java or a program that starts a JVM, samples the stacks\n"
         "of its threads, and prints the hottest methods to stderr when it ends.\n"
         "report prints the hottest methods of a recording to stdout, for each event that it has,\n"
         "or writes a .collapsed or .txt file.\n\n"
         "Options of both:");
    print_options(true);
    puts("\nOptions of record:");
    print_options(false);
    puts("\nExamples: surefoot record -e cpu,wall -o app.jfr -- java -jar app.jar\n"
         "          surefoot report app.jfr -e wall --thread main -o main.collapsed\n\n"
         "The exit status is 2 for a wrong call, and 1 if no profile is written. If COMMAND\n"
         "fails, record passes its status on.");
    return EXIT_SUCCESS;
}

struct getopt_tables {
    char letters[sizeof "+:h" + 2 * (size_t)OPTION_COUNT];
    struct option names[OPTION_COUNT + 2];
};

static struct getopt_tables make_getopt_tables(bool is_report)
{
    /* '+' stops at record's command, whose options are its own. '-' hands over report's file where
     * it stands, as NO_OPTION. ':' leaves the messages to us. */
    struct getopt_tables tables = {{is_report ? '-' : '+', ':', 'h'},
                                   {{"help", no_argument, NULL, 'h'}}};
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

struct call {
    bool is_report;
    bool wants_help;
    struct options options;
    const char *recording;
};

static bool take_recording(struct call *call, const char *path)
{
    if (call->recording)
        return complain("report reads one file, and '%s' is a second: to add recordings up, join "
                        "them with cat",
                        path);
    call->recording = path;
    return true;
}

/* `found` is what getopt_long() returned, and `word` the argument that it was reading. */
static bool apply_option(struct call *call, int found, const char *word)
{
    if (found == NO_OPTION)
        return take_recording(call, optarg);
    int meant = found == ':' ? optopt : found;
    for (int i = 0; i < OPTION_COUNT; i++) {
        const struct option_spec *spec = &option_table[i];
        if (meant != spec->letter && meant != FIRST_LONG_OPTION + i)
            continue;
        if (call->is_report && !spec->for_report)
            return complain("option '%s' is for record, not for report", word);
        if (found == ':')
            return complain("option '%s' needs a value", word);
        return spec->parse(&call->options, optarg);
    }
    return complain("unknown option '%s': see surefoot --help", word);
}

/* Leaves `optind` at the first argument that it did not take. */
static bool parse_call(struct call *call, int argc, char **argv)
{
    struct getopt_tables tables = make_getopt_tables(call->is_report);
    for (;;) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        call->wants_help = found == 'h';
        if (found == -1 || call->wants_help)
            return true;
        if (!apply_option(call, found, word))
            return false;
    }
}

static int record_main(const struct call *call, int argc, char **argv)
{
    if (optind < argc && strcmp(argv[optind - 1], "--") == 0)
        return record(&call->options, argv + optind);
    complain("record needs '--' and then a command, as in: surefoot record -- java -jar app.jar");
    return EXIT_WRONG_CALL;
}

static int report_main(struct call *call, int argc, char **argv)
{
    for (; optind < argc; optind++) /* what follows "--" */
        if (!take_recording(call, argv[optind]))
            return EXIT_WRONG_CALL;
    if (call->recording)
        return report_recording(&call->options, call->recording);
    complain("report needs a recording, as in: surefoot report app.jfr");
    return EXIT_WRONG_CALL;
}

static int run_command(int argc, char **argv)
{
    struct call call = {.is_report = strcmp(argv[0], "report") == 0, .options = default_options};
    if (!parse_call(&call, argc, argv))
        return EXIT_WRONG_CALL;
    if (call.wants_help)
        return print_help();
    return call.is_report ? report_main(&call, argc, argv) : record_main(&call, argc, argv);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        complain("a command is missing: see surefoot --help");
        return EXIT_WRONG_CALL;
    }
    if (strcmp(argv[1], "record") == 0 || strcmp(argv[1], "report") == 0)
        return run_command(argc - 1, argv + 1);
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return print_help();
    if (strcmp(argv[1], "--version") == 0) {
        puts("surefoot " SUREFOOT_VERSION);
        return EXIT_SUCCESS;
    }
    complain("unknown command '%s': see surefoot --help", argv[1]);
    return EXIT_WRONG_CALL;
}
