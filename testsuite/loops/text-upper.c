#include "twin.h"

int main(void) {
    Int n = 10007, total = 0;
    unsigned char *text = NEW(unsigned char, n);
    FOR(i, 0, n) text[i] = 32 + i * 31 % 95;
    FOR(r, 0, 400000) {
        unsigned char *upper = malloc(n), c = 65 + r % 26;
        FOR(i, 0, n) upper[i] = text[i] >= 'a' && text[i] <= 'z' ? text[i] - 32 : text[i];
        FOR(i, 0, n) total += upper[i] == c;
        free(upper);
    }
    show(total);
}
