#include "twin.h"

int main(void) {
    Int n = 10007, total = 0;
    unsigned char *text = NEW(unsigned char, n);
    FOR(i, 0, n) text[i] = 32 + i * 31 % 95;
    Int *counts = NEW(Int, 256);
    FOR(r, 0, 30000) {
        FOR(i, 0, 256) counts[i] %= 8;
        FOR(i, 0, n) counts[text[i]]++;
        FOR(i, 1, 256) counts[i] += counts[i - 1];
    }
    show(total + counts[255]);
}
