/* The `surefoot` command: reads the command line, and hands over to a subcommand. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/attach.h"
#include "cli/diff.h"
#include "cli/inject.h"
#include "cli/record.h"
#include "cli/remote.h"
#include "cli/report.h"
#include "cli/stacks.h"
#include "cli/target.h"
#include "cli/top.h"
#include "common/message.h"
#include "common/option_table.h"

/* getopt_long() reports the option at index i of the table as FIRST_LONG_OPTION + i. */
enum { NO_OPTION = 1, FIRST_LONG_OPTION = 256 };

static int list(const struct options *options, const char *nothing)
{
    (void)options, (void)nothing;
    return list_jvms();
}

static const struct subcommand {
    const char *name;
    int (*run)(const struct options *options, const char *operand);
    enum { NOTHING, JVM, JVM_OR_COMMAND, RECORDING, TWO_RECORDINGS } operand;
    unsigned taker;
} subcommands[] = {
    {"record", record_running_jvm, JVM_OR_COMMAND, FOR_RECORD},
    {"start", start_recording, JVM, FOR_RECORD},
    {"dump", dump_recording, JVM, FOR_DUMP},
    {"stop", stop_recording, JVM, FOR_DUMP},
    {"status", show_status, JVM, 0},
    {"stacks", show_stacks, JVM, 0},
    {"top", show_top, JVM, FOR_TOP},
    {"list", list, NOTHING, 0},
    {"report", report_recording, RECORDING, FOR_REPORT},
    {"diff", NULL, TWO_RECORDINGS, FOR_DIFF},
};

/* Those that one of `takers` takes, and none of `others`. */
static void print_options(unsigned takers, unsigned others)
{
    for (const struct option_spec *spec = option_table; spec->name; spec++) {
        char letter[] = {'-', spec->letter, ',', '\0'};
        char usage[32];
        snprintf(usage, sizeof usage, "--%s %s", spec->name,
                 spec->value_name ? spec->value_name : "");
        if (spec->help && spec->takers & takers && !(spec->takers & others))
            printf("  %3s %-19s %s\n", spec->letter ? letter : "", usage, spec->help);
    }
}

static int print_help(void)
{
    puts("Usage: surefoot record [OPTION...] (PID | NAME | -- COMMAND [ARGUMENT...])\n"
         "       surefoot start [OPTION...] (PID | NAME)\n"
         "       surefoot dump | stop [-o FILE] (PID | NAME)\n"
         "       surefoot status | stacks (PID | NAME)\n"
         "       surefoot top [-e EVENT] [-i TIME] [-d TIME] [FILTER...] (PID | NAME)\n"
         "       surefoot list\n"
         "       surefoot report FILE.jfr [OPTION...]\n"
         "       surefoot diff BEFORE AFTER [OPTION...]\n"
         "       surefoot --help | --version\n\n"
         "record samples the stacks of a JVM's threads, and then prints the hottest methods to\n"
         "stderr. The JVM is a running one, given by its PID or main class, or one that COMMAND\n"
         "starts. Ctrl-C ends the recording and keeps it.\n"
         "start begins a recording and returns. status describes it, dump copies it as it is so\n"
         "far, and stop ends it. list shows the running JVMs.\n"
         "stacks prints the Java and C stack of every thread, and needs no safepoint.\n"
         "top shows the hottest methods of the last 5 seconds, live. A FILTER is --thread,\n"
         "--label, --include or --exclude.\n"
         "report prints the hottest methods of a recording to stdout, for each event that it has,\n"
         "or writes a .html, .pprof, .collapsed or .txt file.\n"
         "diff ranks the methods by how their time changed, on stdout or in a .html or .txt.\n\n"
         "Options of record and start:");
    print_options(FOR_RECORD, 0);
    puts("\nEvents, each with an optional :INTERVAL of its own:\n"
         "  cpu, wall  CPU time, and all time; ctimer is cpu without perf\n"
         "  alloc      bytes allocated (default 512k)\n"
         "  live       those of them that survive\n"
         "  lock       time spent waiting for locks; all waits of over the interval (default "
         "100us)\n"
         "  perf events, such as cycles, cache-misses, page-faults and context-switches");
    puts("\nOptions of report and diff, beside event, thread and file:");
    print_options(FOR_REPORT, FOR_RECORD);
    puts("\nOptions of diff:");
    print_options(FOR_DIFF, FOR_REPORT);
    puts("\nExamples: surefoot record -e cpu,wall -o app.jfr -- java -jar app.jar\n"
         "          surefoot record -d 30s -o app.jfr com.acme.App\n"
         "          surefoot report app.jfr -e wall --thread main -o main.collapsed\n\n"
         "The exit status is 2 for a wrong call, and 1 if no profile is written. If COMMAND\n"
         "fails, record passes its status on.");
    return EXIT_SUCCESS;
}

