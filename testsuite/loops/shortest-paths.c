#include "twin.h"

int main(void) {
    Int n = 200, **d = NEW(Int *, n), sum = 0;
    FOR(i, 0, n) d[i] = NEW(Int, n);
    FOR(r, 0, 30) {
        FOR(i, 0, n) FOR(j, 0, n) d[i][j] = (i * 31 + j * j + r) % 97 + 1;
        FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n) {
            Int through = d[i][k] + d[k][j];
            if (through < d[i][j]) d[i][j] = through;
        }
    }
    FOR(i, 0, n) FOR(j, 0, n) sum += d[i][j];
    show(sum);
}
