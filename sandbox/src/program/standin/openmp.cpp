// The calls that GCC makes for OpenMP's directives, on the turns of `turns.cpp`. GCC's own library waits in ways
// that cannot be replaced. What is missing here does not link, and is reported as unsupported.
#include <deque>

namespace warpschool {
namespace {

// The turns of a loop, or the sections, that a team shares out as its threads ask for them.
struct Share {
    Word start, end, step, count, chunk;
    bool isGuided;
    Word taken = 0;
    unsigned threadsDone = 0;
};

template <class Index> Share loop(bool isUpward, Index start, Index end, Index step, Index chunk, bool isGuided) {
    Word length = isUpward ? (Word)end - start : (Word)start - end, stride = isUpward ? step : -step;
    Word count = (isUpward ? start < end : start > end) ? (length - 1) / stride + 1 : 0;
    return {(Word)start, (Word)end, (Word)step, count, chunk > 0 ? (Word)chunk : 1, isGuided};
}

struct Team {
    void (*body)(void *);
    void *data;
    unsigned size;
    Barrier barrier = {size, 0};
    unsigned working = 0;
    // With `nowait`, threads may be in different constructs at once.
    std::deque<Share> shares;
    Word sharesDone = 0, singlesTaken = 0;
    void *copied = nullptr;
};

// A thread's place in its team.
struct Member {
    Team *team;
    unsigned number = 0, wantedThreads = 0;
    bool isInParallel = false;
    Word sharesMet = 0, singlesMet = 0;
};

thread_local Member *innermost;

Member &member() {
    thread_local Team alone = {nullptr, nullptr, 1};
    thread_local Member outside = {&alone};
    return innermost ? *innermost : outside;
}

// Helpers outlive a region, so that a thread keeps its current device and its lane of the timeline.
struct Helper {
    Member place;
    Helper *next;
};
Helper *helpers;

void *help(void *argument) {
    Member &place = ((Helper *)argument)->place;
    for (innermost = &place;; place.team = nullptr) {
        while (!place.team) waitOn(&place);
        place.team->body(place.team->data);
        if (--place.team->working == 0) wake(&place.team->working);
    }
}

// Returns null past the limit on threads.
Helper *idleHelper() {
    Helper **link = &helpers;
    while (*link && (*link)->place.team) link = &(*link)->next;
    if (*link) return *link;
    pthread_t handle;
    Helper *made = new Helper{};
    if (pthread_create(&handle, nullptr, help, made)) return delete made, nullptr;
    return *link = made;
}

unsigned maxThreads() { return member().wantedThreads ? member().wantedThreads : cores(); }

// With `first`, the team starts inside a loop. A region within a region has one thread.
void parallel(void (*body)(void *), void *data, unsigned threads, const Share *first = nullptr) {
    Member *outer = &member();
    threads = outer->isInParallel ? 1 : threads ? threads : maxThreads();
    Team team = {body, data, 1};
    if (first) team.shares.push_back(*first);
    Member own = {&team, 0, outer->wantedThreads, outer->isInParallel || threads > 1, team.shares.size()};
    for (Helper *helper; team.size < threads && (helper = idleHelper()); team.size++) {
        helper->place = own;
        helper->place.number = team.size;
        wake(&helper->place);
    }
    team.barrier.size = team.size, team.working = team.size - 1;
    innermost = &own;
    body(data);
    while (team.working) waitOn(&team.working);
    innermost = outer;
}

void enter(Share share) {
    Team &team = *member().team;
    if (member().sharesMet++ == team.sharesDone + team.shares.size()) team.shares.push_back(share);
}

Share &currentShare() { return member().team->shares[member().sharesMet - 1 - member().team->sharesDone]; }

template <class Index> bool nextChunk(Index *from, Index *to) {
    Share &share = currentShare();
    Word left = share.count - share.taken, threads = member().team->size;
    if (!left) return false;
    Word guided = share.isGuided ? (left + threads - 1) / threads : 0, chunk = guided > share.chunk ? guided : share.chunk;
    *from = share.start + share.taken * share.step;
    share.taken += chunk < left ? chunk : left;
    *to = share.taken == share.count ? share.end : share.start + share.taken * share.step;
    return true;
}

void leaveShare() {
    Team &team = *member().team;
    if (++currentShare().threadsDone == team.size) team.shares.pop_front(), team.sharesDone++;
}

Share sections(unsigned count) { return loop<long>(true, 1, count + 1, 1, 1, false); }

int tryLock(int *word) { return *word ? EBUSY : (*word = 1, 0); }
void lock(void *word) { take((int *)word, tryLock); }
void unlock(void *word) { *(int *)word = 0, wake(word); }
int criticalLock, atomicLock;

}  // namespace
}  // namespace warpschool

