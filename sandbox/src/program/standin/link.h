// A program's line to the runner, which is in another jail. `runtime/wire.rs` is the other end.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace warpschool {

using Word = uint64_t;

struct Call {
    Word message = 0, thread = 0;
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

// Does what the runner asks until it replies.
Reply send(Call call);

// The size that `malloc` was asked for, if this is the start of a block that is remembered, or else 0.
extern Word (*heapBytesAt)(Word address);

// Holds the line for one thread, which may take it again.
struct Hold {
    Hold();
    ~Hold();
};

}  // namespace warpschool
