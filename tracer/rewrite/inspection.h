// Shows what the rewriter makes of a file, for its tests and for those who work on it.
#pragma once

// `arguments` are what to show, the file, and build options.
void inspect_file(int count, char **arguments);
