// Some loaders are reached past every preload. Those are made to find clsan in OPENCL_LAYERS when they ask getenv,
// while the environment stays as it is.
#pragma once

// To the loaders that are there now, and to those that are loaded from now on.
void layer_offer(void);
// A call has reached clsan by another route.
void layer_withdraw_offer(void);
// clsan has been taken as a layer, which it can be only once.
void layer_stop_offering(void);
