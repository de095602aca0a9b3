// The macros with which `builtins.h` writes each built-in function for all its types.
// In a body, `a`, `b` and `c` are the arguments, `T` is their type, and `I` and `U` are the signed and the
// unsigned integer of the same size.

#pragma clang system_header

// With no debug data of their own, built-ins are blamed on the line that calls them.
#define __FN static inline __attribute__((overloadable, always_inline, nodebug))

#define __FLOATS(M, ...) M(float, int, uint, __VA_ARGS__) M(double, long, ulong, __VA_ARGS__)
#define __FLOAT(M, ...) M(float, int, uint, __VA_ARGS__)
#define __WORDS(M, ...) M(int, int, uint, __VA_ARGS__) M(uint, int, uint, __VA_ARGS__)
#define __LONGS(M, ...) M(long, long, ulong, __VA_ARGS__) M(ulong, long, ulong, __VA_ARGS__)
#define __NARROW(M, ...) \
    M(char, char, uchar, __VA_ARGS__) M(uchar, char, uchar, __VA_ARGS__) M(short, short, ushort, __VA_ARGS__) \
    M(ushort, short, ushort, __VA_ARGS__) __WORDS(M, __VA_ARGS__)
#define __INTEGERS(M, ...) __NARROW(M, __VA_ARGS__) __LONGS(M, __VA_ARGS__)
#define __NUMBERS(M, ...) __INTEGERS(M, __VA_ARGS__) __FLOATS(M, __VA_ARGS__)

#define __VECTORS(M, ...) \
    M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define __WIDTHS(M, ...) M(, __VA_ARGS__) __VECTORS(M, __VA_ARGS__)
#define __HALVES(M, ...) \
    M(2, s0, s1, __VA_ARGS__) M(3, s01, s2, __VA_ARGS__) M(4, lo, hi, __VA_ARGS__) M(8, lo, hi, __VA_ARGS__) \
    M(16, lo, hi, __VA_ARGS__)
#define __WRITABLE(M, ...) M(__private, __VA_ARGS__) M(__global, __VA_ARGS__) M(__local, __VA_ARGS__)
#define __READABLE(M, ...) __WRITABLE(M, __VA_ARGS__) M(__constant, __VA_ARGS__)

#define __BODY(Ty, Si, Un, ...) { typedef Ty T; typedef Si I; typedef Un U; return __VA_ARGS__; }
#define __BITS (8 * sizeof(T))
#define __IS_SIGNED ((T)-1 < 0)
#define __LARGEST ((T)((U)-1 >> __IS_SIGNED))
#define __LEAST ((T)~__LARGEST)
#define __TINY ((T)(sizeof(T) == 4 ? 0x1p-80 : 0x1p-600))
#define __ABS __builtin_elementwise_abs

// A function of vectors is the function of their halves.
#define __SPLIT1(N, L, H, f, R, A) __FN R##N f(A##N a) { return (R##N)(f(a.L), f(a.H)); }
#define __SPLIT2(N, L, H, f, R, A, B) __FN R##N f(A##N a, B##N b) { return (R##N)(f(a.L, b.L), f(a.H, b.H)); }
#define __SPLIT3(N, L, H, f, R, A) \
    __FN R##N f(A##N a, A##N b, A##N c) { return (R##N)(f(a.L, b.L, c.L), f(a.H, b.H, c.H)); }

// Functions of each component. A form's name gives the type of the result, and then of the arguments.
#define __EACH1(Ty, Si, Un, f, R, ...) __FN R f(Ty a) __BODY(Ty, Si, Un, __VA_ARGS__) __HALVES(__SPLIT1, f, R, Ty)
#define __EACH2(Ty, Si, Un, f, R, B, ...) \
    __FN R f(Ty a, B b) __BODY(Ty, Si, Un, __VA_ARGS__) __HALVES(__SPLIT2, f, R, Ty, B)
