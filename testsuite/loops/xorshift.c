#include "twin.h"

int main(void) {
    uint64_t *a = NEW(uint64_t, 2001), sum = 0;
    FOR(i, 0, 2001) a[i] = i + 1;
    FOR(r, 0, 300000) for (Int i = 2000; i >= 0; i--) {
        uint64_t x = a[i];
        x ^= x << 13;
        x ^= x >> 7;
        sum += a[i] = x ^ x << 17;
    }
    show_word(sum);
}
