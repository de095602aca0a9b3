// Time in a whole program, whose threads run freely and share one virtual clock.
#include <dlfcn.h>

#include "clocks.h"

namespace warpschool {
namespace {

// The program's clocks show virtual time for the runtime's calls, not the time that simulating them took.
struct Clocks {
    // A thread that reads the time during another's call sees the time at which that call began.
    int64_t frozenAt, skew, waited;
    char lock;

    void take() { while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE)) {} }
    void release() { __atomic_clear(&lock, __ATOMIC_RELEASE); }
} clocks;

int64_t realTime(clockid_t clock) {
    static auto real = (int (*)(clockid_t, timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    timespec now;
    return real(clock, &now) == 0 ? now.tv_sec * BILLION + now.tv_nsec : -1;
}

}  // namespace

int64_t shownTime(clockid_t clock) {
    int64_t now = realTime(clock);
    if (now < 0) return now;
    clocks.take();
    // CUDA spins while it waits, so waiting counts as processor time.
    if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID) now += clocks.waited;
    else now = realTime(clock) + clocks.skew - (clocks.frozenAt ? realTime(CLOCK_MONOTONIC) - clocks.frozenAt : 0);
    clocks.release();
    return now;
}

cudaError_t sendTimed(const Call &call) {
    Hold hold;
    clocks.take();
    bool isOutermost = !clocks.frozenAt;
    if (isOutermost) clocks.frozenAt = realTime(CLOCK_MONOTONIC);
    clocks.release();
    Reply reply = send(call);
    if (isOutermost) {
        clocks.take();
        clocks.skew += reply.nanoseconds - (realTime(CLOCK_MONOTONIC) - clocks.frozenAt);
        clocks.waited += reply.nanoseconds;
        clocks.frozenAt = 0;
        clocks.release();
    }
    return (cudaError_t)reply.code;
}

int sleepFor(timespec length, timespec *left) {
    static auto real = (decltype(nanosleep) *)dlsym(RTLD_NEXT, "nanosleep");
    int result = real(&length, left);
    if (result == 0) send(sleepCall(length));
    return result;
}

}  // namespace warpschool
