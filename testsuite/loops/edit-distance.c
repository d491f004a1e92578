#include "twin.h"

static Int min(Int a, Int b) { return a < b ? a : b; }

int main(void) {
    Int n = 10000, *row = NEW(Int, n + 1);
    char *s = malloc(n), *t = malloc(n);
    FOR(i, 0, n) s[i] = 97 + (i * i + i) % 1009 % 4, t[i] = 97 + (i * i + 2 * i) % 1009 % 4;
    FOR(j, 0, n + 1) row[j] = j;
    FOR(i, 0, n) {
        Int diagonal = i, left = i + 1;
        FOR(j, 1, n + 1) {
            Int above = row[j];
            row[j] = left = min(min(above, left) + 1, diagonal + (s[i] != t[j - 1]));
            diagonal = above;
        }
    }
    show(row[n]);
}
