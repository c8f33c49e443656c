#include "base/output.h"

#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

void output_write(const char *bytes, size_t size) {
    UNCANCELLABLE_SCOPE;
    sigset_t provoked, mask;
    sigemptyset(&provoked);
    sigaddset(&provoked, SIGPIPE);
    sigaddset(&provoked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &provoked, &mask);
    int error = write_all(STDERR_FILENO, bytes, size);
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&provoked, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void output_notice(const char *format, ...) {
    LOCAL_TEXT(message, 2048);
    LOCAL_TEXT(line, 2560);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&message, format, arguments);
    va_end(arguments);
    text_add(&line, "clsan: ");
    text_add_printable(&line, message.data, message.length);
    line.data[line.length++] = '\n';
    output_write(line.data, line.length);
}

bool output_is_coloured(void) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
}
