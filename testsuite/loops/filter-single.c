#include "twin.h"

enum { N = 3001 };

static void smooth(const float *from, float *to) {
    FOR(i, 1, N - 1) {
        float y = 0.25f * from[i - 1] + 0.75f * from[i] + 0.25f * from[i + 1];
        to[i] = y > 100 ? 1 : y;
    }
}

int main(void) {
    float *input = NEW(float, N), *output = NEW(float, N), sum = 0;
    FOR(i, 0, N) input[i] = i % 17;
    FOR(r, 0, 250000) smooth(input, output), smooth(output, input);
    FOR(i, 0, N) sum += input[i];
    show(sum);
}