#define __T_T(Ty, Si, Un, f, ...) __EACH1(Ty, Si, Un, f, Ty, __VA_ARGS__)
#define __U_T(Ty, Si, Un, f, ...) __EACH1(Ty, Si, Un, f, Un, __VA_ARGS__)
#define __INT_T(Ty, Si, Un, f, ...) __EACH1(Ty, Si, Un, f, int, __VA_ARGS__)
#define __T_U(Ty, Si, Un, f, ...) __EACH1(Un, Si, Un, f, Ty, __VA_ARGS__)
#define __T_TT(Ty, Si, Un, f, ...) __EACH2(Ty, Si, Un, f, Ty, Ty, __VA_ARGS__)
#define __U_TT(Ty, Si, Un, f, ...) __EACH2(Ty, Si, Un, f, Un, Ty, __VA_ARGS__)
#define __INT_TT(Ty, Si, Un, f, ...) __EACH2(Ty, Si, Un, f, int, Ty, __VA_ARGS__)
#define __T_TINT(Ty, Si, Un, f, ...) __EACH2(Ty, Si, Un, f, Ty, int, __VA_ARGS__)
#define __T_TTT(Ty, Si, Un, f, ...) \
    __FN Ty f(Ty a, Ty b, Ty c) __BODY(Ty, Si, Un, __VA_ARGS__) __HALVES(__SPLIT3, f, Ty, Ty)
#define EACH(f, types, form, ...) __##types(__##form, f, __VA_ARGS__)

// Forms in which a scalar (S) stands for a whole vector (V).
#define __VS(N, Ty, f) __FN Ty##N f(Ty##N a, Ty b) { return f(a, (Ty##N)b); }
#define __SV(N, Ty, f) __FN Ty##N f(Ty a, Ty##N b) { return f((Ty##N)a, b); }
#define __VINT(N, Ty, f) __FN Ty##N f(Ty##N a, int b) { return f(a, (int##N)b); }
#define __VSS(N, Ty, f) __FN Ty##N f(Ty##N a, Ty b, Ty c) { return f(a, (Ty##N)b, (Ty##N)c); }
#define __VVS(N, Ty, f) __FN Ty##N f(Ty##N a, Ty##N b, Ty c) { return f(a, b, (Ty##N)c); }
#define __SSV(N, Ty, f) __FN Ty##N f(Ty a, Ty b, Ty##N c) { return f((Ty##N)a, (Ty##N)b, c); }
#define __BROADCAST(Ty, Si, Un, form, f) __VECTORS(form, Ty, f)
#define BROADCAST(f, types, form) __##types(__BROADCAST, __##form, f)

// NVIDIA's libdevice has the function under its name, with an `f` for floats.
#define LIBRARY1(name) \
    float __nv_##name##f(float); double __nv_##name(double); EACH(name, FLOATS, T_T, __CALL(name, a))
#define LIBRARY2(name) \
    float __nv_##name##f(float, float); double __nv_##name(double, double); \
    EACH(name, FLOATS, T_TT, __CALL(name, a, b))
#define __CALL(name, ...) __builtin_choose_expr(sizeof(T) == 4, __nv_##name##f(__VA_ARGS__), __nv_##name(__VA_ARGS__))
#define DECLARE(name, ...) __VA_ARGS__;

// Comparisons, which the operators already give as 1 for scalars and -1 for vectors.
#define __TEST_VECTOR(N, Ty, Si, f, parameters, ...) __FN Si##N f parameters(Ty##N) __BODY(Ty, Si##N, Si, __VA_ARGS__)
#define __TEST(Ty, Si, Un, f, parameters, ...) \
    __FN int f parameters(Ty) __BODY(Ty, Si, Un, __VA_ARGS__) \
    __VECTORS(__TEST_VECTOR, Ty, Si, f, parameters, __VA_ARGS__)
#define __ONE(Ty) (Ty a)
#define __TWO(Ty) (Ty a, Ty b)
#define TEST(f, parameters, ...) __FLOATS(__TEST, f, __##parameters, __VA_ARGS__)

