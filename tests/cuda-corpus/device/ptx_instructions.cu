// Runs each form of PTX's arithmetic on seeded inputs that are rich in edge cases, and prints a
// hash of its results. With an argument, prints every result of the forms that contain it.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

// Operands are named by width (h, r, d for 16, 32 and 64 bits, p for a predicate) and position.
// The result is the one that ends in `o`. `sa` to `sc` are small numbers, for counts and positions.
#define INTEGERS(X, op, tail16, tail32, tail64) \
    X(op ".s16 " tail16) X(op ".u16 " tail16) X(op ".s32 " tail32) X(op ".u32 " tail32) X(op ".s64 " tail64) X(op ".u64 " tail64)
#define INTEGERS2(X, op) INTEGERS(X, op, "ho, ha, hb", "ro, ra, rb", "do, da, db")
#define INTEGERS3(X, op) INTEGERS(X, op, "ho, ha, hb, hc", "ro, ra, rb, rc", "do, da, db, dc")
#define BITS(X, op, tail16, tail32, tail64) X(op ".b16 " tail16) X(op ".b32 " tail32) X(op ".b64 " tail64)
#define ROUNDED(X, op, rest) X(op ".rn" rest) X(op ".rz" rest) X(op ".rm" rest) X(op ".rp" rest)
#define WHOLE(X, rest) X("cvt.rni" rest) X("cvt.rzi" rest) X("cvt.rmi" rest) X("cvt.rpi" rest)
#define FLOATS(X, op, tail32, tail64) ROUNDED(X, op, ".f32 " tail32) ROUNDED(X, op, ".ftz.f32 " tail32) ROUNDED(X, op, ".f64 " tail64)
#define HALVES(X, op, tail16, tail32) X(op ".f16 " tail16) X(op ".f16x2 " tail32) X(op ".ftz.f16 " tail16)
#define BRAINS(X, op, tail16, tail32) X(op ".bf16 " tail16) X(op ".bf16x2 " tail32)
#define COMPARED(X, test) X("setp." test ".f32 po, ra, rb") X("setp." test ".f64 po, da, db") X("setp." test ".f16 po, ha, hb")
#define TESTED(X, test) X("testp." test ".f32 po, ra") X("testp." test ".f64 po, da")
#define FROM_INTEGERS(X, op, out) X(op ".s8 " out ", ra") X(op ".u8 " out ", ha") INTEGERS(X, op, out ", ha", out ", ra", out ", da")
#define TO_INTEGERS(X, from) WHOLE(X, ".s32" from("ro")) WHOLE(X, ".u64" from("do")) X("cvt.rzi.u32" from("ro")) \
    X("cvt.rzi.s64" from("do")) X("cvt.rni.s16" from("ho")) X("cvt.rzi.u16" from("ro")) X("cvt.rzi.s8" from("ro")) X("cvt.rni.u8" from("ho"))
#define F16(out) ".f16 " out ", ha"
#define F32(out) ".f32 " out ", ra"
#define F64(out) ".f64 " out ", da"

