// The command's folders depend on one another in one direction.
#include "harness.h"

// A folder may include those before it. The first three are programs of their own.
static const char *const folders[] = {"rehearse", "replay", "rewrite", "symbols", "trace",
                                      "analysis", "export", "runner",  "commands"};

static const char *includes_of(const char *folder, const char *files) {
    struct result result = shell("cd $ROOT/tracer; grep -rE '#include \"(\\.\\./)?%s/' %s", folder, files);
    ck_assert_str_eq(result.err, "");
    return result.out;
}

START_TEST(folder_includes_only_earlier_ones) {
    for (size_t later = _i + 1; later < COUNT_OF(folders); later++)
        ck_assert_str_eq(includes_of(folders[later], folders[_i]), "");
    ck_assert_str_eq(includes_of(folders[_i], "support.[ch]"), "");
}

START_TEST(every_file_has_a_place_in_the_order) {
    const char *others = "cd $ROOT/tracer; ls | grep -vx";
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        others = formatted("%s -e %s", others, folders[i]);
    ck_assert_str_eq(shell("%s", others).out, "main.c\nsupport.c\nsupport.h\n");
    ck_assert_str_eq(includes_of("rewrite", "--exclude-dir=rewrite ."), "");
    ck_assert_str_ne(includes_of("trace", "analysis"), "");
}

SUITE(layout) {
    ADD_EACH(suite, folder_includes_only_earlier_ones, folders);
    ADD(suite, every_file_has_a_place_in_the_order);
}
