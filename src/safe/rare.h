/* A walk runs on cold caches, where every page of code that it enters costs a TLB miss. Functions
 * that few walks need are kept out of those pages. */
#ifndef SF_SAFE_RARE_H
#define SF_SAFE_RARE_H

#define SF_RARE __attribute__((cold, noinline))

#endif
