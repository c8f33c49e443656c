// Turns a fault into an exception, which has to be unwound through clsan's handler.
#include "../cases/case.h"

#include <csignal>

#pragma GCC optimize("non-call-exceptions")

static void throw_number(int number) {
    throw number;
}

static int read_missing_page() {
    return *(volatile int *)16;
}

int main() {
    open_device();
    struct sigaction action = {};
    action.sa_handler = throw_number;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    int caught = 0;
    for (int i = 0; i < 3; i++) {
        try {
            read_missing_page();
        } catch (int number) {
            caught += number == SIGSEGV;
        }
    }
    return caught != 3;
}
