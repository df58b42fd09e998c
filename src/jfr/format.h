/* What the writer and the reader must agree on. docs/format.md describes the whole format. */
#ifndef SUREFOOT_JFR_FORMAT_H
#define SUREFOOT_JFR_FORMAT_H

#include "jfr/records.h"

/* Of what Surefoot puts into a JFR file. It rises only when an older reader would go wrong. */
enum { JFR_FORMAT_VERSION = 1 };

#define JFR_MAGIC "FLR"

/* Begins each chunk. Its numbers are big-endian, and its offsets count from its own start. */
struct __attribute__((packed)) jfr_header {
    char magic[4];
    uint16_t major, minor;
    uint64_t size, last_checkpoint, metadata;
    uint64_t start_ns, duration_ns, start_ticks, ticks_per_second;
    uint32_t flags; /* the highest byte is 0 in a finished chunk */
};
_Static_assert(sizeof(struct jfr_header) == 68, "the format fixes it");

/* The two type ids that no metadata declares. */
enum { JFR_METADATA_EVENT, JFR_CHECKPOINT_EVENT };

/* The first byte of a string. */
enum jfr_encoding {
    JFR_NULL_STRING,
    JFR_EMPTY_STRING,
    JFR_STRING_KEY,
    JFR_UTF_8,
    JFR_UTF_16_NUMBERS,
    JFR_LATIN_1,
};

#define JFR_EXECUTION_SAMPLE "jdk.ExecutionSample"
#define JFR_WALL_CLOCK_SAMPLE "profiler.WallClockSample"
#define JFR_CPU_TIME_SAMPLE "jdk.CPUTimeSample"
#define JFR_CPU_TIME_SAMPLES_LOST "jdk.CPUTimeSamplesLost"
#define JFR_ALLOCATION_SAMPLE "jdk.ObjectAllocationSample"
#define JFR_OLD_OBJECT_SAMPLE "jdk.OldObjectSample"
#define JFR_MONITOR_ENTER "jdk.JavaMonitorEnter"
#define JFR_THREAD_PARK "jdk.ThreadPark"
#define JFR_JVM_INFORMATION "jdk.JVMInformation"
#define JFR_ACTIVE_SETTING "jdk.ActiveSetting"
#define JFR_SHUTDOWN "jdk.Shutdown"
#define JFR_SETTINGS "surefoot.Settings"
#define JFR_SAMPLER "surefoot.Sampler"
#define JFR_CENSUS "surefoot.Census"
#define JFR_COUNTER_SAMPLE "surefoot.CounterSample"
#define JFR_LIBRARY "surefoot.Library"
#define JFR_STATISTICS "surefoot.Statistics"

/* async-profiler's descriptor for code that is no Java method. */
#define JFR_NO_DESCRIPTOR "()L;"

/* The names of marker frames. The first goes on with a reason and ']'. */
#define JFR_INCOMPLETE_PREFIX "[incomplete: "
#define JFR_UNKNOWN_CALLEES "[inlined callees unknown]"

/* The class of samples that were lost. */
#define JFR_UNKNOWN_CLASS "unknown"

/* The labels of a sample that a pause of the collector has hidden. */
#define JFR_UNREAD_LABELS "labels=[unread]"

enum { JFR_FRAME_TYPE_COUNT = JFR_C1 + 1 };

/* The state of CPU samples, and only of those. async-profiler's converter has no other way to tell
 * them from wall samples. */
enum { JFR_STATE_OF_CPU_SAMPLES = JFR_STATE_COUNT, JFR_STATE_NAME_COUNT };

extern const char *const jfr_frame_type_names[JFR_FRAME_TYPE_COUNT];
extern const char *const jfr_state_names[JFR_STATE_NAME_COUNT];

#endif
