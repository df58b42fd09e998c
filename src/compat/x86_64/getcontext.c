/* musl declares this and does not define it. A walk starts from these three registers, and nothing
 * resumes the context. */
#include <ucontext.h>

int getcontext(ucontext_t *ucp)
{
    const greg_t *frame = __builtin_frame_address(0); /* the caller's rbp, then its pc */
    *ucp = (ucontext_t){0};
    ucp->uc_mcontext.gregs[REG_RBP] = frame[0];
    ucp->uc_mcontext.gregs[REG_RIP] = frame[1];
    ucp->uc_mcontext.gregs[REG_RSP] = (greg_t)(frame + 2);
    return 0;
}
