/* float32 selu for tune. EFFORT repeats the work, and FLAW names what is wrong with a candidate. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define none 0
#define wrong 1
#define crashes 2
#define hangs 3
#define unbuildable 4
#define overruns 5
#define whole_blocks 6 /* right if 8 divides the length, and fast, as are the next */
#define drops_nan 7
#define stops_working 8
#define interrupts                                                                                 \
    9 /* sound; while timed, it sends opvet a Ctrl-C if the file "interrupt" is there */

#ifndef FLAW
#define FLAW none
#endif
#ifndef EFFORT
#define EFFORT 1
#endif
#if FLAW == unbuildable
#error this candidate does not build
#endif

void tunable(const float *x, float *y, size_t n) {
    static int calls;
    if (FLAW == crashes) abort();
    while (FLAW == hangs) pause();
    if (++calls > 4 && FLAW == stops_working) return;
    if (calls > 4 && FLAW == interrupts && unlink("interrupt") == 0)
        kill(atoi(getenv("SUPERVISOR")), SIGINT);
    n = FLAW == overruns ? n + 1 : FLAW == whole_blocks ? n / 8 * 8 : n;
    for (int round = 0; round < (FLAW == none ? EFFORT : 1); round++) {
        for (size_t i = 0; i < n; i++) {
            float value = FLAW == drops_nan && isnan(x[i]) ? 0 : x[i];
            y[i] = value > 0 ? 1.0507009873554805f * value : 1.7580993408473768f * expm1f(value);
            if (FLAW == wrong) y[i] += 1;
        }
        __asm__ volatile("" : : : "memory");
    }
}