// Geometry, on up to four components. The result is a SCALAR or a VECTOR.
#define __SCALAR(N, Ty) Ty
#define __VECTOR(N, Ty) Ty##N
#define __MEASURE(N, Ty, f, result, parameters, ...) __FN result(N, Ty) f parameters(Ty##N) __BODY(Ty, int, uint, __VA_ARGS__)
#define __GEOMETRY(Ty, Si, Un, ...) \
    __MEASURE(, Ty, __VA_ARGS__) __MEASURE(2, Ty, __VA_ARGS__) __MEASURE(3, Ty, __VA_ARGS__) __MEASURE(4, Ty, __VA_ARGS__)
#define GEOMETRY(f, types, result, parameters, ...) __##types(__GEOMETRY, f, __##result, __##parameters, __VA_ARGS__)
#define __CROSS(Ty, Si, Un, f) \
    __FN Ty##3 f(Ty##3 a, Ty##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; } \
    __FN Ty##4 f(Ty##4 a, Ty##4 b) { return (Ty##4)(f(a.xyz, b.xyz), 0); }
#define CROSS(f) __FLOATS(__CROSS, f)

// Folds a vector's components with an operator.
#define __FOLD_HALVES(N, L, H, f, R, Ty, operator) __FN R f(Ty##N a) { return f(a.L) operator f(a.H); }
#define __SUM(Ty, Si, Un, f) __FN Ty f(Ty a) { return a; } __HALVES(__FOLD_HALVES, f, Ty, Ty, +)
#define SUM(f) __FLOATS(__SUM, f)
#define __SIGNS(Ty, f, operator) __FN int f(Ty a) { return a < 0; } __HALVES(__FOLD_HALVES, f, int, Ty, operator)
#define SIGNS(f, operator) \
    __SIGNS(char, f, operator) __SIGNS(short, f, operator) __SIGNS(int, f, operator) __SIGNS(long, f, operator)

// Functions that also give a second result, of the type SAME or INT, through a pointer.
#define __SAME(N, Ty) Ty##N
#define __INT(N, Ty) int##N
#define __LIST(...) __VA_ARGS__
#define __OUTPUT_IN(space, N, Ty, f, type, parameters, second, first) \
    __FN Ty##N f(__APPLY(__LIST, parameters(Ty##N)), space type(N, Ty)* out) { \
        typedef Ty T; *out = second; return first; \
    }
#define __APPLY(M, arguments) M arguments
#define __OUTPUT_OF(N, ...) __WRITABLE(__OUTPUT_IN, N, __VA_ARGS__)
#define __OUTPUT(Ty, Si, Un, ...) __WIDTHS(__OUTPUT_OF, Ty, __VA_ARGS__)
#define OUTPUT(f, type, parameters, second, first) __FLOATS(__OUTPUT, f, __##type, __##parameters, second, first)

#define __SELECT_OF(N, Ty, Si, Un, f) \
    __FN Ty##N f(Ty##N a, Ty##N b, Si##N c) { return c ? b : a; } \
    __FN Ty##N f(Ty##N a, Ty##N b, Un##N c) { return f(a, b, __builtin_astype(c, Si##N)); }
#define __SELECT(...) __WIDTHS(__SELECT_OF, __VA_ARGS__)
#define SELECT(f) __NUMBERS(__SELECT, f)

#define __UPSAMPLE(f, R, A, B) __FN R f(A a, B b) { return (ulong)a << 8 * sizeof(A) | b; } __HALVES(__SPLIT2, f, R, A, B)
#define UPSAMPLE(f) \
    __UPSAMPLE(f, short, char, uchar) __UPSAMPLE(f, ushort, uchar, uchar) __UPSAMPLE(f, int, short, ushort) \
    __UPSAMPLE(f, uint, ushort, ushort) __UPSAMPLE(f, long, int, uint) __UPSAMPLE(f, ulong, uint, uint)

#define __COMPONENTS(N, ...) _Pragma("unroll") for (int i = 0; i < N; i++) __VA_ARGS__;
#define __SHUFFLE(N, M, Ty, Un, f, parameters, ...) \
    __FN Ty##N f(__APPLY(__LIST, parameters(Ty##M)), Un##N mask) { \
        Ty##N r = 0; const int n = M; __COMPONENTS(N, r[i] = __VA_ARGS__) return r; \
    }
