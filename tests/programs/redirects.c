// redirects HOW: makes the file "target" its descriptor 2 and writes a line there, and then makes one mistake.
// The file is meant as standard error after dup2, dup3 and freopen. After reuse it holds the program's data.
// After vfork, it was only a child's standard error.
#include "../cases/case.h"

#include <fcntl.h>
#include <sys/wait.h>

static int open_target(void) {
    return open("target", O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static void redirect_in_child(int file) {
    if (!vfork())                                          // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(dup2(file, STDERR_FILENO) != STDERR_FILENO); // NOLINT(clang-analyzer-unix.Vfork)
    wait(NULL);
}

int main(int count, char **arguments) {
    const char *how = arguments[count - 1];
    if (strcmp(how, "reuse") == 0)
        close(STDERR_FILENO);
    int target = open_target();
    dprintf(target, "own\n");
    if (strcmp(how, "dup2") == 0)
        dup2(target, STDERR_FILENO);
    else if (strcmp(how, "dup3") == 0)
        dup3(target, STDERR_FILENO, 0);
    else if (strcmp(how, "freopen") == 0)
        require(!freopen("target", "a", stderr));
    else if (strcmp(how, "vfork") == 0)
        redirect_in_child(target);
    setup();
    int_at(ramp_buffer(1), 1);
    return 0;
}