#define INTEGER_FORMS(X) \
    INTEGERS2(X, "add") INTEGERS2(X, "sub") INTEGERS2(X, "mul.lo") INTEGERS2(X, "mul.hi") INTEGERS2(X, "min") INTEGERS2(X, "max") \
    INTEGERS(X, "div", "ho, ha, hn", "ro, ra, rn", "do, da, dn") INTEGERS(X, "rem", "ho, ha, hn", "ro, ra, rn", "do, da, dn") \
    INTEGERS3(X, "mad.lo") INTEGERS3(X, "mad.hi") INTEGERS3(X, "sad") INTEGERS(X, "shr", "ho, ha, sb", "ro, ra, sb", "do, da, sb") \
    X("add.sat.s32 ro, ra, rb") X("sub.sat.s32 ro, ra, rb") X("mad.hi.sat.s32 ro, ra, rb, rc") \
    X("mul.wide.s16 ro, ha, hb") X("mul.wide.u16 ro, ha, hb") X("mul.wide.s32 do, ra, rb") X("mul.wide.u32 do, ra, rb") \
    X("mad.wide.s16 ro, ha, hb, rc") X("mad.wide.s32 do, ra, rb, dc") X("mad.wide.u32 do, ra, rb, dc") \
    X("mul24.lo.s32 ro, ra, rb") X("mul24.hi.s32 ro, ra, rb") X("mul24.hi.u32 ro, ra, rb") X("mad24.lo.u32 ro, ra, rb, rc") \
    X("abs.s16 ho, ha") X("abs.s32 ro, ra") X("abs.s64 do, da") X("neg.s16 ho, ha") X("neg.s32 ro, ra") X("neg.s64 do, da") \
    X("add.cc.u32 ro, ra, rb; addc.cc.u32 ro, ro, rc; addc.u32 ro, ro, 0") X("sub.cc.u32 ro, ra, rb; subc.cc.u32 ro, ro, rc; subc.u32 ro, ro, 0") \
    X("add.cc.u64 do, da, db; addc.u64 do, do, dc") X("mad.lo.cc.u32 ro, ra, rb, rc; madc.hi.u32 ro, ra, rb, ro") \
    X("dp4a.s32.s32 ro, ra, rb, rc") X("dp4a.u32.s32 ro, ra, rb, rc") X("dp2a.lo.s32.u32 ro, ra, rb, rc") X("dp2a.hi.u32.s32 ro, ra, rb, rc") \
    INTEGERS(X, "setp.lt", "po, ha, hb", "po, ra, rb", "po, da, db") INTEGERS(X, "setp.ge", "po, ha, hb", "po, ra, rb", "po, da, db") \
    X("setp.ne.b32 po, ra, rb") X("setp.hi.u32 po, ra, rb") X("setp.le.and.s32 po, ra, rb, !pc") X("setp.gt.xor.s32 pc|po, ra, rb, pc") \
    X("set.lt.u32.s32 ro, ra, rb") X("set.ge.f32.u64 rc, da, db; add.rn.f32 ro, rc, rc") X("slct.b32.s32 ro, ra, rb, rc") X("slct.b64.f32 do, da, db, rc")

#define BIT_FORMS(X) \
    BITS(X, "and", "ho, ha, hb", "ro, ra, rb", "do, da, db") BITS(X, "or", "ho, ha, hb", "ro, ra, rb", "do, da, db") \
    BITS(X, "xor", "ho, ha, hb", "ro, ra, rb", "do, da, db") BITS(X, "not", "ho, ha", "ro, ra", "do, da") BITS(X, "cnot", "ho, ha", "ro, ra", "do, da") \
    BITS(X, "shl", "ho, ha, sb", "ro, ra, sb", "do, da, sb") BITS(X, "selp", "ho, ha, hb, pc", "ro, ra, rb, pc", "do, da, db, pc") \
    X("popc.b32 ro, ra") X("popc.b64 ro, da") X("clz.b32 ro, ra") X("clz.b64 ro, da") X("brev.b32 ro, ra") X("brev.b64 do, da") \
    X("bfind.u32 ro, ra") X("bfind.s32 ro, ra") X("bfind.s64 ro, da") X("bfind.shiftamt.u32 ro, ra") X("bfind.shiftamt.s64 ro, da") \
    X("bfe.u32 ro, ra, sb, sc") X("bfe.s32 ro, ra, sb, sc") X("bfe.u64 do, da, sb, sc") X("bfe.s64 do, da, sb, sc") \
    X("bfi.b32 ro, ra, rb, sa, sc") X("bfi.b64 do, da, db, sa, sc") X("bmsk.clamp.b32 ro, sa, sb") X("bmsk.wrap.b32 ro, sa, sb") \
    X("shf.l.wrap.b32 ro, ra, rb, sc") X("shf.l.clamp.b32 ro, ra, rb, sc") X("shf.r.wrap.b32 ro, ra, rb, sc") X("shf.r.clamp.b32 ro, ra, rb, sc") \
    X("prmt.b32 ro, ra, rb, rc") X("lop3.b32 ro, ra, rb, rc, 0xe8") X("lop3.b32 ro, ra, rb, rc, 0x1d") \
    X("and.b32 sb, sb, 31; sub.s32 sc, sc, 4; fns.b32 ro, ra, sb, sc") X("mov.b32 ro, {ha, hb}") X("mov.b64 do, {ha, hb, hc, ha}") X("mov.b32 {ha, ho}, rb")

