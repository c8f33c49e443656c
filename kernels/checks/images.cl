// Coordinates in images.

CLSAN_INLINE clsan_bounds clsan_sampler(bool lacks_addressing) { return clsan_object(0, !lacks_addressing, 0); }

// Gives -1 for a pixel that is not there, and otherwise 0.
#define CLSAN_PIXEL(style) \
    CLSAN_INLINE int clsan_##style##_pixel(__private clsan_state *state, int4 at, int4 extent, clsan_bounds sampler, \
                                           clsan_bounds image, uint place) { \
        bool is_outside = ((uint)at.x >= (uint)extent.x) | ((uint)at.y >= (uint)extent.y) | ((uint)at.z >= (uint)extent.z); \
        return (int)clsan_##style##_miss(CLSAN_KEEPER_##style, is_outside & !sampler.size & !image.size, place, image.object, 0, \
                                         upsample((uint)at.y, (uint)at.x), (uint)at.z); \
    }

CLSAN_PIXEL(check)
CLSAN_PIXEL(steer)

