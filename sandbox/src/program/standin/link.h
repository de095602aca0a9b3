// A program's line to the runner, which is in another jail. `runtime/wire.rs` is the other end.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace warpschool {

using Word = uint64_t;

struct Call {
    Word message = 0, thread = 0, time = 0;
    char name[64] = {};
    Word words[32] = {};
    // The stack on which the call was made, innermost first.
    Word frames[64] = {};
    Word count = 0;

    Call() = default;
    explicit Call(const char *name);
    void add(Word word) { words[count++] = word; }
};

struct Reply {
    Word code;
    // Virtual time that the call took.
    Word nanoseconds;
};

// The virtual time of the thread that runs, where each has its own, or else 0.
extern int64_t now;

// Does what the runner asks until it replies.
Reply send(Call call);

// The size that `malloc` was asked for, if this is the start of a block that is remembered, or else 0.
extern Word (*heapBytesAt)(Word address);

// The pointer that this thread is in the middle of giving to `free`, or else 0.
extern __thread volatile Word freeing;

// Holds the line for one thread, which may take it again.
struct Hold {
    Hold();
    ~Hold();
};

}  // namespace warpschool
