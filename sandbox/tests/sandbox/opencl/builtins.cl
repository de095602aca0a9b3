// Each kernel runs as 2 x 2 work-groups of 4 x 1, and lists what the built-in functions give.
// The simulator's list must be PoCL's: to the bit, or for the kernels named `near_…` within a tolerance.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

__constant long INTEGERS[16] = {
    0, 1, -1, 7, -128, 127, 255, -32768, 0x7fffffff, -0x80000000L, 0x123456789abcdefL, LONG_MAX, LONG_MIN,
    -0x1234567, 16777217, 33};
__constant double REALS[16] = {
    0, -0.0, 0.5, -2.5, 1.5, -0.75, 3.25, 100.3, -7, 0.1, 1, 3e9, -1e19, 255.5, INFINITY, __builtin_nan("")};
__constant double TAME[16] = {0.1, 0.25, 0.4, 0.55, 0.7, 0.9, 0.05, 0.3, -0.15, -0.35, -0.6, -0.8, 0.2, -0.45, 0.65, 0.85};

#define KERNEL(name) __kernel void name(__global uint* out)
#define START int id = get_global_id(1) * 8 + get_global_id(0), at = id
#define PUT(value) (out[at] = (value), at += 16)
#define WIDE(value) { ulong bits = (value); PUT(bits); PUT(bits >> 32); }
#define REAL(value) { double real = (value); WIDE(real != real ? 1 : as_ulong(real + 0.0)) }
#define NEAR(value) PUT(as_uint((float)(value)))
#define ARGUMENTS(T, table) T a = table[id], b = table[(id * 7 + 3) % 16], c = table[(id * 5 + 9) % 16]

#define ALONG(axis) \
    PUT(get_global_id(axis)); PUT(get_local_id(axis)); PUT(get_group_id(axis)); PUT(get_global_size(axis)); \
    PUT(get_local_size(axis)); PUT(get_num_groups(axis)); PUT(get_global_offset(axis));

KERNEL(work_items) {
    START;
    ALONG(0) ALONG(1) ALONG(2)
    PUT(get_work_dim());
}

#define INTEGER_FUNCTIONS(T) { \
    ARGUMENTS(T, INTEGERS); \
    WIDE(abs(a)) WIDE(abs_diff(a, b)) WIDE(add_sat(a, b)) WIDE(sub_sat(a, b)) WIDE(hadd(a, b)) WIDE(rhadd(a, b)) \
    WIDE(clz(a)) WIDE(popcount(a)) WIDE(rotate(a, b)) WIDE(mul_hi(a, b)) WIDE(mad_hi(a, b, c)) \
    WIDE(mad_sat(a, b, c)) WIDE(min(a, b)) WIDE(max(a, b)) WIDE(clamp(a, (T)2, (T)99)) WIDE(select(a, b, c)) \
    WIDE(bitselect(a, b, c)) WIDE(a << (b & 7)) WIDE(a >> b) WIDE(a / (T)7) WIDE(a % (T)((b & 63) + 1)) \
}

KERNEL(integers) {
    START;
    INTEGER_FUNCTIONS(char) INTEGER_FUNCTIONS(uchar) INTEGER_FUNCTIONS(short) INTEGER_FUNCTIONS(ushort)
    INTEGER_FUNCTIONS(int) INTEGER_FUNCTIONS(uint) INTEGER_FUNCTIONS(long) INTEGER_FUNCTIONS(ulong)
    ARGUMENTS(short, INTEGERS);
    PUT(mul24((int)a, (int)b)); PUT(mad24((uint)(ushort)a, 9u, 5u)); PUT(upsample(a, (ushort)b));
    WIDE(upsample((int)a, (uint)b))
}

#define EXACT_FUNCTIONS(T) { \
    ARGUMENTS(T, REALS); T second; int count; \
    REAL(ceil(a)) REAL(floor(a)) REAL(trunc(a)) REAL(rint(a)) REAL(round(a)) REAL(fabs(a)) REAL(copysign(a, (T)-1)) \
    REAL(fmin(a, b)) REAL(fmax(a, b)) REAL(fdim(a, b)) REAL(fmod(a, b)) REAL(remainder(a, b)) REAL(fma(a, b, c)) \
    REAL(maxmag(a, b)) REAL(minmag(a, b)) REAL(nextafter(a, (T)2)) REAL(ldexp(a, id - 8)) REAL(logb(a)) \
    REAL(sign(a)) REAL(step(a, b)) REAL(fract(a, &second)) REAL(second) REAL(modf(a, &second)) REAL(second) \
    REAL(frexp(a, &count)) PUT(isfinite(a) ? count : 0); PUT(isnormal(a) ? ilogb(a) : 0); \
    REAL(remquo((T)(id * 3 - 20), (T)2.5, &count)) PUT(count % 8); \
    PUT(isequal(a, b) | isnotequal(a, b) << 1 | isgreater(a, b) << 2 | isgreaterequal(a, b) << 3 | isless(a, b) << 4 \
        | islessequal(a, b) << 5 | islessgreater(a, b) << 6 | isordered(a, b) << 7 | isunordered(a, b) << 8 \
        | isfinite(a) << 9 | isinf(a) << 10 | isnan(a) << 11 | isnormal(a) << 12 | signbit(a) << 13); \
}

