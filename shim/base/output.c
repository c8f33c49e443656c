#include "base/output.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The file that is meant as standard error. Once descriptor 2 has been closed, the next file that the program opens
// gets that number, and may hold its data.
static struct {
    bool is_known, is_open;
    dev_t device;
    ino_t inode;
} standard_error;

void output_adopt_standard_error(void) {
    struct stat status = {0};
    standard_error.is_open = fstat(STDERR_FILENO, &status) == 0;
    standard_error.device = status.st_dev;
    standard_error.inode = status.st_ino;
    standard_error.is_known = true;
}

static bool descriptor_2_is_standard_error(void) {
    struct stat status;
    return !standard_error.is_known ||
           (standard_error.is_open && fstat(STDERR_FILENO, &status) == 0 && status.st_dev == standard_error.device &&
            status.st_ino == standard_error.inode);
}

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

static int write_quietly(int descriptor, const char *bytes, size_t size) {
    sigset_t provoked, mask;
    sigemptyset(&provoked);
    sigaddset(&provoked, SIGPIPE);
    sigaddset(&provoked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &provoked, &mask);
    int error = write_all(descriptor, bytes, size);
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&provoked, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}

void output_write(const char *bytes, size_t size) {
    UNCANCELLABLE_SCOPE;
    if (descriptor_2_is_standard_error())
        write_quietly(STDERR_FILENO, bytes, size);
}

bool output_append(const char *path, const char *bytes, size_t size) {
    UNCANCELLABLE_SCOPE;
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    int error = file < 0 ? errno : write_quietly(file, bytes, size);
    if (file >= 0)
        close(file);
    if (error)
        output_notice("cannot write to %s: %s", path, strerrordesc_np(error));
    return !error;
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
