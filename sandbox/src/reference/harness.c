// Calls one function of an author's reference. `mod.rs` writes the request and reads the reply.
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

enum { REPLY = 3, MAX_ARGUMENTS = 128, FRAMES = 32, PAGE = 4096, GUARD = 1 << 20 };

// Generated. It may point an argument at other bytes, as for a vector.
double warpschool_call(long function, char** data, unsigned long* bytes);

static struct { uint64_t function, cpu_seconds, guards_starts, count; } request;
static struct { int64_t signal, argument, offset; uint64_t frames[FRAMES]; } ending = {0, -1, 0, {0}};
static char *data[MAX_ARGUMENTS], *starts[MAX_ARGUMENTS];
static unsigned long bytes[MAX_ARGUMENTS];
static uint64_t is_result[MAX_ARGUMENTS];

static void take(void* into, size_t count) {
    if (fread(into, 1, count, stdin) != count) _exit(1);
}

static void give(const void* from, size_t count) {
    for (size_t done = 0; done < count;) {
        ssize_t written = write(REPLY, (const char*)from + done, count - done);
        if (written <= 0) _exit(1);
        done += written;
    }
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context* context, void* count) {
    int is_exact = 0, *used = count;
    uint64_t address = _Unwind_GetIPInfo(context, &is_exact);
    // A return address may belong to the line after the call.
    ending.frames[(*used)++] = address - !is_exact;
    return *used < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void report(int signal, siginfo_t* details, void* context) {
    int used = 0;
    (void)context;
    ending.signal = signal;
    for (uint64_t each = 0; each < request.count && signal == SIGSEGV; each++) {
        int64_t offset = (char*)details->si_addr - starts[each];
        if (offset >= -GUARD && offset < (int64_t)bytes[each] + GUARD) {
            ending.argument = each;
            ending.offset = offset;
        }
    }
    _Unwind_Backtrace(note_frame, &used);
    give(&ending, sizeof ending);
    _exit(0);
}

// One end of the argument touches pages that cannot be used. Beyond the other end lie NaNs.
static char* guarded(size_t count) {
    size_t room = (count + PAGE - 1) / PAGE * PAGE;
    char* pages = mmap(NULL, room + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + GUARD, room, PROT_READ | PROT_WRITE)) _exit(1);
    memset(pages + GUARD, 0xff, room);
    return pages + GUARD + (request.guards_starts ? 0 : room - count);
}

static void catch_signals(void) {
    static char stack[1 << 16];
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigfillset(&action.sa_mask);
    for (size_t each = 0; each < sizeof signals / sizeof *signals; each++) sigaction(signals[each], &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {.tv_sec = request.cpu_seconds}}, NULL);
}

// The linker puts this in place of `time`. It stands still, so that grades repeat. It differs between the two runs
// that are compared, so that `srand(time(0))` is always refused, and not only where a second passes between them.
time_t __wrap_time(time_t* into) {
    time_t now = 1000000000 + request.guards_starts;
    if (into) *into = now;
    return now;
}

// The linker starts this in place of any `main` that the author has kept for tests.
int __wrap_main(void) {
    take(&request, sizeof request);
    if (request.count > MAX_ARGUMENTS) return 1;
    for (uint64_t each = 0; each < request.count; each++) {
        take(&is_result[each], sizeof *is_result);
        take(&bytes[each], sizeof *bytes);
        starts[each] = data[each] = guarded(bytes[each]);
        take(data[each], bytes[each]);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    catch_signals();
    double figure = warpschool_call(request.function, data, bytes);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);

    give(&ending, sizeof ending);
    give(&figure, sizeof figure);
    for (uint64_t each = 0; each < request.count; each++) {
        if (!is_result[each]) bytes[each] = 0;
        give(&bytes[each], sizeof *bytes);
        give(data[each], bytes[each]);
    }
    _exit(0);
}
