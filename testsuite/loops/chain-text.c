#include "twin.h"

int main(void) {
    Int n = 10007, total = 0;
    unsigned char *text = NEW(unsigned char, n);
    FOR(i, 0, n) text[i] = 32 + i * 31 % 95;
    FOR(r, 0, 310000) FOR(i, 0, n) {
        unsigned char c = text[i] >= 'A' && text[i] <= 'Z' ? text[i] + 32 : text[i];
        total += c < 97 + r % 26;
    }
    show(total);
}
