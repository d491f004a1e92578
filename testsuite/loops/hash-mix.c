#include "twin.h"

static uint32_t rotate(uint32_t x, int n) { return x << n | x >> (32 - n); }

int main(void) {
    Int n = 4099;
    uint32_t *a = NEW(uint32_t, n), h = 0;
    FOR(i, 0, n) a[i] = i;
    FOR(r, 0, 200000) {
        FOR(i, 0, n) {
            uint32_t y = rotate(a[i] * 0xCC9E2D51, 15) * 0x1B873593;
            a[i] = (y ^ y >> 13) + 0xE6546B64;
        }
        h *= 5;
        FOR(i, 0, n) h ^= a[i];
    }
    show_word(h);
}