#define FLOAT_FORMS(X) \
    FLOATS(X, "add", "ro, ra, rb", "do, da, db") FLOATS(X, "sub", "ro, ra, rb", "do, da, db") FLOATS(X, "mul", "ro, ra, rb", "do, da, db") \
    FLOATS(X, "div", "ro, ra, rb", "do, da, db") FLOATS(X, "fma", "ro, ra, rb, rc", "do, da, db, dc") \
    FLOATS(X, "sqrt", "ro, ra", "do, da") FLOATS(X, "rcp", "ro, ra", "do, da") \
    X("add.rn.sat.f32 ro, ra, rb") X("mul.rn.sat.f32 ro, ra, rb") X("fma.rn.sat.f32 ro, ra, rb, rc") \
    X("min.f32 ro, ra, rb") X("max.f32 ro, ra, rb") X("min.ftz.f32 ro, ra, rb") X("max.NaN.f32 ro, ra, rb") X("min.f64 do, da, db") X("max.f64 do, da, db") \
    X("abs.ftz.f32 ro, ra") X("neg.ftz.f32 ro, ra") X("copysign.f32 ro, ra, rb") X("copysign.f64 do, da, db") \
    X("abs.f32 ro, ra; add.rn.f32 ro, ro, rb") X("neg.f32 ro, ra; add.rn.f32 ro, ro, rb") X("abs.f64 do, da") X("neg.f64 do, da") \
    COMPARED(X, "eq") COMPARED(X, "ne") COMPARED(X, "le") COMPARED(X, "gtu") COMPARED(X, "neu") COMPARED(X, "num") COMPARED(X, "nan") \
    X("setp.lt.ftz.f32 po, ra, rb") TESTED(X, "finite") TESTED(X, "infinite") TESTED(X, "number") TESTED(X, "notanumber") TESTED(X, "normal") TESTED(X, "subnormal")

#define HALF_FORMS(X) \
    HALVES(X, "add.rn", "ho, ha, hb", "ro, ra, rb") HALVES(X, "sub.rn", "ho, ha, hb", "ro, ra, rb") HALVES(X, "mul.rn", "ho, ha, hb", "ro, ra, rb") \
    HALVES(X, "fma.rn", "ho, ha, hb, hc", "ro, ra, rb, rc") HALVES(X, "min", "ho, ha, hb", "ro, ra, rb") HALVES(X, "max", "ho, ha, hb", "ro, ra, rb") \
    BRAINS(X, "fma.rn", "ho, ha, hb, hc", "ro, ra, rb, rc") BRAINS(X, "min", "ho, ha, hb", "ro, ra, rb") BRAINS(X, "max.NaN", "ho, ha, hb", "ro, ra, rb") \
    X("add.rn.sat.f16 ho, ha, hb") X("fma.rn.relu.f16x2 ro, ra, rb, rc") X("neg.f16x2 ro, ra; add.rn.f16x2 ro, ro, rb") X("abs.f16 ho, ha; add.rn.f16 ho, ho, hb") \
    X("set.lt.f16x2.f16x2 ro, ra, rb") X("set.geu.u32.f16x2 ro, ra, rb") X("set.eq.f16.f16 hc, ha, hb; add.rn.f16 ho, hc, hc") X("setp.gt.f16x2 pc|po, ra, rb")

