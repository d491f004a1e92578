#include "twin.h"

int main(void) {
    Int n = 10007, total = 0;
    unsigned char *text = NEW(unsigned char, n);
    FOR(i, 0, n) text[i] = 32 + i * 31 % 95;
    FOR(r, 0, 80000) {
        unsigned char *next = malloc(n);
        FOR(i, 0, n) {
            unsigned char c = text[i];
            next[i] = c >= 'a' && c <= 'z' ? (c - 'a' + 13) % 26 + 'a' : c == ' ' ? '_' : c;
        }
        FOR(i, 0, n) {
            unsigned char c = text[i];
            total += c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u';
        }
        free(text);
        text = next;
    }
    show(total);
}
