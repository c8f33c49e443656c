#include "finding/suppressions.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct suppressions list;
    LOCAL_TEXT(problems, 1024);
    memcpy(list.text, data, size = smaller(size, SUPPRESSIONS_SIZE_LIMIT));
    suppressions_parse(&list, size, "list", &problems);
    suppression_for(&list,
                    &(struct suppression_subject){"leak", "main\ta.c:1\t/src/a.c\t/bin/a\n\t\t\n", "clFinish", "blur"});
    assert(!strchr(problems.data, '\033'));
    return 0;
}
