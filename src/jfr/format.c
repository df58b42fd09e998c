#include "jfr/format.h"

/* async-profiler's names, in its order: its converter knows a type by its number. */
const char *const jfr_frame_type_names[JFR_FRAME_TYPE_COUNT] = {
    [JFR_INTERPRETED] = "Interpreted", [JFR_C2] = "JIT compiled", [JFR_INLINED] = "Inlined",
    [JFR_NATIVE] = "Native",           [JFR_CPP] = "C++",         [JFR_KERNEL] = "Kernel",
    [JFR_C1] = "C1 compiled",
};

const char *const jfr_state_names[JFR_STATE_NAME_COUNT] = {
    [JFR_RUNNING] = "STATE_RUNNABLE",
    [JFR_WAITING_IN_NATIVE] = "STATE_WAITING_IN_NATIVE",
    [JFR_SLEEPING] = "STATE_SLEEPING",
    [JFR_IN_OBJECT_WAIT] = "STATE_IN_OBJECT_WAIT",
    [JFR_PARKED] = "STATE_PARKED",
    [JFR_BLOCKED_ON_MONITOR] = "STATE_BLOCKED_ON_MONITOR_ENTER",
    [JFR_STATE_OF_CPU_SAMPLES] = "STATE_DEFAULT",
};
