/* usage: jfr_wide COUNT
 *
 * Writes wide.jfr: one chunk with COUNT samples of each event, no two of which share a thread, a
 * stack or their innermost method. */
#include <fcntl.h>

#include "driver.h"
#include "jfr/writer.h"

static void add_samples(struct jfr_writer *writer, int number)
{
    char name[32];
    snprintf(name, sizeof name, "n%dx", number);
    struct jfr_frame frames[] = {
        {.method = jfr_add_method(writer, &(struct jfr_method){name, name, "()V"})},
        {.method = jfr_add_method(writer, &(struct jfr_method){"Main", "main", "()V"})}};
    struct jfr_sample sample = {
        .thread = jfr_add_thread(writer, &(struct jfr_thread){name, number, number, false, NULL}),
        .stack = jfr_add_stack(writer, frames, 2, false),
        .amount = 1};
    for (; sample.event <= JFR_WALL; sample.event++)
        jfr_add_sample(writer, &sample);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    struct jfr_settings settings = {.intervals = {1000000, 1000000}};
    struct jfr_writer *writer =
        jfr_writer_create(open("wide.jfr", O_RDWR | O_CREAT | O_TRUNC, 0644), &settings);
    CHECK(writer);
    for (int number = (int)strtol(argv[1], NULL, 10); number > 0; number--)
        add_samples(writer, number);
    CHECK(jfr_flush(writer));
    jfr_writer_free(writer);
    return 0;
}
