// Linked into a program for a real GPU: records its trace through CUPTI, and tells the runner of it at exit.
// `runtime/measured.rs` is the other end.
#include <cxxabi.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "link.h"

namespace warpschool {
namespace {

// CUPTI's headers are packaged apart from its library. These are the fields of CUPTI 13 that we read.
namespace cupti {
enum : uint32_t { MEMCPY = 1, MEMSET = 2, CONTEXT = 9, CONCURRENT_KERNEL = 10, PEER_MEMCPY = 22 };
enum : uint8_t { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, HOST_TO_ARRAY = 3, ARRAY_TO_HOST = 4 };
enum : uint32_t { RUNTIME_CALLS = 2, ON_ENTRY = 0, FORCED_FLUSH = 1 };

struct Context { uint32_t kind, id, device; uint16_t api, defaultStream; };
struct Transfer {
    uint32_t kind;
    uint8_t direction;
    uint64_t bytes, start, end;
    uint32_t device, context, stream, correlation, skipped[3], peerCorrelation;
};
struct Kernel {
    uint32_t kind, skipped[3];
    uint64_t start, end, completed;
    uint32_t device, context, stream, shape[10], correlation;
    int64_t grid;
    const char *name;
};
struct Callback {
    uint32_t site;
    const char *function;
    void **parameters;
    const int *result;
    const char *symbol;
    void *context;
    uint32_t contextId;
    uint64_t *kept;
    uint32_t correlation;
};
static_assert(offsetof(Transfer, peerCorrelation) == 60 && offsetof(Kernel, name) == 104);

void *library;

template <class... Arguments> bool call(const char *name, Arguments... arguments) {
    auto function = (int (*)(Arguments...))dlsym(library, name);
    return function && function(arguments...) == 0;
}

uint64_t now() {
    static auto function = (int (*)(uint64_t *))dlsym(library, "cuptiGetTimestamp");
    uint64_t nanoseconds = 0;
    function(&nanoseconds);
    return nanoseconds;
}
}  // namespace cupti

enum Kind : Word { KERNEL, UPLOAD, DOWNLOAD, COPY, FILL, WAIT };
// Past these, events are only counted.
const size_t MAX_CALLS = 100000, MAX_EVENTS = 2 * MAX_CALLS;

struct HostCall {
    const char *function;
    Word thread, issued, returned;
    const std::vector<Word> *frames;
};

struct Event {
    uint32_t correlation;
    Word start, end;
    Kind kind;
    uint32_t device, stream;
    Word bytes;
    const std::string *kernel;
};

struct Recording {
    std::mutex lock;
    std::map<uint32_t, HostCall> calls;
    std::set<std::vector<Word>> stacks;
    std::map<std::string, std::string> kernelNames;
    std::vector<Event> events;
    // From CUPTI's numbers to the trace's.
    std::map<uint32_t, Word> streams;
    Word streamsMade = 0, threads = 0, omitted = 0;

