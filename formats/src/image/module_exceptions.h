/* For the C++ modules: no exception may cross into C. */
#pragma once
#include <bake/base.h>

#include <cstdio>
#include <exception>
#include <new>
#include <string>

bake_status catch_exceptions(const char *verb, bake_error *error, const auto &action) {
    try {
        action();
        return BAKE_OK;
    } catch (const std::exception &failure) {
        std::string reason = failure.what();
        reason = reason.substr(0, reason.find('\n'));
        if (error)
            std::snprintf(error->message, sizeof error->message, "cannot %s the image: %s", verb, reason.c_str());
        return dynamic_cast<const std::bad_alloc *>(&failure) ? BAKE_ERROR_MEMORY : BAKE_ERROR_DATA;
    }
}
