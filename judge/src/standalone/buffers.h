// What an element holds until something writes it: as a float, a NaN.
#define WS_UNSET 0x7fa5a5a5u

typedef enum { WS_F32, WS_I32, WS_U32 } ws_type;

// An array of 4-byte numbers, with a copy on the host and one on the device.
typedef struct {
    const char* name;
    ws_type type;
    size_t count;
    unsigned* host;
    ws_memory device;
} ws_buffer;

ws_buffer ws_make(const char* name, ws_type type, size_t count, unsigned fill) {
    ws_buffer buffer = {name, type, count, (unsigned*)malloc(4 * count), {0}};
    for (size_t i = 0; i < count; i++) buffer.host[i] = fill;
    return buffer;
}

// Turns lines of base64 into bytes.
void* ws_decode(void* to, const char* const* lines) {
    const char* digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned char* next = (unsigned char*)to;
    for (; *lines; lines++) {
        unsigned bits = 0, held = 0;
        for (const char* digit = *lines; *digit; digit++) {
            bits = bits << 6 | (unsigned)(strchr(digits, *digit) - digits);
            held += 6;
            if (held >= 8) *next++ = (unsigned char)(bits >> (held -= 8));
        }
    }
    return to;
}

// One double for each element of the buffer.
double* ws_doubles(const ws_buffer* buffer, const char* const* lines) {
    return (double*)ws_decode(malloc(8 * buffer->count), lines);
}

double ws_element(const ws_buffer* buffer, size_t i) {
    float number;
    memcpy(&number, &buffer->host[i], 4);
    if (buffer->type == WS_F32) return number;
    return buffer->type == WS_I32 ? (double)(int)buffer->host[i] : (double)buffer->host[i];
}

// Prints how the buffer compares, and gives how many elements are wrong. An expected NaN allows anything.
// An element may be off by `allowed`, or by its own entry of `allowed_each`.
size_t ws_compare(const ws_buffer* buffer, const char* const* lines, double allowed, const double* allowed_each) {
    double* expected = ws_doubles(buffer, lines);
    double largest = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < buffer->count; i++) {
        if (expected[i] != expected[i]) continue;
        double actual = ws_element(buffer, i), error = fabs(actual - expected[i]);
        if (error <= (allowed_each ? allowed_each[i] : allowed)) {
            largest = fmax(largest, error);
        } else if (wrong++ == 0) {
            if (buffer->host[i] == WS_UNSET) printf("%s[%zu] was never written", buffer->name, i);
            else printf("%s[%zu] is %.10g", buffer->name, i, actual);
            printf(", but should be %.10g.\n", expected[i]);
        }
    }
    if (wrong) printf("%s: %zu of %zu elements are wrong.\n", buffer->name, wrong, buffer->count);
    else printf("%s: %zu elements, off by at most %.3g.\n", buffer->name, buffer->count, largest);
    free(expected);
    return wrong;
}

size_t ws_check(const ws_buffer* buffer, const char* const* expected, double allowed) {
    return ws_compare(buffer, expected, allowed, NULL);
}

size_t ws_check_each(const ws_buffer* buffer, const char* const* expected, const char* const* allowed) {
    double* allowed_each = ws_doubles(buffer, allowed);
    size_t wrong = ws_compare(buffer, expected, 0, allowed_each);
    free(allowed_each);
    return wrong;
}

size_t ws_check_finite(const ws_buffer* buffer, const char* const* expected) {
    printf("%s is only checked to be finite: the exercise judges it by a residual, which is not here.\n", buffer->name);
    return ws_compare(buffer, expected, 1e300, NULL);
}

// For rows that may come in any order: each must match an expected row of its own, exactly.
size_t ws_check_rows(const ws_buffer* buffer, const char* const* lines, size_t width) {
    double* expected = ws_doubles(buffer, lines);
    char* is_taken = (char*)calloc(buffer->count, 1);
    size_t wrong = 0;
    for (size_t row = 0; row < buffer->count; row += width) {
        if (expected[row] != expected[row]) continue;
        size_t matched = 0;
        for (size_t other = 0; other < buffer->count && matched < width; other += width) {
            if (is_taken[other]) continue;
            for (matched = 0; matched < width; matched++) {
                if (ws_element(buffer, row + matched) != expected[other + matched]) break;
            }
            is_taken[other] = matched == width;
        }
        wrong += matched < width;
    }
    printf("%s: %zu of %zu rows are wrong, in any order.\n", buffer->name, wrong, buffer->count / width);
    free(is_taken);
    free(expected);
    return wrong;
}
