// Whatever parses also survives being written and parsed again, as `clsan run` hands it on.
#include "base/options.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct options first = options, second = options;
    char *settings = strndup((const char *)data, size);
    LOCAL_TEXT(problems, 1024);
    LOCAL_TEXT(written, 64 * KIB);
    LOCAL_TEXT(rewritten, 64 * KIB);
    if (options_parse(&first, settings, &problems) && size < PATH_MAX / 2) {
        options_write(&first, "/", &written);
        assert(options_parse(&second, written.data, &problems));
        options_write(&second, "/", &rewritten);
        assert(strcmp(written.data, rewritten.data) == 0);
    }
    assert(!strchr(problems.data, '\033'));
    free(settings);
    return 0;
}
