// The input is a log, a zero byte and a source.
#include "checks/build_log.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *log = strndup((const char *)data, size);
    size_t used = smaller(strlen(log) + 1, size);
    char *source = strndup((const char *)data + used, size - used);
    LOCAL_TEXT(annotated, 16 * KIB);
    LOCAL_TEXT(first_error, 256);
    annotate_build_log(log, source, &annotated, &first_error);
    assert(strlen(annotated.data) == annotated.length);
    free(source);
    free(log);
    return 0;
}
