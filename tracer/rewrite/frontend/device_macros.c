#include "rewrite/frontend/device_macros.h"

#include "base/hash.h"
#include "base/tokens.h"
#include "rewrite/support.h"

#include <ctype.h>
#include <stdlib.h>

// An answer is a line: a hash of the options, a blank, the name, and if it is defined its expansion in parentheses.
static const char *options_hash;
static const struct build_options *options;
static struct {
    char *key;
    const char *value; // NULL if it is not defined
} * answered, *lacking, *assumed;

static void want(struct token name) {
    if (!token_is_word(name) || isdigit((unsigned char)*name.text) ||
        token_is_one_of(name, "defined __LINE__ __FILE__ __COUNTER__ __has_include __VA_ARGS__"))
        return;
    char *text = format_string("%.*s", (int)name.length, name.text);
    if (token_is_one_of(name, "__has_builtin __has_attribute __has_extension __has_feature"))
        decline("the source asks its compiler about itself, with %s; put a -D option in its place", text);
    if (shgeti(answered, text) < 0)
        shput(lacking, text, NULL);
}

static void want_first_word(const char *text) {
    want(peek_token(tokenizer_over(text)));
}

void device_macros_load(const char *all_answers, const struct build_options *build_options) {
    char *answers = format_string("%s", all_answers);
    answered = lacking = assumed = NULL;
    options = build_options;
    options_hash = format_string("%lx ", hash_string(0, options->driver));
    for (char *line; (line = strsep(&answers, "\n"));) {
        if (strncmp(line, options_hash, strlen(options_hash)) != 0)
            continue;
        char *expansion = line + strlen(options_hash), *name = strsep(&expansion, "(");
        if (expansion && *expansion)
            expansion[strlen(expansion) - 1] = '\0';
        shput(answered, name, expansion);
    }
    // These decide the language, or are used as numbers although clang's header does not define them.
    struct tokenizer always = tokenizer_over(
        "__OPENCL_C_VERSION__ __opencl_c_generic_address_space __OPENCL_VERSION__ __IMAGE_SUPPORT__ __ENDIAN_LITTLE__");
    for (struct token name; (name = next_token(&always)).length;)
        want(name);
    for (ptrdiff_t i = 0; i < arrlen(options->quoted_names); i++)
        want_first_word(options->quoted_names[i]);
}

// Wanting too many does no harm. Any that a macro brings into a conditional show up in the warnings.
void device_macros_want_from_source(const char *source) {
    struct tokenizer tokenizer = tokenizer_over(source);
    bool in_conditional = false, is_operand = false;
    for (struct token before = {.text = ""}, token; (token = next_token(&tokenizer)).length; before = token) {
        in_conditional &= !token.starts_line;
        if (in_conditional || is_operand)
            want(token);
        is_operand = token_is(token, "defined") || (is_operand && token_is(token, "("));
        in_conditional |= token_is(before, "#") && token_is_one_of(token, "if elif ifdef ifndef elifdef elifndef");
    }
}

void device_macros_want_from_warnings(const char *warnings) {
    static const char opening[] = "warning: '";
    for (const char *at = warnings; (at = strstr(at, opening));) {
        at += strlen(opening);
        const char *name = format_string("%.*s", (int)strcspn(at, "'"), at);
        if (shgeti(assumed, name) >= 0)
            decline("the source depends on the value of %s", name);
        want_first_word(at);
    }
}

void device_macros_rule_out(const char *text) {
    struct tokenizer tokenizer = tokenizer_over(text);
    for (struct token name; (name = next_token(&tokenizer)).length;) {
        want(name);
        if (shget(answered, format_string("%.*s", (int)name.length, name.text)))
            decline("the source makes a string of %.*s, which the driver defines; write the value out",
                    (int)name.length, name.text);
    }
}

const char **device_macros_lacking(void) {
    const char **names = NULL;
    for (ptrdiff_t i = 0; i < shlen(lacking); i++)
        if (shgeti(answered, lacking[i].key) < 0)
            arrput(names, lacking[i].key);
    return names;
}

const char *device_macros_probe(void) {
    char *text = NULL;
    append(&text, "#define CLSAN_QUOTED(text) #text\n#define CLSAN_EXPANDED(text) CLSAN_QUOTED(text)\n"
                  "__constant char clsan_answers[] =\n");
    EACH (name, device_macros_lacking())
        append(&text, "\"%1$s%2$s\"\n#ifdef %2$s\nCLSAN_EXPANDED((%2$s))\n#endif\n\"\\n\"\n", options_hash, name);
    append(&text,
           ";\n__kernel void " PROBE_KERNEL "(__global char *out) {\n"
           "    for (unsigned i = 0; i < sizeof clsan_answers && i < %zu; i++)\n"
           "        out[i] = clsan_answers[i];\n}\n",
           PROBE_CAPACITY);
    return text;
}

void device_macros_answer(const char *name, const char *value, bool is_assumed) {
    shput(answered, (char *)name, value);
    if (is_assumed)
        shput(assumed, (char *)name, value);
}

static bool has_names(const char *expansion) {
    struct tokenizer tokenizer = tokenizer_over(expansion);
    for (struct token token; (token = next_token(&tokenizer)).length;)
        if (token_is_word(token) && !isdigit((unsigned char)*token.text))
            return true;
    return false;
}

static bool is_quoted_name(const char *name) {
    for (ptrdiff_t i = 0; i < arrlen(options->quoted_names); i++)
        if (strcmp(name, options->quoted_names[i]) == 0)
            return true;
    return false;
}

void device_macros_add_flags(const char ***flags) {
    for (ptrdiff_t i = 0; i < shlen(answered); i++) {
        const char *name = answered[i].key, *expansion = answered[i].value;
        // One that is no plain number may lead into the driver's own header, so it is left for the driver to expand.
        if (expansion && has_names(expansion) && !is_quoted_name(name))
            expansion = name;
        // To OpenCL's preprocessor this keyword counts as 1.
        else if (!expansion && strcmp(name, "true") == 0)
            expansion = "1";
        arrput(*flags, format_string("-U%s", name));
        if (expansion)
            arrput(*flags, format_string("-D%s=%s", name, expansion));
    }
}

long device_macro_number(const char *name) {
    const char *expansion = shget(answered, name);
    return expansion ? strtol(expansion, NULL, 0) : 0;
}
