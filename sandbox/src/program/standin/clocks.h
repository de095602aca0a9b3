// How a program's time passes. `shared_clock.cpp` has it for whole programs, and `turns.cpp` for exercises.
#pragma once
#include <driver_types.h>
#include <time.h>

#include "link.h"

namespace warpschool {

const int64_t BILLION = 1000000000, NEVER = INT64_MAX;

// Saturates, since a program may ask to wait for ever.
inline int64_t nanosecondsOf(timespec time) {
    return time.tv_sec >= NEVER / BILLION - 1 ? NEVER : time.tv_sec * BILLION + time.tv_nsec;
}

inline Call sleepCall(timespec length) {
    Call call("sleep");
    call.add(nanosecondsOf(length));
    return call;
}

// Makes a call, and lets its virtual time pass.
cudaError_t sendTimed(const Call &call);
// Negative for a clock that there is not.
int64_t shownTime(clockid_t clock);
int sleepFor(timespec length, timespec *left);

}  // namespace warpschool
