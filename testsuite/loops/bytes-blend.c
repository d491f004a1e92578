#include "twin.h"

int main(void) {
    Int n = 8191, total = 0;
    uint8_t *a = NEW(uint8_t, n), *b = NEW(uint8_t, n);
    FOR(i, 0, n) a[i] = i, b[i] = i * 13;
    FOR(r, 0, 200000) {
        FOR(i, 0, n) a[i] = (a[i] + b[i] + 1) / 2 + 3;
        total %= 1000;
        FOR(i, 0, n) total += a[i];
    }
    show(total);
}
