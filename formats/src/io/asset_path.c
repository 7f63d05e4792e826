#include "io/asset_path.h"

#include "io/path.h"
#include "io/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void normalize_path(char *path, bool is_uri) {
    char *end = path;
    for (const char *c = path; *c; c++) {
        const bool is_escape = is_uri && *c == '%' && strspn(c + 1, "0123456789abcdefABCDEF") >= 2;
        *end++ = (char)(is_escape ? strtol((char[]){c[1], c[2], 0}, nullptr, 16) : *c == '\\' ? '/' : *c);
        if (is_escape) c += 2;
    }
    *end = '\0';
}

bool resolve_asset_path(char *path) {
    if (file_exists(path)) return true;
    normalize_path(path, false);
    for (char *name = path, *end; *name; name = end + (*end != '\0')) {
        end = name + strcspn(name, "/");
        const char next = *end;
        *end = '\0';
        if (end > name) match_file_name_case(path, name);
        *end = next;
    }
    return file_exists(path);
}

bool find_asset_file(const char *asset_path, const char *name, bool is_uri, const io_context *context,
                     char out[PATH_MAX]) {
    char relative[PATH_MAX], fallback[PATH_MAX];
    const int directory_length = (int)(get_base_name(asset_path) - asset_path);
    snprintf(out, PATH_MAX, "%.*s%s", name[0] == '/' ? 0 : directory_length, asset_path, name);
    if (file_exists(out)) return true;
    snprintf(relative, sizeof relative, "%s", name);
    normalize_path(relative, is_uri);
    snprintf(out, PATH_MAX, "%.*s%.3000s", relative[0] == '/' ? 0 : directory_length, asset_path, relative);
    if (resolve_asset_path(out)) return true;
    report_unread_input(context, out);
    snprintf(fallback, sizeof fallback, "%.*s%.1000s", directory_length, asset_path, get_base_name(relative));
    if (!resolve_asset_path(fallback)) {
        report_unread_input(context, fallback);
        return false;
    }
    memcpy(out, fallback, PATH_MAX);
    return true;
}
