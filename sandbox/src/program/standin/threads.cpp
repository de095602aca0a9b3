// The C library's ways to start threads and to wait for them, remade on the turns of `turns.cpp`. The C++
// library's threads, locks, futures and latches all come down to these.
#include <dlfcn.h>
#include <sched.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define REAL(function) \
    [] { static auto real = (decltype(function) *)dlsym(RTLD_NEXT, #function); return real; }()

namespace warpschool {
namespace {

int cores() { return atoi(getenv("OMP_NUM_THREADS")); }

// A key's destructor runs after those of the thread's own variables, however the thread ends.
void endThread(void *) {
    Thread **link = &living;
    while (*link != self) link = &(*link)->next;
    *link = self->next;
    wake(&living);
    // Its record stays, since the thread that gave it the turn may still be about to wake it.
    self = nullptr;
    passTurn();
}

pthread_key_t endingKey() {
    static pthread_key_t key = [] {
        pthread_key_t made;
        return pthread_key_create(&made, endThread), made;
    }();
    return key;
}

void *startThread(void *thread) {
    self = (Thread *)thread;
    awaitTurn();
    pthread_setspecific(endingKey(), self);
    return self->routine(self->argument);
}

bool isLiving(pthread_t handle) {
    Thread *thread = living;
    while (thread && thread->handle != handle) thread = thread->next;
    return thread;
}

int64_t deadlineOf(const timespec *time) { return time ? nanosecondsOf(*time) : NEVER; }

template <class Lock> int take(Lock *lock, int (*attempt)(Lock *), const timespec *deadline = nullptr) {
    if (self && living->next) spend(LOCK_NS);
    int result;
    while ((result = attempt(lock)) == EBUSY) {
        if (!waitOn((const void *)lock, deadlineOf(deadline))) return ETIMEDOUT;
    }
    return result;
}

template <class Lock> int give(Lock *lock, int (*release)(Lock *)) {
    wake((const void *)lock);
    return release(lock);
}

int awaitSignal(pthread_cond_t *condition, pthread_mutex_t *mutex, const timespec *deadline) {
    pthread_mutex_unlock(mutex);
    bool wasSignalled = waitOn(condition, deadlineOf(deadline));
    pthread_mutex_lock(mutex);
    return wasSignalled ? 0 : ETIMEDOUT;
}

int takeUnit(sem_t *semaphore, const timespec *deadline) {
    int error = take<sem_t>(semaphore, [](sem_t *it) { return sem_trywait(it) ? EBUSY : 0; }, deadline);
    return error ? (errno = error, -1) : 0;
}

struct Barrier {
    unsigned size, arrived;

    // Returns whether this thread came last.
    bool pass() {
        if (++arrived < size) return waitOn(this), false;
        return arrived = 0, wake(this), true;
    }
};

// Returns an error as its negative, as the system does.
long futex(int *word, int operation, int value, const timespec *time) {
    operation &= FUTEX_CMD_MASK;
    if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) return wake(word, value);
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) return -ENOSYS;
    if (*word != value) return -EAGAIN;
    return waitOn(word, operation == FUTEX_WAIT ? after(deadlineOf(time)) : deadlineOf(time)) ? 0 : -ETIMEDOUT;
}

}  // namespace
}  // namespace warpschool

