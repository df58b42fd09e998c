/* The types of a recording, and the metadata event that describes them to a parser. */
#ifndef SUREFOOT_JFR_WRITE_METADATA_H
#define SUREFOOT_JFR_WRITE_METADATA_H

#include "jfr/encode.h"
#include "jfr/format.h"

enum jfr_type_number {
    TYPE_METADATA = JFR_METADATA_EVENT,
    TYPE_CHECKPOINT = JFR_CHECKPOINT_EVENT,

    TYPE_BOOLEAN,
    TYPE_INT,
    TYPE_LONG,
    TYPE_STRING,
    TYPE_LABEL,
    TYPE_CATEGORY,
    TYPE_CONTENT_TYPE,
    TYPE_TIMESTAMP,
    TYPE_TIMESPAN,
    TYPE_UNSIGNED,
    TYPE_DATA_AMOUNT,
    TYPE_MEMORY_ADDRESS,
    TYPE_STACK_FRAME,

    TYPE_EXECUTION_SAMPLE,
    TYPE_WALL_CLOCK_SAMPLE,
    TYPE_JVM_INFORMATION,
    TYPE_ACTIVE_SETTING,
    TYPE_SETTINGS,
    TYPE_STATISTICS,
    TYPE_SHUTDOWN,
    TYPE_LIBRARY,
    TYPE_SAMPLER,
    TYPE_ALLOCATION_SAMPLE,
    TYPE_OLD_OBJECT_SAMPLE,
    TYPE_CENSUS,
    TYPE_MONITOR_ENTER,
    TYPE_THREAD_PARK,
    TYPE_COUNTER_SAMPLE,

    TYPE_THREAD,
    TYPE_STACK_TRACE,
    TYPE_METHOD,
    TYPE_CLASS,
    TYPE_CLASS_LOADER,
    TYPE_PACKAGE,
    TYPE_SYMBOL,
    TYPE_FRAME_TYPE,
    TYPE_THREAD_STATE,
    TYPE_OLD_OBJECT,
    TYPE_REFERENCE,
    TYPE_GC_ROOT,

    TYPE_COUNT,
    FIRST_EVENT_TYPE = TYPE_EXECUTION_SAMPLE,
    FIRST_POOL_TYPE = TYPE_THREAD,
    POOL_TYPE_COUNT = TYPE_COUNT - FIRST_POOL_TYPE,
};

/* From JDK 14 on, the parser takes a constant from the chunk before if that has the same type id
 * and id, even if it came from another file. So the types of constants have other ids in each
 * chunk, drawn from its `stamp`, and the constants themselves can count from 1. The id of any other
 * type is its number. */
uint32_t jfr_type_id(enum jfr_type_number type, uint64_t stamp);

void jfr_put_metadata(struct jfr_buffer *out, uint64_t stamp);

/* The least that every parser accepts, for a chunk that holds nothing. */
void jfr_put_bare_metadata(struct jfr_buffer *out);

#endif
