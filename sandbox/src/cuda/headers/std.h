// The functions are built in, but not under the names that C++'s headers give them.
namespace std {
using ::size_t, ::ptrdiff_t, ::printf, ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::fmod, ::copysign;
using ::floor, ::ceil, ::round, ::rint, ::trunc, ::isnan, ::isinf, ::isfinite, ::signbit;
using ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::erf, ::erfc;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh;
}
