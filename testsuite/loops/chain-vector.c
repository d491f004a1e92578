#include "twin.h"

int main(void) {
    uint32_t total = 0;
    FOR(r, 0, 250000) {
        uint32_t h = 0;
        FOR(i, 0, 6000) {
            uint32_t x = (uint32_t)i * (uint32_t)r;
            x ^= x >> 3;
            h ^= x * x + (uint32_t)r;
        }
        total += h;
    }
    show_word(total);
}
