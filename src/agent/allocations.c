#include "agent/allocations.h"

#include "agent/allocation_pace.h"
#include "agent/jvm_event.h"
#include "agent/specimen.h"
#include "api/setup.h"
#include "common/message.h"

static const jvmtiCapabilities sampling = {.can_generate_sampled_object_alloc_events = 1};

static bool has_sampler;
static atomic_bool wants_allocations, wants_live;

static uint64_t interval_of(const struct options *options)
{
    uint64_t of_allocations = options_interval(options, JFR_ALLOC);
    return of_allocations ? of_allocations : options_interval(options, JFR_LIVE);
}

bool allocations_check(jvmtiEnv *jvmti, const struct options *options)
{
    enum { FIRST_WITH_SAMPLER = 11 };
    jvmtiCapabilities potential = {0};
    (*jvmti)->GetPotentialCapabilities(jvmti, &potential);
    if (!interval_of(options) || potential.can_generate_sampled_object_alloc_events)
        return true;
    if (sf_jdk_version(jvmti) < FIRST_WITH_SAMPLER)
        return complain("alloc and live need JDK 11 or later: this JVM cannot sample allocations");
    return complain("this JVM is not profiled: alloc and live need its sampler of allocations, and "
                    "another agent has it");
}

bool allocations_start(jvmtiEnv *jvmti, const struct options *options)
{
    if (!interval_of(options))
        return true;
    wants_allocations = options_interval(options, JFR_ALLOC) != 0;
    wants_live = options_interval(options, JFR_LIVE) != 0;
    jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &sampling);
    has_sampler = !error;
    if (!error)
        error = allocation_pace_start(jvmti, sf_jdk_version(jvmti), interval_of(options));
    if (!error)
        error = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                   JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
    return !error || complain("the JVM does not sample allocations (JVMTI error %d)", (int)error);
}

/* Only one agent can have the sampler, so it is given back as it was found. */
void allocations_stop(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!has_sampler)
        return;
    has_sampler = false;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                       NULL);
    allocation_pace_stop(jvmti);
    (*jvmti)->RelinquishCapabilities(jvmti, &sampling);
    specimens_free_discarded(jni, SIZE_MAX);
}

void JNICALL on_sampled_object(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                               jclass class, jlong size)
{
    (void)thread;
    uint64_t weight = allocation_pace_weigh(jvmti, (uint64_t)size);
    if (!weight)
        return;
    struct specimen *specimen = wants_live ? specimen_take(jni, object, (uint64_t)size) : NULL;
    struct recorded_sample samples[] = {
        {.event = JFR_ALLOC, .amount = wants_allocations ? weight : 0},
        {.event = JFR_LIVE, .amount = specimen ? weight : 0, .specimen = specimen}};
    jvm_event_record(jvmti, class, samples, sizeof samples / sizeof *samples);
    if (specimen && !samples[1].stack)
        specimen_free(jni, specimen);
}