#define CONVERSION_FORMS(X) \
    FROM_INTEGERS(X, "cvt.s8", "ro") FROM_INTEGERS(X, "cvt.u16", "ho") FROM_INTEGERS(X, "cvt.s16", "ro") FROM_INTEGERS(X, "cvt.u32", "ro") \
    FROM_INTEGERS(X, "cvt.s64", "do") FROM_INTEGERS(X, "cvt.u64", "do") X("cvt.s32.s16 do, ha") \
    X("cvt.sat.s8.s32 ro, ra") X("cvt.sat.u8.s32 ro, ra") X("cvt.sat.u16.s64 ho, da") X("cvt.sat.s32.u32 ro, ra") X("cvt.sat.u64.s64 do, da") \
    FROM_INTEGERS(X, "cvt.rn.f32", "ro") FROM_INTEGERS(X, "cvt.rm.f32", "ro") FROM_INTEGERS(X, "cvt.rn.f64", "do") FROM_INTEGERS(X, "cvt.rp.f64", "do") \
    FROM_INTEGERS(X, "cvt.rn.f16", "ho") X("cvt.rz.f16.s32 ho, ra") X("cvt.rz.f32.u64 ro, da") \
    TO_INTEGERS(X, F16) TO_INTEGERS(X, F32) TO_INTEGERS(X, F64) X("cvt.rpi.ftz.s32.f32 ro, ra") \
    WHOLE(X, ".f16.f16 ho, ha") WHOLE(X, ".f32.f32 ro, ra") WHOLE(X, ".f64.f64 do, da") X("cvt.sat.f32.f32 ro, ra") X("cvt.ftz.f32.f32 ro, ra") \
    ROUNDED(X, "cvt", ".f32.f64 ro, da") ROUNDED(X, "cvt", ".f16.f32 ho, ra") ROUNDED(X, "cvt", ".f16.f64 ho, da") \
    X("cvt.f32.f16 ro, ha") X("cvt.f64.f16 do, ha") X("cvt.f64.f32 do, ra") X("cvt.ftz.f64.f32 do, ra") X("cvt.rn.ftz.f32.f64 ro, da") \
    X("cvt.rn.bf16.f32 ho, ra") X("cvt.rz.bf16.f32 ho, ra") X("cvt.rn.relu.f16.f32 ho, ra") X("cvt.rn.f16x2.f32 ro, ra, rb") \
    X("cvt.rn.bf16x2.f32 ro, ra, rb") X("cvt.rna.tf32.f32 ro, ra")

#define FORMS(X) INTEGER_FORMS(X) BIT_FORMS(X) FLOAT_FORMS(X) HALF_FORMS(X) CONVERSION_FORMS(X)

// `hn`, `rn` and `dn` are divisors that are not zero, for which PTX defines nothing.
#define RUN(form) \
    asm volatile("{ .reg .b16 ha, hb, hc, hn, ho; .reg .b32 ra, rb, rc, rn, ro, sa, sb, sc; .reg .b64 da, db, dc, dn, do, part; .reg .pred pc, po;" \
        "mov.b64 da, %1; mov.b64 db, %2; mov.b64 dc, %3; cvt.u32.u64 ra, da; cvt.u32.u64 rb, db; cvt.u32.u64 rc, dc;" \
        "cvt.u16.u32 ha, ra; cvt.u16.u32 hb, rb; cvt.u16.u32 hc, rc; mov.b32 sa, %4; mov.b32 sb, %5; mov.b32 sc, %6;" \
        "or.b16 hn, hb, 2; or.b32 rn, rb, 2; or.b64 dn, db, 2; setp.lt.u32 pc, sc, 20; setp.ne.u32 po, sc, sc;" \
        "mov.b16 ho, 0; mov.b32 ro, 0; mov.b64 do, 0;" form ";" \
        "cvt.u64.u16 part, ho; or.b64 do, do, part; cvt.u64.u32 part, ro; or.b64 do, do, part; selp.b64 %0, 1, do, po; }" \
        : "=l"(result) : "l"(a), "l"(b), "l"(c), "r"(small(a)), "r"(small(b)), "r"(small(c))); \
    out[row++ * CASES + i] = result;
