#include "twin.h"

static uint32_t rotate(uint32_t x, int n) { return x << n | x >> (32 - n); }

int main(void) {
    uint32_t *v = NEW(uint32_t, 5000), h = 1;
    FOR(i, 0, 5000) v[i] = i * 7;
    FOR(r, 0, 30000) FOR(i, 0, 5000)
        h = rotate(h ^ rotate(v[i] * 0xCC9E2D51, 15) * 0x1B873593, 13) * 5 + 0xE6546B64;
    show_word(h);
}
