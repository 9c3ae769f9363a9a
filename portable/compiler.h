/* Hints to the compiler, with nothing in their place where it has no such thing. */
#ifndef GCNSPV_PORTABLE_COMPILER_H
#define GCNSPV_PORTABLE_COMPILER_H

#if defined(__GNUC__)
#define NOT_INLINED __attribute__((noinline)) /* keeps its callers' hot paths short */
#define ALWAYS_INLINED __attribute__((always_inline)) inline
#define SELDOM_CALLED __attribute__((cold, noinline)) /* its callers keep their registers */
#define SELDOM(condition) __builtin_expect(!!(condition), 0)
#define USUALLY(condition) __builtin_expect(!!(condition), 1)
#else
#define NOT_INLINED
#define ALWAYS_INLINED inline
#define SELDOM_CALLED
#define SELDOM(condition) (condition)
#define USUALLY(condition) (condition)
#endif

/* To MinGW's GCC, `printf` means the formats of a C library that is older than C99. */
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#else
#define PRINTF_LIKE(string, first)
#endif

#endif
