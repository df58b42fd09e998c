#include "cli/jvm_counters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/files.h"

/* The name follows it. Its offsets count from its own start. */
struct entry_head {
    uint32_t length, name_offset, vector_length;
    uint8_t type, flags, unit, variability;
    uint32_t data_offset;
};

/* Copies the first bytes of the counter `name`, if there is one. */
static void read_counter(const char *file, size_t size, const char *name, void *value,
                         size_t length)
{
    struct entry_head head;
    const char *found = memmem(file, size, name, strlen(name) + 1);
    if (!found || (size_t)(found - file) < sizeof head)
        return;
    size_t entry = (size_t)(found - file) - sizeof head;
    memcpy(&head, file + entry, sizeof head);
    if (head.name_offset == sizeof head && entry + head.data_offset + length <= size)
        memcpy(value, file + entry + head.data_offset, length);
}

struct jvm_counters read_jvm_counters(const struct premises *premises)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/tmp/%s", premises->jvm->counters);
    char *name = strrchr(path, '/');
    *name++ = '\0';
    int folder = *name ? premises_open_folder(premises, path) : -1;
    size_t size;
    char *file = folder >= 0 ? read_file_in(folder, name, &size) : NULL;
    close_if_open(&folder);
    if (!file)
        return (struct jvm_counters){0};
    int64_t start_time = 0;
    char can_attach = '1';
    read_counter(file, size, "sun.rt.createVmEndTime", &start_time, sizeof start_time);
    read_counter(file, size, "sun.rt.jvmCapabilities", &can_attach, sizeof can_attach);
    free(file);
    return (struct jvm_counters){true, start_time != 0, start_time != 0 && can_attach == '0'};
}
