#include "model/kernel_source.h"

#include "base/arena.h"
#include "base/text.h"
#include "model/tokens.h"

#define ASSIGNMENTS "+= -= *= /= %= &= |= ^= <<= >>= ++ --"

enum { MOST_IDS = 8, DEEPEST_NESTING = 64 };
enum id_kind { GLOBAL_ID, LOCAL_ID, ID_KINDS };
static const char *const id_calls[ID_KINDS] = {"get_global_id(0)", "get_local_id(0)"};

struct reader {
    struct tokenizer tokenizer;
    struct token token, before;
    const char *source;
    const struct signature *signature;
    struct parameter_use *uses;
    bool *escapes;
    struct token ids[ID_KINDS][MOST_IDS]; // variables that hold each
    enum touch after_returns;             // the most that can be said of code after the conditional returns so far
    unsigned depth;
    bool lost;
};

static void advance(struct reader *reader) {
    reader->before = reader->token;
    reader->token = next_token(&reader->tokenizer);
    reader->lost |= !reader->token.length || token_is_one_of(reader->token, "# goto");
}

static bool same(struct token a, struct token b) {
    return a.length && a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

// Takes `words` if they come next.
static bool take(struct tokenizer *tokenizer, const char *words) {
    struct tokenizer ahead = *tokenizer, wanted = tokenizer_over(words);
    for (struct token word; (word = next_token(&wanted)).length;)
        if (!same(word, next_token(&ahead)))
            return false;
    *tokenizer = ahead;
    return true;
}

static bool take_own_id(const struct reader *reader, enum id_kind kind, struct tokenizer *tokenizer) {
    if (take(tokenizer, id_calls[kind]))
        return true;
    for (size_t i = 0; i < MOST_IDS; i++)
        if (same(peek_token(*tokenizer), reader->ids[kind][i]))
            return next_token(tokenizer).length;
    return false;
}

// The opening bracket has been read.
static void skip_brackets(struct tokenizer *tokenizer) {
    int depth = 1;
    for (struct token token; depth && (token = next_token(tokenizer)).length;)
        depth += token_is_one_of(token, "( [ {") - token_is_one_of(token, ") ] }");
}

static bool may_be_macro(const struct reader *reader, struct token name) {
    LOCAL_TEXT(definition, 128);
    text_add(&definition, "define %.*s", (int)name.length, name.text);
    return (*name.text >= 'A' && *name.text <= 'Z') || token_is(name, "sizeof") ||
           strstr(reader->source, definition.data);
}

static void note_parameter(struct reader *reader, size_t index, enum touch certainty, bool in_macro) {
    struct tokenizer ahead = reader->tokenizer;
    bool at_own_id = false, is_part = false;
    if (take(&ahead, "[")) {
        struct tokenizer inside = ahead;
        enum id_kind kind = reader->signature->parameters[index].kind == PARAMETER_LOCAL ? LOCAL_ID : GLOBAL_ID;
        at_own_id = take_own_id(reader, kind, &inside) && take(&inside, "]");
        skip_brackets(&ahead);
    } else if (!token_is(reader->before, "*") || token_is_one_of(peek_token(ahead), "++ --")) {
        reader->escapes[index] = true;
    }
    for (; take(&ahead, "."); is_part = true)
        if (next_token(&ahead).length && take(&ahead, "["))
            skip_brackets(&ahead);
    struct token after = peek_token(ahead);
    bool stores = token_is(after, "="),
         updates = token_is_one_of(after, ASSIGNMENTS) || token_is_one_of(reader->before, "++ --");
    // An element of a type that is not built in may be an array, which is passed along by naming it.
    bool may_decay = !stores && !updates && !reader->signature->parameters[index].size;
    bool is_wrapped =
        token_is(reader->before, "(") && take(&ahead, ")") && token_is_one_of(peek_token(ahead), "= . " ASSIGNMENTS);
    reader->escapes[index] |= in_macro || may_decay || is_wrapped || token_is(reader->before, "&");
    enum touch touch = smaller(certainty, at_own_id && !is_part ? TOUCH_EVERY_ITEM : TOUCH_SOMEWHERE);
    struct parameter_use *use = &reader->uses[index];
    use->may_overwrite |= stores;
    use->always_reads |= certainty == TOUCH_EVERY_ITEM && !stores;
    use->always_writes |= certainty == TOUCH_EVERY_ITEM && (stores || updates);
    if (stores || updates)
        use->writes = larger(use->writes, touch);
    if (!stores)
        use->reads = larger(use->reads, touch);
}

static void note_variable(struct reader *reader, enum id_kind kind) {
    struct token *ids = reader->ids[kind];
    struct tokenizer ahead = reader->tokenizer;
    struct token after = next_token(&ahead);
    if (!token_is(after, "=") && !token_is_one_of(after, ASSIGNMENTS) && !token_is_one_of(reader->before, "++ -- &"))
        return;
    bool is_id = token_is(after, "=") && token_is_one_of(reader->before, "int uint unsigned long ulong size_t const") &&
                 take(&ahead, id_calls[kind]) && token_is_one_of(peek_token(ahead), "; ,");
    for (size_t i = 0; i < MOST_IDS; i++)
        if (same(ids[i], reader->token))
            ids[i].length = 0;
    for (size_t i = 0; is_id && i < MOST_IDS; i++) {
        if (!ids[i].length) {
            ids[i] = reader->token;
            return;
        }
    }
}

// Reads through the `;` that ends a statement, or through the `)` that matches a `(` just read.
static void read_expression(struct reader *reader, enum touch certainty, bool in_parentheses) {
    int depth = in_parentheses, macro_depth = 0;
    for (; !reader->lost; advance(reader)) {
        struct token token = reader->token;
        if (token_is(token, "(") && !macro_depth && token_is_word(reader->before) &&
            may_be_macro(reader, reader->before))
            macro_depth = depth + 1;
        depth += token_is_one_of(token, "( {") - token_is_one_of(token, ") }");
        macro_depth = depth < macro_depth ? 0 : macro_depth;
        if (depth <= 0 && (in_parentheses || token_is(token, ";")))
            return advance(reader);
        if (token_is_one_of(token, "? && ||"))
            certainty = TOUCH_NOT_SHOWN;
        if (!token_is_word(token) || token_is_one_of(reader->before, ". ->"))
            continue;
        note_variable(reader, GLOBAL_ID);
        note_variable(reader, LOCAL_ID);
        for (size_t i = 0; i < reader->signature->count; i++)
            if (token_is(token, reader->signature->parameters[i].name->text))
                note_parameter(reader, i, smaller(certainty, reader->after_returns), macro_depth);
    }
}

// Whether the condition ahead only compares the work-item's id, as in "i < n)".
static bool is_bound(const struct reader *reader, const char *comparisons) {
    struct tokenizer ahead = reader->tokenizer;
    if (!take_own_id(reader, GLOBAL_ID, &ahead) || !token_is_one_of(next_token(&ahead), comparisons))
        return false;
    for (struct token token; !token_is(token = next_token(&ahead), ")");)
        if (!token_is_word(token) && !token_is_one_of(token, "* + - /"))
            return false;
    return true;
}

static void read_statement(struct reader *reader, enum touch certainty);

static void read_if(struct reader *reader, enum touch certainty) {
    advance(reader);
    bool is_below = is_bound(reader, "< <="), is_beyond = is_bound(reader, "> >=");
    advance(reader);
    read_expression(reader, certainty, true);
    struct tokenizer ahead = reader->tokenizer;
    bool only_returns = token_is(reader->token, "return") || (token_is(reader->token, "{") && take(&ahead, "return;}"));
    enum touch after_returns = reader->after_returns;
    read_statement(reader, is_below ? smaller(certainty, TOUCH_FIRST_ITEM) : TOUCH_NOT_SHOWN);
    if (is_beyond && only_returns)
        reader->after_returns = smaller(after_returns, TOUCH_FIRST_ITEM);
    if (token_is(reader->token, "else")) {
        advance(reader);
        read_statement(reader, TOUCH_NOT_SHOWN);
    }
}

static void read_statement(struct reader *reader, enum touch certainty) {
    struct token first = reader->token;
    reader->lost |= ++reader->depth > DEEPEST_NESTING;
    if (reader->lost)
        return;
    if (token_is(first, "{")) {
        for (advance(reader); !reader->lost && !token_is(reader->token, "}");)
            read_statement(reader, certainty);
        // Whatever follows the body is none of its business.
        if (reader->depth > 1)
            advance(reader);
    } else if (token_is(first, "if")) {
        read_if(reader, certainty);
    } else if (token_is_one_of(first, "for while switch do")) {
        certainty = token_is(first, "switch") ? TOUCH_NOT_SHOWN : smaller(certainty, TOUCH_SOMEWHERE);
        advance(reader);
        if (!token_is(first, "do")) {
            advance(reader);
            read_expression(reader, certainty, true);
        }
        read_statement(reader, certainty);
    } else {
        // What looks like a call or a lone name may be a macro that hides an if or a return.
        struct token second = peek_token(reader->tokenizer);
        bool may_hide_control =
            token_is_word(first) && !token_is_one_of(first, "barrier mem_fence printf return") &&
            (token_is_one_of(second, "( ; {") || (token_is_word(second) && may_be_macro(reader, first)));
        read_expression(reader, may_hide_control ? TOUCH_NOT_SHOWN : certainty, false);
        if (may_hide_control || token_is_one_of(first, "return break continue"))
            reader->after_returns = TOUCH_NOT_SHOWN;
    }
    reader->depth--;
}

// Leaves the tokenizer before the body's brace. Two definitions mean that the preprocessor chooses.
static bool find_body(const char *source, const char *name, struct tokenizer *body) {
    unsigned definitions = 0;
    struct tokenizer tokenizer = tokenizer_over(source);
    while (skip_past_token(&tokenizer, name)) {
        if (!take(&tokenizer, "("))
            continue;
        skip_brackets(&tokenizer);
        if (token_is(peek_token(tokenizer), "{") && ++definitions)
            *body = tokenizer;
    }
    return definitions == 1;
}

// For "T**", or for "T*" where the source has "struct T {...}" or "{...} T;" with a * among the members.
static bool points_to_pointers(const char *source, const char *type) {
    type += strncmp(type, "struct ", 7) == 0 ? 7 : 0;
    struct token name = {.text = type, .length = strcspn(type, " *")};
    if (strchr(type, '*') != strrchr(type, '*'))
        return true;
    struct tokenizer tokenizer = tokenizer_over(source);
    while (skip_past_token(&tokenizer, "struct")) {
        struct token token, tag = token_is(peek_token(tokenizer), "{") ? (struct token){0} : next_token(&tokenizer);
        if (!take(&tokenizer, "{"))
            continue;
        bool has_pointer = false;
        for (int brackets = 0; (token = next_token(&tokenizer)).length && !token_is(token, "}");) {
            brackets += token_is(token, "[") - token_is(token, "]");
            has_pointer |= token_is(token, "*") && !brackets;
        }
        if (same(tag, name) || same(peek_token(tokenizer), name))
            return has_pointer;
    }
    return false;
}

static struct parameter_use *read_kernel(const char *source, const struct signature *signature) {
    struct parameter_use *uses = arena_allocate(signature->count * sizeof *uses);
    struct reader reader = {.source = source, .signature = signature, .uses = uses, .after_returns = TOUCH_EVERY_ITEM};
    reader.escapes = arena_allocate(signature->count);
    reader.lost = !find_body(source, signature->name->text, &reader.tokenizer);
    if (!reader.lost) {
        advance(&reader);
        read_statement(&reader, TOUCH_EVERY_ITEM);
    }
    for (size_t i = 0; i < signature->count; i++) {
        enum parameter_kind kind = signature->parameters[i].kind;
        if (reader.lost || reader.escapes[i] || (kind != PARAMETER_BUFFER && kind != PARAMETER_LOCAL))
            uses[i] = (struct parameter_use){.may_overwrite = true};
        uses[i].holds_pointers = kind != PARAMETER_VALUE && !signature->parameters[i].size &&
                                 points_to_pointers(source, signature->parameters[i].type->text);
    }
    arena_free(reader.escapes);
    return uses;
}

struct parameter_use parameter_use(const struct object *kernel, size_t index) {
    struct signature *signature = kernel->kernel.signature;
    const char *source = kernel->parent->program.source;
    if (!signature->uses)
        signature->uses = read_kernel(source ? source : "", signature);
    return signature->uses[index];
}
