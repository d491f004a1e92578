#include "twin.h"

int main(void) {
    Int n = 3000, *a = NEW(Int, n), *b = NEW(Int, n), total = 0;
    FOR(i, 0, n) a[i] = i % 100 - 50, b[i] = i % 37;
    FOR(r, 0, 350000) {
        Int most = 0;
        a[r % n] = r % 90;
        total = (total % 1000 + 1000) % 1000;
        FOR(i, 0, n) total += a[i] * b[i];
        FOR(i, 0, n) most = a[i] > most ? a[i] : most;
        total += most;
    }
    show(total);
}
