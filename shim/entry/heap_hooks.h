#pragma once

// Finds out whether the malloc hooks see the program's calls, and which allocator is behind them.
void heap_hooks_verify(void);
