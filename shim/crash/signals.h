// clsan's signal handler, which does its part and then hands the signal on as the kernel would have.
#pragma once

#include <signal.h>

void handle_signal(int number, siginfo_t *info, void *context);
