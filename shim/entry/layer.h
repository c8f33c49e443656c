// clsan as a loader layer: the route for loaders that no preload can get in front of.
#pragma once

// Adds clsan to OPENCL_LAYERS for a loader that is about to read it, and takes it out again.
void layer_offer(void);
void layer_withdraw_offer(void);