#define __SHUFFLE_FROM(...) \
    __SHUFFLE(2, __VA_ARGS__) __SHUFFLE(4, __VA_ARGS__) __SHUFFLE(8, __VA_ARGS__) __SHUFFLE(16, __VA_ARGS__)
#define __SHUFFLES(Ty, Si, ...) \
    __SHUFFLE_FROM(2, Ty, __VA_ARGS__) __SHUFFLE_FROM(4, Ty, __VA_ARGS__) __SHUFFLE_FROM(8, Ty, __VA_ARGS__) \
    __SHUFFLE_FROM(16, Ty, __VA_ARGS__)
#define SHUFFLE(f, parameters, ...) __NUMBERS(__SHUFFLES, f, __##parameters, __VA_ARGS__)

#define __LOAD_FROM(space, Ty, f, N) \
    __FN Ty##N f(size_t at, const space Ty* p) { Ty##N r = 0; __COMPONENTS(N, r[i] = p[at * N + i]) return r; }
#define __LOAD(Ty, Si, Un, ...) __READABLE(__LOAD_FROM, Ty, __VA_ARGS__)
#define LOAD(f, N) __NUMBERS(__LOAD, f, N)
#define __STORE_TO(space, Ty, f, N) __FN void f(Ty##N a, size_t at, space Ty* p) { __COMPONENTS(N, p[at * N + i] = a[i]) }
#define __STORE(Ty, Si, Un, ...) __WRITABLE(__STORE_TO, Ty, __VA_ARGS__)
#define STORE(f, N) __NUMBERS(__STORE, f, N)

// One PTX instruction of one operand, each side with the letter of its register class.
#define __PTX(R, to, instruction, from, x) ({ R r; __asm__(instruction " %0, %1;" : "=" to(r) : from(x)); r; })

// `N` is empty for a scalar. `mode` is PTX's: rn, rz, rp or rm.
#define __LOAD_HALF(space, f, N, count, stride) \
    __FN float##N f(size_t at, const space half* p) { \
        float##N all = 0; \
        __COMPONENTS(count, ((float*)&all)[i] = __PTX(float, "f", "cvt.f32.f16", "h", ((const space ushort*)p)[at * stride + i])) \
        return all; \
    }
