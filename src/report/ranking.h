/* The methods, threads and labels of a profile, hottest first. Each function returns an array to
 * free(), which ends at the first rank with a total of 0, or NULL if memory ran out. */
#ifndef SUREFOOT_REPORT_RANKING_H
#define SUREFOOT_REPORT_RANKING_H

#include "report/profile.h"

/* Has the self samples of the stacks in a wall profile that have no Java frame. */
#define RANK_NO_JAVA_FRAME "[no Java frame]"

struct rank {
    const char *name;
    uint64_t self, total;
    uint64_t self_in[PROFILE_STATE_COUNT];
    bool is_java, is_class, marks_incomplete, marks_unknown_callees;
    bool hides_callees; /* some of its self samples may belong to methods inlined into it */
    /* A rank of threads stands for `names` names, which share their first `name_length` bytes. */
    int name_length;
    size_t names;
    double objects; /* of a class */
};

/* A method's total samples have it anywhere, and count once however often it recurs. Its self
 * samples have it as their innermost frame; in a profile of waits or of context switches, as the
 * innermost Java frame that is more than a means of waiting. A class and the marker of unknown
 * callees have none: they go to the frame before. */
struct rank *rank_methods(const struct profile *profile);

/* Which of a stack's frames gets its self samples, or `depth` if none does. */
size_t rank_self_place(const struct profile *profile, const struct profile_frame **frames,
                       size_t depth);

/* By running time first, because all threads that live throughout have the same wall time.
 * `folds_pools` joins the names that differ only in a final number. */
struct rank *rank_threads(const struct profile *profile, bool folds_pools);

/* A rank for each "key=value". */
struct rank *rank_labels(const struct profile *profile);

#endif
