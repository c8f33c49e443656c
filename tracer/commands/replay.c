// clsan replay
#include "commands/commands.h"
#include "support.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

enum { FOLDER, SOURCE, DEVICE, REPEAT, TOLERANCE, OWN_WORDS };

// Its own flags become the arguments of clsan-replay, and the rest go to `clsan run`.
int replay_command(int count, char **arguments) {
    static const char *const flags[] = {
        [SOURCE] = "--source", [DEVICE] = "--device", [REPEAT] = "--repeat", [TOLERANCE] = "--tolerance"};
    char *own[OWN_WORDS] = {NULL, "", "", "", ""}, **run = NULL, self[PATH_MAX];
    arrput(run, "run");
    for (int at = 1; at < count; at++) {
        char *word = arguments[at], *value = strchr(word, '=');
        if (*word != '-' && own[FOLDER])
            give_up("replay takes one folder");
        if (*word != '-') {
            own[FOLDER] = word;
            continue;
        }
        if (value)
            *value++ = '\0';
        else if (!(value = arguments[++at]))
            give_up("%s needs a value", word);
        size_t index = SOURCE;
        while (index < OWN_WORDS && strcmp(word, flags[index]) != 0)
            index++;
        if (index < OWN_WORDS)
            own[index] = value;
        else
            arrput(run, format_string("%s=%s", word, value));
    }
    if (!own[FOLDER])
        give_up("name a capture's folder: clsan replay [FLAGS] FOLDER");
    arrput(run, "--");
    arrput(run, format_string("%s/clsan-replay", realpath("/proc/self/exe", self) ? dirname(self) : "."));
    memcpy(arraddnptr(run, OWN_WORDS), own, sizeof own);
    arrput(run, NULL);
    return run_command((int)arrlen(run) - 1, run);
}