    void add(const Event &event) {
        if (events.size() < MAX_EVENTS) events.push_back(event);
        else omitted++;
    }
} *recording;

// The stack at the last `<<<...>>>`. By the time of its launch, the innermost line of the program's own is the kernel's.
thread_local Call configured;

// "void space::scale<float>(float*)" is called "space::scale<float>".
std::string plainName(const char *symbol) {
    char *demangled = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
    if (!demangled) return symbol;
    std::string name = demangled;
    free(demangled);
    for (int depth = 0; name.size() > 1;) {
        depth += (name.back() == ')') - (name.back() == '(');
        name.pop_back();
        if (depth == 0) break;
    }
    return name.rfind("void ", 0) == 0 ? name.substr(5) : name;
}

void addRecord(const void *record) {
    using namespace cupti;
    auto &transfer = *(const Transfer *)record;
    auto &kernel = *(const Kernel *)record;
    if (transfer.kind == CONTEXT) {
        recording->streams[((const Context *)record)->defaultStream] = 0;
    } else if (kernel.kind == CONCURRENT_KERNEL) {
        std::string &name = recording->kernelNames[kernel.name];
        if (name.empty()) name = plainName(kernel.name);
        recording->add({kernel.correlation, kernel.start, kernel.end, KERNEL, kernel.device, kernel.stream, 0, &name});
    } else {
        Kind kind = transfer.kind == MEMSET ? FILL : COPY;
        if (transfer.kind == MEMCPY) {
            if (transfer.direction == HOST_TO_DEVICE || transfer.direction == HOST_TO_ARRAY) kind = UPLOAD;
            if (transfer.direction == DEVICE_TO_HOST || transfer.direction == ARRAY_TO_HOST) kind = DOWNLOAD;
        }
        uint32_t correlation = transfer.kind == PEER_MEMCPY ? transfer.peerCorrelation : transfer.correlation;
        recording->add({correlation, transfer.start, transfer.end, kind, transfer.device, transfer.stream, transfer.bytes, nullptr});
    }
}

void lendBuffer(uint8_t **buffer, size_t *bytes, size_t *maxRecords) {
    *buffer = (uint8_t *)malloc(*bytes = 1 << 20);
    *maxRecords = 0;
}

void takeBuffer(void *, uint32_t, uint8_t *buffer, size_t, size_t validBytes) {
    std::lock_guard<std::mutex> hold(recording->lock);
    for (void *record = nullptr; cupti::call("cuptiActivityGetNextRecord", buffer, validBytes, &record);) addRecord(record);
    free(buffer);
}

void tellRunner() {
    cupti::call("cuptiActivityFlushAll", cupti::FORCED_FLUSH);
    std::lock_guard<std::mutex> hold(recording->lock);
    auto &events = recording->events;
    std::sort(events.begin(), events.end(), [](const Event &a, const Event &b) {
        return std::make_pair(a.correlation, a.start) < std::make_pair(b.correlation, b.start);
    });
    // Time counts from the first call, so that the driver's start does not dwarf the rest.
    Word zero = UINT64_MAX;
    for (auto &call : recording->calls) zero = std::min(zero, call.second.issued);
    for (const Event &event : events) {
        auto found = recording->calls.find(event.correlation);
        // Work that had not ended has no times.
        if (found == recording->calls.end() || event.end == 0) {
            recording->omitted++;
            continue;
        }
        const HostCall &host = found->second;
        if (event.kind != WAIT && !recording->streams.count(event.stream)) recording->streams[event.stream] = ++recording->streamsMade;
        const char *name = event.kernel ? event.kernel->c_str() : host.function;
        // With per-thread streams, a function's name has a suffix such as `_ptsz`.
        Word length = strcspn(name, event.kernel ? "" : "_");
        Call message;
        strcpy(message.name, "measured");
        std::copy(host.frames->begin(), host.frames->end(), message.frames);
        for (Word word : {(Word)event.kind, (Word)name, length, (Word)event.device, recording->streams[event.stream], host.thread, event.bytes}) message.add(word);
        for (Word time : {host.issued, host.returned, event.start, event.end}) message.add(std::max(time, zero) - zero);
        send(message);
    }
    Call last("omitted");
    last.add(recording->omitted);
    send(last);
}

void onCall(void *, uint32_t, uint32_t, const cupti::Callback *call) {
    auto has = [&](const char *part) { return strstr(call->function, part) != nullptr; };
    bool isWait = has("Synchronize"), makesStream = has("StreamCreate");
    if (!(isWait || makesStream || has("Launch") || has("Memcpy") || has("Memset"))) return;
    uint64_t now = cupti::now();
    if (call->site == cupti::ON_ENTRY) return void(*call->kept = now);
    Call here = has("LaunchKernel") ? std::exchange(configured, {}) : Call();
    if (*call->result != 0) return;
    // Asked for this late, it runs before the runtime's own clean-up.
    [[maybe_unused]] static int atExit = atexit(tellRunner);
    uint32_t stream = 0;
    if (makesStream && !cupti::call("cuptiGetStreamId", nullptr, **(void ***)call->parameters, &stream)) return;
    if (!here.frames[0]) here = Call(call->function);
    std::lock_guard<std::mutex> hold(recording->lock);
    if (makesStream) return void(recording->streams[stream] = ++recording->streamsMade);
    thread_local Word thread = recording->threads++;
    if (isWait) recording->add({call->correlation, *call->kept, now, WAIT, 0, 0, 0, nullptr});
    if (recording->calls.size() == MAX_CALLS) return;
    auto stack = recording->stacks.emplace(std::begin(here.frames), std::end(here.frames)).first;
    recording->calls[call->correlation] = {call->function, thread, *call->kept, now, &*stack};
}

__attribute__((constructor(102))) void startRecording() {
    using namespace cupti;
    const char *path = getenv("WARPSCHOOL_CUPTI");
    if (!path || !(library = dlopen(path, RTLD_NOW))) return;
    // Never freed, since CUPTI's threads outlive the program's destructors.
    recording = new Recording;
    void *subscriber;
    if (!call("cuptiSubscribe", &subscriber, onCall, nullptr) || !call("cuptiActivityRegisterCallbacks", lendBuffer, takeBuffer)) return;
    call("cuptiEnableDomain", 1u, subscriber, RUNTIME_CALLS);
    for (uint32_t kind : {CONTEXT, MEMCPY, PEER_MEMCPY, MEMSET, CONCURRENT_KERNEL}) call("cuptiActivityEnable", kind);
}

}  // namespace

struct Shape { unsigned x, y, z; };

extern "C" unsigned __real___cudaPushCallConfiguration(Shape, Shape, size_t, void *);

// `nvcc.rs` has the linker put this in front of the runtime's function.
extern "C" unsigned __wrap___cudaPushCallConfiguration(Shape grid, Shape block, size_t sharedBytes, void *stream) {
    if (recording) configured = Call("<<<...>>>");
    return __real___cudaPushCallConfiguration(grid, block, sharedBytes, stream);
}

}  // namespace warpschool