struct getopt_tables {
    char letters[sizeof "-:h" + 2 * (size_t)MOST_OPTIONS];
    struct option names[MOST_OPTIONS + 2];
};

static struct getopt_tables make_getopt_tables(void)
{
    /* '-' hands over an operand where it stands, as NO_OPTION. ':' leaves the messages to us. */
    struct getopt_tables tables = {"-:h", {{"help", no_argument, NULL, 'h'}}};
    char *letter = tables.letters + strlen(tables.letters);
    struct option *name = tables.names + 1;
    for (int i = 0; option_table[i].name; i++) {
        const struct option_spec *spec = &option_table[i];
        if (spec->help)
            *name++ =
                (struct option){spec->name, spec->value_name ? required_argument : no_argument,
                                NULL, FIRST_LONG_OPTION + i};
        if (spec->letter) {
            *letter++ = spec->letter;
            *letter++ = ':';
        }
    }
    return tables;
}

struct call {
    const struct subcommand *subcommand;
    bool wants_help;
    struct options options;
    const char *operand, *second_operand;
};

static bool complain_of_operands(const struct subcommand *subcommand)
{
    switch (subcommand->operand) {
    case JVM_OR_COMMAND:
        return complain("record needs '--' and then a command, or else one PID or NAME, as in: "
                        "surefoot record -- java -jar app.jar");
    case JVM:
        return complain("%s needs one PID or NAME: 'surefoot list' shows them", subcommand->name);
    case RECORDING:
        return complain("report needs a recording, as in: surefoot report app.jfr");
    case TWO_RECORDINGS:
        return complain("diff needs two recordings, as in: surefoot diff before.jfr after.jfr");
    default:
        return complain("%s takes no arguments", subcommand->name);
    }
}

static bool take_operand(struct call *call, char *word)
{
    const struct subcommand *subcommand = call->subcommand;
    if (call->operand && !call->second_operand && subcommand->operand == TWO_RECORDINGS) {
        call->second_operand = word;
        return true;
    }
    if (call->operand && subcommand->operand == RECORDING)
        return complain("report reads one file, and '%s' is a second: to add recordings up, join "
                        "them with cat",
                        word);
    if (call->operand || subcommand->operand == NOTHING ||
        (subcommand->operand == JVM_OR_COMMAND && is_java_itself(&word)))
        return complain_of_operands(subcommand);
    call->operand = word;
    return true;
}

/* `found` is what getopt_long() returned, and `word` the argument that it was reading. */
static bool apply_option(struct call *call, int found, const char *word)
{
    if (found == NO_OPTION)
        return take_operand(call, optarg);
    int meant = found == ':' || (found == '?' && optopt >= FIRST_LONG_OPTION) ? optopt : found;
    for (int i = 0; option_table[i].name; i++) {
        const struct option_spec *spec = &option_table[i];
        if (meant != spec->letter && meant != FIRST_LONG_OPTION + i)
            continue;
        if (!(spec->takers & call->subcommand->taker))
            return complain("option '%s' is not for %s: see surefoot --help", word,
                            call->subcommand->name);
        if (found == ':')
            return complain("option '%s' needs a value", word);
        return options_apply(&call->options, spec, found == '?' ? word : optarg);
    }
    return complain("unknown option '%s': see surefoot --help", word);
}

/* Leaves `optind` at what follows "--". */
static bool parse_call(struct call *call, int argc, char **argv)
{
    struct getopt_tables tables = make_getopt_tables();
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

static int run_subcommand(const struct subcommand *subcommand, int argc, char **argv)
{
    struct call call = {.subcommand = subcommand, .options = default_options};
    if (!parse_call(&call, argc, argv))
        return EXIT_WRONG_CALL;
    if (call.wants_help)
        return print_help();
    bool is_pid = optind + 1 == argc && !argv[optind][strspn(argv[optind], "0123456789")];
    if (subcommand->operand == JVM_OR_COMMAND && optind < argc && !call.operand && !is_pid)
        return record(&call.options, argv + optind);
    for (; optind < argc; optind++)
        if (!take_operand(&call, argv[optind]))
            return EXIT_WRONG_CALL;
    if (call.second_operand)
        return diff_recordings(&call.options, call.operand, call.second_operand);
    if (subcommand->run && (call.operand || subcommand->operand == NOTHING))
        return subcommand->run(&call.options, call.operand);
    complain_of_operands(subcommand);
    return EXIT_WRONG_CALL;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        complain("a command is missing: see surefoot --help");
        return EXIT_WRONG_CALL;
    }
    for (size_t i = 0; i < sizeof subcommands / sizeof *subcommands; i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return run_subcommand(&subcommands[i], argc - 1, argv + 1);
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return print_help();
    if (strcmp(argv[1], "--version") == 0) {
        puts("surefoot " SUREFOOT_VERSION);
        return EXIT_SUCCESS;
    }
    complain("unknown command '%s': see surefoot --help", argv[1]);
    return EXIT_WRONG_CALL;
}
