// The HTML export in a real browser.
#include "../suites/harness.h"

// page_test.js uses the page as a person would, and puts what it saw into the title.
#define OPENED \
    "clsan export --format html -o page.html . && (echo '<script>'; cat $ROOT/tests/clients/page_test.js; echo " \
    "'</script>') >>page.html &&" \
    "chromium --headless --no-sandbox --user-data-dir=$PWD/profile --disable-background-networking " \
    "--window-size=1200,900 --dump-dom file://$PWD/page.html | grep -o '<title>[^<]*'"

static const struct expectation pages[] = {
    {PRELOAD "launches 1000000 mistake; " OPENED " && test $(stat -c %s page.html) -lt 10000000", 0,
     "slices 20[0-9]{5}; painted; zoom 4; pointed at add_one: [^;]*launches.c:[0-9]+\\. [0-9]+ are merged here; to see "
     "each, export with --since .*images 0"},
    {PRELOAD "launches 1000; " OPENED, 0, "slices 20[0-9]{2}; .*pointed at add_one: [^;]*launches.c:[0-9]+; "},
    {PRELOAD "awkward; for count in 20 3 100; do " PRELOAD "launches $count; done; " OPENED, 0,
     "sorted 101 21 4 0, then 0 4 21 101; images 0"},
    {"clsan run --dump=shade -- pipeline zero; " OPENED, 0, "picture with 0 marked.*picture with 1 marked"},
};

SUITE(page) {
    EXPECT_EACH(suite, pages);
}
