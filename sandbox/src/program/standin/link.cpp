// Linked into every program: the line to the runner, and the handler that tells it of crashes.
#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

namespace warpschool {
namespace {

// `program/mod.rs` hands over these descriptors.
enum { RUNNER = 29, SHARED_PAGES = 30, FOLDER_SOCKET = 31 };
enum Command : Word { REPLY, READ, WRITE, PRINT, MAP, UNMAP, PROTECT, RUN, MEASURE, EXIT };
enum Message : Word { CALL, DATA, RETURNED };

pthread_mutex_t line = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
char buffer[64 << 10];
// While this thread is in the middle of a call, a signal handler cannot start another.
thread_local bool isTalking;
thread_local sigjmp_buf *volatile attempting;

[[noreturn]] void leave() {
    fflush(stdout);
    _exit(1);
}

void put(const void *bytes, size_t count) {
    for (const char *next = (const char *)bytes; count;) {
        long done = syscall(SYS_sendto, RUNNER, next, count, MSG_NOSIGNAL, 0, 0);
        if (done > 0) next += done, count -= done;
        else if (errno != EINTR) leave();
    }
}

void get(void *bytes, size_t count) {
    for (char *next = (char *)bytes; count;) {
        long done = syscall(SYS_read, RUNNER, next, count);
        if (done > 0) next += done, count -= done;
        else if (done == 0 || errno != EINTR) leave();
    }
}

// The program's pointers and its stack may be wild, and a crash on them would leave the runner untold.
template <class Step> bool attempt(Step step) {
    sigjmp_buf escape;
    if (sigsetjmp(escape, 0)) return attempting = nullptr, false;
    attempting = &escape;
    __asm__ volatile("" ::: "memory");
    step();
    __asm__ volatile("" ::: "memory");
    attempting = nullptr;
    return true;
}

// Moves the bytes of a READ, WRITE or PRINT. Returns false if the program's memory refused them.
bool move(Word command, char *memory, size_t count) {
    bool isValid = true;
    if (command == READ) {
        Word data = DATA;
        put(&data, sizeof data);
    }
    for (size_t done = 0; done < count; done += sizeof buffer) {
        size_t piece = count - done < sizeof buffer ? count - done : sizeof buffer;
        if (command == READ) {
            isValid = isValid && attempt([&] { memcpy(buffer, memory + done, piece); });
            put(buffer, piece);
        } else {
            get(buffer, piece);
            if (command == PRINT) fwrite(buffer, 1, piece, stdout);
            else isValid = isValid && attempt([&] { memcpy(memory + done, buffer, piece); });
        }
    }
    if (command == READ) {
        Word verdict = isValid;
        put(&verdict, sizeof verdict);
    }
    return isValid;
}

void noteFrames(Call &call) {
    struct Walk { Word *next, *end; } walk = {call.frames, call.frames + sizeof call.frames / sizeof(Word)};
    _Unwind_Backtrace(
        [](_Unwind_Context *context, void *state) {
            Walk &walk = *(Walk *)state;
            int isInterrupted;
            // A return address lies just after its call.
            Word address = _Unwind_GetIPInfo(context, &isInterrupted);
            *walk.next++ = address - !isInterrupted;
            return walk.next == walk.end ? _URC_END_OF_STACK : _URC_NO_REASON;
        },
        &walk);
}

void onSignal(int number, siginfo_t *facts, void *context) {
    if (attempting) siglongjmp(*attempting, 1);
    if (!isTalking) {
        const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
        Call fault("signal");
        fault.add(number);
        fault.add((Word)facts->si_addr);
        fault.add(registers[REG_TRAPNO]);
        fault.add(registers[REG_ERR] >> 1 & 1);
        fault.add(registers[REG_RSP]);
        fault.add(freeing);
        for (int index = REG_R8; index < REG_RSP; index++) fault.add(registers[index]);
        // The runner guards pages on which the GPU is still at work, and has now lifted the guard.
        if (send(fault).code == 0) return;
    }
    signal(number, SIG_DFL);
    raise(number);
}

// The jail's files vanish with it, unless someone outside holds their folder open.
void handOverFolder() {
    int folder = open(".", O_RDONLY | O_DIRECTORY);
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof folder)] = {};
    iovec byte = {buffer, 1};
    msghdr message = {nullptr, 0, &byte, 1, control, sizeof control, 0};
    cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = {CMSG_LEN(sizeof folder), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &folder, sizeof folder);
    sendmsg(FOLDER_SOCKET, &message, MSG_NOSIGNAL);
    close(folder);
    close(FOLDER_SOCKET);
}

__attribute__((constructor(101))) void start() {
    // As on a terminal, so that a crash or a limit loses no finished line.
    setvbuf(stdout, nullptr, _IOLBF, 0);
    handOverFolder();
    static char spareStack[256 << 10];
    stack_t stack = {spareStack, 0, sizeof spareStack};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (int number : crashes) sigaction(number, &action, nullptr);
}

// Runs after the program's own destructors, which may still free memory.
__attribute__((destructor(101))) void finish() {
    if (!isTalking) send(Call("exit"));
}

}  // namespace

Word (*heapBytesAt)(Word) = [](Word) -> Word { return 0; };

int64_t now;
__thread volatile Word freeing;

// Trying first costs no virtual time, where locking does.
Hold::Hold() {
    if (pthread_mutex_trylock(&line)) pthread_mutex_lock(&line);
}
Hold::~Hold() { pthread_mutex_unlock(&line); }

Call::Call(const char *function) {
    strncpy(name, function, sizeof name - 1);
    attempt([this] { noteFrames(*this); });
}

Reply send(Call call) {
    if (isTalking) return {};
    int programErrno = errno;
    Hold hold;
    static Word threads;
    thread_local Word thread = threads++;
    call.message = CALL, call.thread = thread, call.time = now;
    isTalking = true;
    put(&call, offsetof(Call, count));

    for (bool isValid = true;;) {
        struct { Word command, a, b, c, d; } next;
        get(&next, sizeof next);
        switch (next.command) {
        case REPLY:
            isTalking = false;
            if (!isValid) {
                send(Call("wild pointer"));
                raise(SIGSEGV);
            }
            errno = programErrno;
            return {next.a, next.b};
        case READ:
        case WRITE:
        case PRINT:
            isValid &= move(next.command, (char *)next.a, next.b);
            break;
        case MAP: {
            int flags = MAP_SHARED | MAP_FIXED_NOREPLACE;
            Word answer[] = {DATA, mmap((void *)next.a, next.b, PROT_READ | PROT_WRITE, flags, SHARED_PAGES, next.c) != MAP_FAILED};
            put(answer, sizeof answer);
            break;
        }
        case MEASURE: {
            Word answer[] = {DATA, heapBytesAt(next.a), true};
            put(answer, sizeof answer);
            break;
        }
        case UNMAP:
            munmap((void *)next.a, next.b);
            break;
        case PROTECT:
            mprotect((void *)next.a, next.b, next.c);
            break;
        case RUN: {
            isTalking = false;
            ((void (*)(Word, Word, Word))next.a)(next.b, next.c, next.d);
            isTalking = true;
            Word returned = RETURNED;
            put(&returned, sizeof returned);
            break;
        }
        default:
            leave();
        }
    }
}

}  // namespace warpschool
