// Indices into rows and member arrays. The access goes ahead, as far as its whole object allows.

#define CLSAN_INDEX(style) \
    CLSAN_INLINE long clsan_##style##_index(CLSAN_TAKES_##style, long index, ulong length, ulong element, \
                                            uint object, uint place) { \
        clsan_##style##_miss(CLSAN_KEEPER_##style, (ulong)index >= length, place, object, 0, index * element, length * element); \
        return index; \
    }

CLSAN_INDEX(check)
CLSAN_INDEX(steer)
CLSAN_INDEX(defer)

