#include "twin.h"

static uint32_t rotate(uint32_t x, uint32_t n) { return x >> n | x << (-n & 31); }

int main(void) {
    Int n = 4099;
    uint32_t *a = NEW(uint32_t, n), h = 0;
    FOR(i, 0, n) a[i] = i;
    FOR(r, 0, 50000) {
        FOR(i, 0, n) {
            uint32_t x = rotate(a[i] * 747796405, a[i] >> 27);
            FOR(k, 0, 8) x = x & 1 ? x >> 1 ^ 0xEDB88320 : x >> 1;
            a[i] = x;
        }
        FOR(i, 0, n) h += a[i];
    }
    show_word(h);
}