using Unsigned = unsigned long long;

// `schedule(runtime)` has no chunk among its parameters, and is dynamic.
#define SCHEDULE(name, isGuided, chunk, ...)                                                                           \
    bool GOMP_loop_##name##_next(long *from, long *to) { return nextChunk(from, to); }                                 \
    bool GOMP_loop_ull_##name##_next(Unsigned *from, Unsigned *to) { return nextChunk(from, to); }                     \
    bool GOMP_loop_##name##_start(long start, long end, long step, ##__VA_ARGS__, long *from, long *to) {              \
        return enter(loop<long>(step > 0, start, end, step, chunk, isGuided)), nextChunk(from, to);                    \
    }                                                                                                                  \
    bool GOMP_loop_ull_##name##_start(bool isUpward, Unsigned start, Unsigned end, Unsigned step, ##__VA_ARGS__,       \
                                      Unsigned *from, Unsigned *to) {                                                  \
        return enter(loop<Unsigned>(isUpward, start, end, step, chunk, isGuided)), nextChunk(from, to);                \
    }                                                                                                                  \
    void GOMP_parallel_loop_##name(void (*body)(void *), void *data, unsigned threads, long start, long end,           \
                                   long step, ##__VA_ARGS__) {                                                         \
        Share first = loop<long>(step > 0, start, end, step, chunk, isGuided);                                         \
        parallel(body, data, threads, &first);                                                                         \
    }

extern "C" {

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads) { parallel(body, data, threads); }
void GOMP_barrier() { member().team->barrier.pass(); }

SCHEDULE(dynamic, false, chunk, long chunk)
SCHEDULE(nonmonotonic_dynamic, false, chunk, long chunk)
SCHEDULE(guided, true, chunk, long chunk)
SCHEDULE(nonmonotonic_guided, true, chunk, long chunk)
SCHEDULE(runtime, false, 1)
SCHEDULE(nonmonotonic_runtime, false, 1)
SCHEDULE(maybe_nonmonotonic_runtime, false, 1)
void GOMP_loop_end_nowait() { leaveShare(); }
void GOMP_loop_end() { leaveShare(), GOMP_barrier(); }

unsigned GOMP_sections_next() {
    long section, end;
    return nextChunk(&section, &end) ? section : 0;
}
unsigned GOMP_sections_start(unsigned count) { return enter(sections(count)), GOMP_sections_next(); }
void GOMP_parallel_sections(void (*body)(void *), void *data, unsigned threads, unsigned count) {
    Share first = sections(count);
    parallel(body, data, threads, &first);
}
void GOMP_sections_end_nowait() { GOMP_loop_end_nowait(); }
void GOMP_sections_end() { GOMP_loop_end(); }

bool GOMP_single_start() {
    Word &taken = member().team->singlesTaken;
    return member().singlesMet++ == taken && ++taken;
}
void *GOMP_single_copy_start() { return GOMP_single_start() ? nullptr : (GOMP_barrier(), member().team->copied); }
void GOMP_single_copy_end(void *data) { member().team->copied = data, GOMP_barrier(); }

void GOMP_critical_start() { lock(&criticalLock); }
void GOMP_critical_end() { unlock(&criticalLock); }
void GOMP_critical_name_start(void **name) { lock(name); }
void GOMP_critical_name_end(void **name) { unlock(name); }
void GOMP_atomic_start() { lock(&atomicLock); }
void GOMP_atomic_end() { unlock(&atomicLock); }

void omp_init_lock(int *word) { *word = 0; }
void omp_destroy_lock(int *) {}
void omp_set_lock(int *word) { lock(word); }
void omp_unset_lock(int *word) { unlock(word); }
int omp_test_lock(int *word) { return spend(LOCK_NS), tryLock(word) == 0; }

int omp_get_thread_num() { return member().number; }
int omp_get_num_threads() { return member().team->size; }
int omp_get_max_threads() { return maxThreads(); }
int omp_get_num_procs() { return cores(); }
int omp_in_parallel() { return member().isInParallel; }
void omp_set_num_threads(int count) { member().wantedThreads = count > 0 ? count : 1; }
// A team is never made smaller of the runtime's own accord.
void omp_set_dynamic(int) {}
int omp_get_dynamic() { return 0; }
double omp_get_wtime() { return shownTime(CLOCK_MONOTONIC) * 1e-9; }
double omp_get_wtick() { return 1e-9; }
}
