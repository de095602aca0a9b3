// Calls a student's function on one case. Each parameter comes from NAME.in, and each buffer leaves in NAME.out.
// It shares the student's address space, so nothing that it writes is trusted.

#include <cstdio>
#include <cstdlib>

// Absent on a real GPU, where work takes the time that it takes.
extern "C" __attribute__((weak)) void warpschoolCpuWork(const char*, double, const void*, std::size_t);

// The runner knows the given code by the address to which this call returns, so it must not become a jump.
__attribute__((always_inline)) static inline void cpu_work(const char* name, double nanoseconds, const void* results,
                                                           std::size_t count) {
    if (warpschoolCpuWork) warpschoolCpuWork(name, nanoseconds, results, count);
    __asm__ volatile("");
}

#include "given.cpp"

namespace {

struct File {
    const char* output_name;
    long bytes;
    void* contents;

    File(const char* input_name, const char* output_name) : output_name(output_name) {
        std::FILE* file = std::fopen(input_name, "rb");
        if (!file) std::abort();
        std::fseek(file, 0, SEEK_END);
        bytes = std::ftell(file);
        std::rewind(file);
        contents = std::malloc(bytes);
        if (std::fread(contents, bytes, 1, file) != 1) std::abort();
        std::fclose(file);
    }

    ~File() {
        if (std::FILE* file = std::fopen(output_name, "wb")) {
            std::fwrite(contents, bytes, 1, file);
            std::fclose(file);
        }
    }

    template <typename T> T* as() { return static_cast<T*>(contents); }
};

}  // namespace

// The function may or may not be extern "C".
__attribute__((weak)) void $NAME($PARAMETERS);
__attribute__((weak)) void unmangled($PARAMETERS) __asm__("$NAME");

int main() {
    auto function = $NAME ? $NAME : unmangled;
    if (!function) return $NO_FUNCTION;
    File files[] = {$FILES};
    function($ARGUMENTS);
}
