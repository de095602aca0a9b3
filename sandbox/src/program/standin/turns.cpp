// Time in an exercise. Each thread has a virtual clock, and only the thread whose clock is earliest runs. So what
// the threads do, and in which order, never depends on the real scheduler or on how long anything really takes.
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>

#include "clocks.h"

namespace warpschool {
namespace {

// These take a little time, so that a loop which waits with them lets the other threads get on.
const int64_t LOCK_NS = 50, CLOCK_NS = 50, YIELD_NS = 1000;

struct Thread {
    // The one word that threads really wait on.
    int hasTurn;
    int64_t readyAt;
    // Of the threads that are ready at one time, the one that has been so longest goes first.
    Word ticket;
    const void *awaited;
    Thread *next;
    pthread_t handle;
    void *(*routine)(void *), *argument;
};

// Only the thread that has the turn touches any of this.
Thread mainThread, *living = &mainThread;
Word tickets;
// Null before `main`'s thread is known, and in a thread that has had its last turn.
thread_local Thread *self;

__attribute__((constructor(101))) void adoptMainThread() {
    self = &mainThread;
    self->handle = pthread_self();
}

// `syscall` itself is among the functions that `threads.cpp` replaces.
long systemCall(long number, long a, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0) {
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
    return number;
}

int64_t after(int64_t nanoseconds) { return nanoseconds < 0 || nanoseconds >= NEVER - now ? NEVER : now + nanoseconds; }

void awaitTurn() {
    while (!__atomic_exchange_n(&self->hasTurn, 0, __ATOMIC_ACQUIRE)) {
        systemCall(SYS_futex, (long)&self->hasTurn, FUTEX_WAIT_PRIVATE, 0);
    }
}

void passTurn() {
    Thread *first = living;
    if (!first) return;
    for (Thread *other = first->next; other; other = other->next) {
        if (other->readyAt != first->readyAt ? other->readyAt < first->readyAt : other->ticket < first->ticket) first = other;
    }
    // The runner ends the program.
    if (first->readyAt == NEVER) send(Call("deadlock"));
    now = first->readyAt;
    bool isOther = first != self;
    __atomic_store_n(&first->hasTurn, 1, __ATOMIC_RELEASE);
    if (isOther) systemCall(SYS_futex, (long)&first->hasTurn, FUTEX_WAKE_PRIVATE, 1);
}

// Returns whether `wake` ended the wait before its deadline.
bool waitOn(const void *address, int64_t deadline = NEVER) {
    if (!self) return systemCall(SYS_sched_yield, 0), true;
    self->awaited = address, self->readyAt = deadline > now ? deadline : now, self->ticket = ++tickets;
    passTurn();
    awaitTurn();
    bool wasWoken = !self->awaited;
    self->awaited = nullptr;
    return wasWoken;
}

// Those that have waited longest go on first, from the time of this thread. Returns how many there were.
int wake(const void *address, int most = INT32_MAX) {
    int count = 0;
    for (; self && count < most; count++) {
        Thread *first = nullptr;
        for (Thread *other = living; other; other = other->next) {
            if (other->awaited == address && (!first || other->ticket < first->ticket)) first = other;
        }
        if (!first) break;
        first->awaited = nullptr, first->readyAt = now, first->ticket = ++tickets;
    }
    return count;
}

void spend(int64_t nanoseconds) {
    if (self && nanoseconds) waitOn(nullptr, after(nanoseconds));
}

}  // namespace

cudaError_t sendTimed(const Call &call) {
    Reply reply = send(call);
    spend(reply.nanoseconds);
    return (cudaError_t)reply.code;
}

int64_t shownTime(clockid_t) {
    spend(CLOCK_NS);
    return now;
}

int sleepFor(timespec length, timespec *) {
    if (length.tv_sec < 0 || length.tv_nsec < 0 || length.tv_nsec >= BILLION) return errno = EINVAL, -1;
    sendTimed(sleepCall(length));
    return 0;
}

}  // namespace warpschool

// `harness.cpp` calls this for the exercise's own routines.
extern "C" void warpschoolCpuWork(const char *name, double nanoseconds, const void *results, size_t count) {
    using namespace warpschool;
    Call call("cpu work");
    Word bits;
    memcpy(&bits, &nanoseconds, sizeof bits);
    const Word words[] = {(Word)name, strlen(name), bits, (Word)results, count};
    for (Word word : words) call.add(word);
    sendTimed(call);
}
