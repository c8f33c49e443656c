// lost_error error|warning: adds that to the ledger once standard input ends, and prints whether it was lost, for
// itself and for a forked child. It is linked with the library's own code for that.
#include "record/ledger.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
    dprintf(STDERR_FILENO, "loaded\n");
    while (getchar() != EOF)
        continue;
    ledger_add(strcmp(arguments[count - 1], "error") == 0 ? LEDGER_ERROR : LEDGER_WARNING, "");
    int status = 0;
    if (!fork())
        _exit(ledger_lost_an_error());
    wait(&status);
    printf("%s, child %d\n", ledger_lost_an_error() ? "lost" : "not lost", status);
    return 0;
}
