/* A walk runs on cold caches and a cold branch predictor. Each page of code that it enters costs a
 * TLB miss, and each jump a stall. These keep the usual path short and straight. */
#ifndef SF_SAFE_HINTS_H
#define SF_SAFE_HINTS_H

#define SF_RARE __attribute__((cold, noinline))
/* What most walks run. The linker puts these side by side, each with its small callees inside. */
#define SF_HOT __attribute__((hot, flatten))
/* Keeps a function's large locals off the stack while its caller goes deeper another way. */
#define SF_OWN_FRAME __attribute__((noinline))
#define SF_INLINE static inline __attribute__((always_inline))
#define SF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
