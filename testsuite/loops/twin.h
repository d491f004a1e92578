/* What the C twins share. A twin does what the SML program of its name does, with no checks. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* SML's `int`. */
#if BITS == 32
typedef int32_t Int;
#else
typedef int64_t Int;
#endif

#define NEW(type, count) ((type *)calloc(count, sizeof(type)))
#define FOR(i, from, to) for (Int i = (from); i < (to); i++)

static inline void show(int64_t n) {
    printf("%s%" PRId64 "\n", n < 0 ? "~" : "", n < 0 ? -n : n);
}

static inline void show_word(uint64_t w) { printf("%" PRIX64 "\n", w); }
