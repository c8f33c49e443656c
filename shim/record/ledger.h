// What each process tells `clsan run`. It works even where a trace cannot be written.
// An entry is its kind, then text, then a zero byte.
#pragma once

enum ledger_entry {
    LEDGER_PROCESS = 'P',     // a process made its first OpenCL call
    LEDGER_TRACE = 'T',       // the text is a new trace's path
    LEDGER_SUPPRESSION = 'S', // the text is the line number of one that was used
    LEDGER_ERROR = 'E',
    LEDGER_WARNING = 'W',
};

void ledger_add(enum ledger_entry kind, const char *text);