#define LOAD_HALF(...) __READABLE(__LOAD_HALF, __VA_ARGS__)
#define __STORE_HALF_TO(space, Ty, f, N, count, stride, mode) \
    __FN void f(Ty##N a, size_t at, space half* p) { \
        __COMPONENTS(count, ((space ushort*)p)[at * stride + i] = __builtin_choose_expr(sizeof(Ty) == 4, \
            __PTX(ushort, "h", "cvt." #mode ".f16.f32", "f", (float)((Ty*)&a)[i]), \
            __PTX(ushort, "h", "cvt." #mode ".f16.f64", "d", (double)((Ty*)&a)[i]))) \
    }
#define __STORE_HALF(Ty, Si, Un, ...) __WRITABLE(__STORE_HALF_TO, Ty, __VA_ARGS__)
#define STORE_HALF(...) __FLOATS(__STORE_HALF, __VA_ARGS__)

// Conversions. `f` has every width, and the student's name only its own.
#define __IS_FLOAT _Generic((T)0, float: 1, double: 1, default: 0)
#define __WHOLE(mode) __builtin_choose_expr(__IS_FLOAT, __PTX(double, "d", "cvt." #mode "i.f64.f64", "d", (double)a), a)
#define __CAST(R, mode) (R)a
#define __ROUND(R, mode) (R)__WHOLE(mode)
#define __SATURATE(R, mode) ({ \
    __auto_type x = __WHOLE(mode); \
    const R largest = (ulong)-1 >> (64 - 8 * sizeof(R) + ((R)-1 < 0)), least = ~largest; \
    __IS_FLOAT ? (x != x ? 0 : x <= (double)least ? least : x >= (double)largest ? largest : (R)x) \
               : (x < 0 ? ((long)x < (long)least ? least : (R)x) : (ulong)x > (ulong)largest ? largest : (R)x); \
})
#define __FROM_INTEGER(R, class, to, mode) \
    (__IS_SIGNED ? __PTX(R, class, "cvt." #mode to ".s64", "l", (long)a) : __PTX(R, class, "cvt." #mode to ".u64", "l", (ulong)a))
#define __TO_float(R, mode) \
    (__IS_FLOAT ? __PTX(R, "f", "cvt." #mode ".f32.f64", "d", (double)a) : __FROM_INTEGER(R, "f", ".f32", mode))
#define __TO_double(R, mode) (__IS_FLOAT ? (R)a : __FROM_INTEGER(R, "d", ".f64", mode))
#define __CONVERT(Ty, Si, Un, name, f, R, N, how, mode) \
    __EACH1(Ty, Si, Un, f, R, how(R, mode)) __FN R##N name(Ty##N a) { return f(a); }
#define CONVERT(name, R, N, how, mode) __NUMBERS(__CONVERT, name, __##name, R, N, __##how, mode)

// Atomic functions order nothing but themselves.
#define __ATOMIC_IN(space, Ty, f, parameters, ...) \
    __FN Ty f(volatile space Ty* p parameters(Ty)) { typedef volatile space uint Word; return __VA_ARGS__; }
#define __ATOMIC(Ty, Si, Un, ...) __ATOMIC_IN(__global, Ty, __VA_ARGS__) __ATOMIC_IN(__local, Ty, __VA_ARGS__)
#define __AND_NONE(Ty)
#define __AND_ONE(Ty) , Ty a
#define __AND_TWO(Ty) , Ty a, Ty b
#define __ATOMICS(M, ...) __WORDS(M, __VA_ARGS__) __LONGS(M, __VA_ARGS__)
#define ATOMIC(f, types, parameters, ...) __##types(__ATOMIC, f, __AND_##parameters, __VA_ARGS__)
#define __FETCH(operation, value) __atomic_fetch_##operation(p, value, __ATOMIC_RELAXED)

// The work-items share a copy between them, and `wait_group_events` is a barrier.
#define __COPY_OF(N, Ty, f, own, all, to, from, to_step, from_step, ...) \
    __FN event_t f(to Ty##N* target, const from Ty##N* source, size_t count __VA_ARGS__, event_t event) { \
        for (size_t i = own(); i < count; i += all()) target[i * to_step] = source[i * from_step]; \
        return event; \
    }
#define __COPY(Ty, Si, Un, f, own, all, step, ...) \
    __WIDTHS(__COPY_OF, Ty, f, own, all, __local, __global, 1, step, __VA_ARGS__) \
    __WIDTHS(__COPY_OF, Ty, f, own, all, __global, __local, step, 1, __VA_ARGS__)
#define COPY(f, ...) __NUMBERS(__COPY, f, __VA_ARGS__)

// With no branch, which the unoptimised build would have to take in every call.
#define __AXIS(name, otherwise) \
    ((uint)(axis == 0) * __nvvm_read_ptx_sreg_##name##_x() + (uint)(axis == 1) * __nvvm_read_ptx_sreg_##name##_y() \
     + (uint)(axis == 2) * __nvvm_read_ptx_sreg_##name##_z() + (uint)(axis > 2) * otherwise)
#define WORK_ITEM(f, ...) __FN size_t f(uint axis) { return __VA_ARGS__; }
#define PLAIN(f, R, parameters, ...) __FN R f parameters { __VA_ARGS__; }

// The barrier's number tells the simulator which memories it orders, so it must be a constant.
#define __FENCES(flags) __builtin_choose_expr(__builtin_constant_p(flags), (flags) & 3, 3)
#define __BARRIER(flags) ({ (void)(flags); __asm__ volatile("bar.sync %0;" : : "n"(__FENCES(flags)) : "memory"); })