#define NAME(form) form,

const int CASES = 2048;
const char *const NAMES[] = {FORMS(NAME)};

__device__ unsigned small(uint64_t value) { return (unsigned)(value * 0x9e3779b97f4a7c15u >> 32) % 70; }

__global__ void runAll(const uint64_t *in, uint64_t *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = 0;
    uint64_t a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2], result;
    FORMS(RUN)
}

static uint64_t state = 2024;
static uint64_t next() {
    state = state * 6364136223846793005u + 1442695040888963407u;
    uint64_t mixed = (state ^ state >> 29) * 0xbf58476d1ce4e5b9u;
    return mixed ^ mixed >> 32;
}

// A float with these field widths: often tiny, huge, special or near one, and often with few bits set.
static uint64_t edgyFloat(int exponentBits, int fractionBits) {
    uint64_t top = (1u << exponentBits) - 1, ones = (1ull << fractionBits) - 1, bias = top / 2;
    uint64_t exponents[] = {0, 1, top, top - 1, bias, bias - 1, bias + next() % 14, bias + next() % 66, bias / 2, bias - 120 - next() % 32, next()};
    uint64_t fractions[] = {0, 0, 1, ones, next() << next() % fractionBits, next(), next()};
    uint64_t exponent = exponents[next() % 11] & top, fraction = fractions[next() % 7] & ones;
    return (next() & 1) << (exponentBits + fractionBits) | exponent << fractionBits | fraction;
}

static uint64_t input(int kind) {
    if (kind == 0) {
        uint64_t power = 1ull << next() % 64, values[] = {0, 1, next() % 100, power, power - 1, 0x80000000, 0x8000, next(), next() >> next() % 64};
        uint64_t value = values[next() % 9];
        return next() % 3 == 0 ? -value : value;
    }
    if (kind == 1) {
        uint64_t upper = edgyFloat(5, 10);
        return upper << 16 | edgyFloat(5, 10);
    }
    return kind == 2 ? edgyFloat(8, 23) : edgyFloat(11, 52);
}

int main(int argc, char **argv) {
    const size_t forms = sizeof NAMES / sizeof *NAMES;
    std::vector<uint64_t> in(3 * CASES), out(forms * CASES);
    for (size_t i = 0; i < in.size(); i++) in[i] = input(i / 3 % 4);
    uint64_t *deviceIn, *deviceOut;
    cudaMalloc(&deviceIn, in.size() * 8);
    cudaMalloc(&deviceOut, out.size() * 8);
    cudaMemcpy(deviceIn, in.data(), in.size() * 8, cudaMemcpyHostToDevice);
    runAll<<<CASES / 64, 64>>>(deviceIn, deviceOut);
    cudaMemcpy(out.data(), deviceOut, out.size() * 8, cudaMemcpyDeviceToHost);
    for (size_t form = 0; form < forms; form++) {
        uint64_t hash = 0;
        for (int i = 0; i < CASES; i++) {
            uint64_t result = out[form * CASES + i];
            // Which payload a double's NaN carries is left open.
            if (strstr(NAMES[form], "f64 do") || strstr(NAMES[form], "cvt.f64")) result = result << 1 > 0x7ffull << 53 ? ~0ull : result;
            hash = (hash ^ result ^ hash >> 31) * 0x100000001b3u;
            if (argc > 1 && strstr(NAMES[form], argv[1])) printf("%s: %lx %lx %lx -> %lx\n", NAMES[form], in[3 * i], in[3 * i + 1], in[3 * i + 2], result);
        }
        if (argc == 1) printf("%08x %s\n", (unsigned)(hash >> 32), NAMES[form]);
    }
    cudaFree(deviceIn);
    cudaFree(deviceOut);
}
