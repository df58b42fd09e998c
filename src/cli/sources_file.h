/* Finds the debug information of a recorded library, on this machine only. */
#ifndef SUREFOOT_CLI_SOURCES_FILE_H
#define SUREFOOT_CLI_SOURCES_FILE_H

#include <elfutils/libdw.h>

#include "jfr/records.h"

struct debug_file {
    int fd;
    Elf *elf;
    Dwarf *dwarf; /* NULL if none was found */
};

enum debug_search {
    DEBUG_FOUND,
    DEBUG_ABSENT,
    DEBUG_OTHER_BUILD, /* absent too, and the library has been replaced */
};

enum debug_search debug_file_open(struct debug_file *debug, const struct jfr_library *library);
void debug_file_close(struct debug_file *debug);

#endif