extern "C" {

int pthread_create(pthread_t *handle, const pthread_attr_t *how, void *(*routine)(void *), void *argument) noexcept {
    Thread *thread = (Thread *)malloc(sizeof(Thread));
    if (!thread) return EAGAIN;
    *thread = {0, now, ++tickets, nullptr, living, {}, routine, argument};
    if (int error = REAL(pthread_create)(handle, how, startThread, thread)) return free(thread), error;
    thread->handle = *handle;
    living = thread;
    return 0;
}
int pthread_join(pthread_t handle, void **result) {
    while (isLiving(handle)) waitOn(&living);
    return REAL(pthread_join)(handle, result);
}
int sched_yield() noexcept { return spend(YIELD_NS), 0; }

int pthread_mutex_lock(pthread_mutex_t *lock) noexcept { return take(lock, pthread_mutex_trylock); }
int pthread_mutex_timedlock(pthread_mutex_t *lock, const timespec *end) noexcept { return take(lock, pthread_mutex_trylock, end); }
int pthread_mutex_clocklock(pthread_mutex_t *lock, clockid_t, const timespec *end) noexcept { return take(lock, pthread_mutex_trylock, end); }
int pthread_mutex_unlock(pthread_mutex_t *lock) noexcept { return give(lock, REAL(pthread_mutex_unlock)); }

int pthread_rwlock_rdlock(pthread_rwlock_t *lock) noexcept { return take(lock, pthread_rwlock_tryrdlock); }
int pthread_rwlock_wrlock(pthread_rwlock_t *lock) noexcept { return take(lock, pthread_rwlock_trywrlock); }
int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t, const timespec *end) noexcept { return take(lock, pthread_rwlock_tryrdlock, end); }
int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t, const timespec *end) noexcept { return take(lock, pthread_rwlock_trywrlock, end); }
int pthread_rwlock_unlock(pthread_rwlock_t *lock) noexcept { return give(lock, REAL(pthread_rwlock_unlock)); }

int pthread_spin_lock(pthread_spinlock_t *lock) noexcept { return take(lock, pthread_spin_trylock); }
int pthread_spin_unlock(pthread_spinlock_t *lock) noexcept { return give(lock, REAL(pthread_spin_unlock)); }

int sem_wait(sem_t *semaphore) { return takeUnit(semaphore, nullptr); }
int sem_timedwait(sem_t *semaphore, const timespec *end) { return takeUnit(semaphore, end); }
int sem_post(sem_t *semaphore) noexcept { return give(semaphore, REAL(sem_post)); }

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock) { return awaitSignal(condition, lock, nullptr); }
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock, const timespec *end) { return awaitSignal(condition, lock, end); }
int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t, const timespec *end) { return awaitSignal(condition, lock, end); }
int pthread_cond_signal(pthread_cond_t *condition) noexcept { return wake(condition, 1), 0; }
int pthread_cond_broadcast(pthread_cond_t *condition) noexcept { return wake(condition), 0; }

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *, unsigned size) noexcept {
    return *(Barrier *)barrier = {size, 0}, size ? 0 : EINVAL;
}
int pthread_barrier_wait(pthread_barrier_t *barrier) noexcept { return ((Barrier *)barrier)->pass() ? PTHREAD_BARRIER_SERIAL_THREAD : 0; }
int pthread_barrier_destroy(pthread_barrier_t *) noexcept { return 0; }

int pthread_once(pthread_once_t *state, void (*routine)()) {
    enum { FRESH, RUNNING, DONE };
    while (*state == RUNNING) waitOn(state);
    if (*state == DONE) return 0;
    // A routine that throws is tried again.
    struct Ending {
        pthread_once_t *state, outcome;
        ~Ending() { *state = outcome, wake(state); }
    } ending = {state, FRESH};
    *state = RUNNING;
    routine();
    ending.outcome = DONE;
    return 0;
}

long syscall(long number, ...) noexcept {
    long word[6];
    va_list words;
    va_start(words, number);
    for (long &each : word) each = va_arg(words, long);
    va_end(words);
    long result = number == SYS_futex ? futex((int *)word[0], word[1], word[2], (timespec *)word[3])
                                      : systemCall(number, word[0], word[1], word[2], word[3], word[4], word[5]);
    return result < 0 && result > -4096 ? (errno = -result, -1) : result;
}

// Nothing else of the real machine may steer a program.
int get_nprocs() noexcept { return cores(); }
long sysconf(int name) noexcept { return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? cores() : REAL(sysconf)(name); }
WEAK time_t time(time_t *copy) noexcept {
    time_t seconds = shownTime(CLOCK_REALTIME) / BILLION;
    return copy ? *copy = seconds : seconds;
}
}
