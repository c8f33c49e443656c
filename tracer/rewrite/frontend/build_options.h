// A build's options, parted into those that only the preprocessor needs and those that go on to the driver.
#pragma once

struct build_options {
    const char **preprocessor; // an stb array of -D, -U and -I, each joined to its value
    const char **quoted_names; // an stb array of the macros whose definitions only the driver can be trusted to read
    const char *driver;
};

struct build_options split_build_options(const char *options);