KERNEL(exact_maths) {
    START;
    EXACT_FUNCTIONS(float) EXACT_FUNCTIONS(double)
    REAL(nan(1u))
}

#define ROUNDED_FUNCTIONS(T) { \
    ARGUMENTS(T, TAME); T second, p = fabs(a); int count; \
    NEAR(acos(a)); NEAR(acosh(1 + p)); NEAR(acospi(a)); NEAR(asin(a)); NEAR(asinh(a)); NEAR(asinpi(a)); \
    NEAR(atan(a)); NEAR(atan2(a, b)); NEAR(atanh(a)); NEAR(atanpi(a)); NEAR(atan2pi(a, b)); NEAR(cbrt(a)); \
    NEAR(cos(9 * a)); NEAR(cosh(a)); NEAR(cospi(a)); NEAR(erf(a)); NEAR(erfc(a)); NEAR(exp(a)); NEAR(exp2(a)); \
    NEAR(exp10(a)); NEAR(expm1(a)); NEAR(hypot(a, b)); NEAR(lgamma(p)); NEAR(lgamma_r(a, &count)); NEAR(count); \
    NEAR(log(p)); NEAR(log2(p)); NEAR(log10(p)); NEAR(log1p(a)); NEAR(mad(a, b, c)); NEAR(pow(p, b)); \
    NEAR(pown(a, id - 5)); NEAR(powr(p, b)); NEAR(rootn(a, 3)); NEAR(rsqrt(p)); NEAR(sin(1e5f * (float)a)); \
    NEAR(sincos(a, &second)); NEAR(second); NEAR(sinh(a)); NEAR(sinpi(a)); NEAR(sqrt(p)); NEAR(tan(a)); \
    NEAR(tanh(a)); NEAR(tanpi(a)); NEAR(tgamma(a)); NEAR(degrees(a)); NEAR(radians(a)); NEAR(mix(a, b, p)); \
    NEAR(smoothstep((T)-0.5, (T)0.6, a)); NEAR(a / b); \
    T##3 u = (T##3)(a, b, c); T##4 v = (T##4)(c, 2, a, b); \
    NEAR(dot(v, v.wzyx)); NEAR(length(u)); NEAR(length(a)); NEAR(distance(u.xy, v.lo)); NEAR(normalize(v).w); \
    NEAR(cross(u, v.xyz).x); NEAR(cross(v, v.yzxw).z); NEAR(length(u * (T)1e30f) / (T)1e30f); \
}

KERNEL(near_maths) {
    START;
    ROUNDED_FUNCTIONS(float) ROUNDED_FUNCTIONS(double)
    ARGUMENTS(float, TAME); float p = fabs(a); float3 u = (float3)(a, b, c);
    NEAR(native_cos(a)); NEAR(native_sin(a)); NEAR(native_tan(a)); NEAR(native_exp(a)); NEAR(native_exp2(a));
    NEAR(native_exp10(a)); NEAR(native_log(p)); NEAR(native_log2(p)); NEAR(native_log10(p)); NEAR(native_recip(a));
    NEAR(native_rsqrt(p)); NEAR(native_sqrt(p)); NEAR(native_divide(a, b)); NEAR(native_powr(p, b));
    NEAR(half_exp(a)); NEAR(half_divide(a, b)); NEAR(fast_length(u)); NEAR(fast_distance(u, u.zxy));
    NEAR(fast_normalize(u).y);
}

