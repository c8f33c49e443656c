// The HTML export in a real browser.
#include "../suites/harness.h"

// page_test.js uses the page as a person would, and puts what it saw into the title.
#define OPENED \
    "clsan export --format html -o page.html . && (echo '<script>'; cat $ROOT/tests/clients/page_test.js; echo " \
    "'</script>') >>page.html &&" \
    "chromium --headless --no-sandbox --user-data-dir=$PWD/profile --disable-background-networking " \
    "--window-size=1200,900 --dump-dom file://$PWD/page.html | grep -o '<title>[^<]*'"

static const struct expectation pages[] = {
    {PRELOAD "launches 1000000 mistake; " OPENED, 0,
     "slices 20[0-9]{5}; painted; zoom 4; pointed at add_one: [^;]*launches.c:[0-9]+; .*images 0"},
    {PRELOAD "awkward; for count in 20 3 100; do " PRELOAD "launches $count; done; " OPENED, 0,
     "sorted 101 21 4 0, then 0 4 21 101; images 0"},
};

SUITE(page) {
    EXPECT_EACH(suite, pages);
}
