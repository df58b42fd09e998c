#include "cli/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/envoy.h"
#include "cli/target.h"
#include "cli/untrusted.h"
#include "common/message.h"
#include "common/packet.h"

static int complain_of_answer(struct process *jvm, const struct packet *answer)
{
    if (answer->kind == PACKET_NOTE) {
        fprintf(stderr, "surefoot: JVM %d is not supported: ", jvm->pid);
        print_untrusted_name(stderr, answer->text);
        return EXIT_WRONG_CALL;
    }
    if (answer->kind == PACKET_DONE) { /* an agent that does not know the request */
        errno = EPROTO;
        return complain_of_lost_packet(jvm);
    }
    complain("JVM %d cannot write its stacks: %s", jvm->pid,
             strerror(answer->number ? (int)answer->number : EMFILE));
    return EXIT_FAILURE;
}

static int fetch_stacks(const char *target, struct process *jvm, int *text)
{
    int agent;
    int status = target_find(jvm, target) ? reach_agent(jvm, true, &agent) : EXIT_WRONG_CALL;
    if (status != EXIT_SUCCESS)
        return status;
    struct packet answer;
    if (!packet_send(agent, PACKET_STACKS, 0, NULL, -1) ||
        !packet_receive(agent, &answer, PATIENCE_MS))
        return complain_of_lost_packet(jvm);
    struct stat file;
    *text = answer.fd;
    bool has_text = fstat(*text, &file) == 0 && S_ISREG(file.st_mode);
    return has_text ? EXIT_SUCCESS : complain_of_answer(jvm, &answer);
}

static bool print_lines(FILE *in)
{
    char *line = NULL;
    size_t size;
    rewind(in);
    while (getline(&line, &size, in) > 0) {
        line[strcspn(line, "\n")] = '\0';
        print_untrusted_name(stdout, line);
    }
    free(line);
    return !ferror(in) && fflush(stdout) == 0 && !ferror(stdout);
}

int show_stacks(const struct options *options, const char *target)
{
    (void)options;
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0) { /* one of our own descriptors would pass for it */
        complain("cannot print the stacks: stdout is closed");
        return EXIT_FAILURE;
    }
    struct process jvm;
    int text = -1;
    int status = fetch_stacks(target, &jvm, &text);
    if (status != EXIT_SUCCESS)
        return status;
    FILE *in = fdopen(text, "r");
    bool is_printed = in && print_lines(in);
    if (!is_printed)
        complain("cannot print the stacks: %s", strerror(errno));
    if (in)
        fclose(in);
    return is_printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Stacks show that the walker works, which is all that a report needs. */
int start_crash_reports(const char *target)
{
    struct process jvm;
    int text = -1;
    int status = fetch_stacks(target, &jvm, &text);
    if (status == EXIT_SUCCESS)
        fprintf(stderr, "JVM %d will write surefoot_crash_%d.txt if it crashes\n", jvm.pid,
                jvm.pid_inside);
    return status;
}