#define SATURATED(T) \
    WIDE(convert_##T##_sat(x)) WIDE(convert_##T##_sat_rte(x)) WIDE(convert_##T##_sat_rtp(y)) \
    WIDE(convert_##T##_sat(n)) WIDE(convert_##T##_sat((ulong)n)) WIDE(convert_##T##_sat((char)n)) WIDE(convert_##T(n))

KERNEL(conversions) {
    START;
    double y = REALS[id]; float x = y, small = TAME[id] * 10; long n = INTEGERS[id];
    SATURATED(char) SATURATED(uchar) SATURATED(short) SATURATED(int) SATURATED(uint) SATURATED(long) SATURATED(ulong)
    PUT(convert_int(small)); PUT(convert_int_rte(small)); PUT(convert_int_rtn(small)); PUT(convert_int_rtp(small));
    REAL(convert_float(n)) REAL(convert_float_rtz(n)) REAL(convert_float_rtp((int)n)) REAL(convert_float_rtn((uint)n))
    REAL(convert_float_rtz(y)) REAL(convert_float_rtp(y)) REAL(convert_double_rtn(n)) REAL(convert_double_rtz(x))
    PUT(as_uint(convert_uchar4_sat_rte((float4)(x, small, -small, 300)))); REAL(convert_float3((short3)(1, 2, n)).z)
    ushort halves[8] = {0};
    vstore_half(small, 0, (half*)halves); vstore_half_rtz(small, 1, (half*)halves);
    vstore_half2_rtp((float2)(small, x), 1, (half*)halves); vstorea_half3((float3)(1, x, small), 1, (half*)halves);
    for (int i = 0; i < 7; i++) PUT(halves[i]);
    REAL(vload_half(1, (half*)halves)) REAL(vload_half3(1, (half*)halves).y) REAL(vloada_half3(1, (half*)halves).z)
}

#define FOUR(value) { uint4 four = as_uint4(value); PUT(four.x); PUT(four.y); PUT(four.z); PUT(four.w); }

typedef struct { char tag; float2 place; int counts[3]; } Record;

Record moved(Record record, float2 by) {
    record.place += by;
    record.counts[record.tag % 3]++;
    return record;
}

KERNEL(vectors) {
    START;
    ARGUMENTS(int, INTEGERS);
    int4 n = (int4)(a, b, c, id); float4 v = (float4)(id, -2.5f, 0.25f * id, 3); int16 many = (int16)(n, ~n, n.wzyx, n >> 3);
    FOUR(abs(n)) FOUR(min(n, 5)) FOUR(clamp(v, 0.0f, 2.0f)) FOUR(mix(v, v.wzyx, 0.5f)) FOUR(step(1.0f, v))
    FOUR(fmax(v, 1.0f)) FOUR(ldexp(v, 2)) FOUR(floor(v)) FOUR(isless(v, v.yzwx)) FOUR(signbit(v)) FOUR(n > 3)
    FOUR(select(v, v + 1, n)) FOUR(n < 0 ? n : ~n) PUT(any(n)); PUT(all(n | -(id > 5))); PUT(any((char3)(a, b, 1)));
    FOUR(shuffle(v, as_uint4(n))) FOUR(shuffle2(n.lo, n.hi, as_uint4(n))) FOUR(shuffle(many, as_uint4(n)))
    FOUR(popcount(many).odd.hi) FOUR(add_sat(as_uchar16(n), (uchar16)200)) FOUR(as_short8(n) * (short8)3)
    FOUR((float4)(fabs(v.xyz), vec_step(float3))) FOUR(as_char16(n) >> (char16)2)
    float4 whole; FOUR(fract(v, &whole)) FOUR(whole)
    float row[12] = {0};
    vstore4(v, 0, row + 1); vstore3(v.zyx, 2, row); FOUR(vload4(1, row + id % 3)) FOUR(vload8(0, row).hi)
    FOUR(vload2(id % 8, INTEGERS))
    Record record = {id, v.xz, {a, b, 7}};
    record = moved(record, v.yw); FOUR((float4)(record.place, 0, 0)) PUT(record.counts[2]);
}

KERNEL(work_groups) {
    START;
    __local int sums[10]; __local uint copy[4]; __local float real; __local long wide;
    int own = get_local_id(0), a = INTEGERS[id];
    if (own == 0) { for (int i = 0; i < 10; i++) sums[i] = 1; real = 2; wide = 0; }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sums[0], a); atomic_sub(&sums[1], a); atomic_inc(&sums[2]); atomic_dec(&sums[3]);
    atomic_min(&sums[4], a); atomic_max((__local uint*)&sums[5], (uint)a); atomic_and(&sums[6], a | id);
    atom_or(&sums[7], a); atomic_xor(&sums[8], a); atom_add(&wide, INTEGERS[id] >> 2);
    PUT(own == 1 ? atomic_cmpxchg(&sums[9], 1, a) + atomic_cmpxchg(&sums[9], 99, 0) + atomic_xchg(&sums[9], 4) : 0);
    NEAR(own == 2 ? atomic_xchg(&real, 0.5f) : 0);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 10; i++) PUT(sums[i]);
    NEAR(real); WIDE(wide)
    int first = at - own;
    PUT(a); PUT(atomic_add(&out[at - 16], 5));
    barrier(CLK_GLOBAL_MEM_FENCE);
    prefetch(out, 4);
    event_t event = async_work_group_copy(copy, out + first, 4, 0);
    wait_group_events(1, &event);
    PUT(copy[3 - own]);
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_strided_copy(out + at - own, copy, 2, 2, 0);
    wait_group_events(1, &event);
}
