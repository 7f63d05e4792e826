#include "cli/state.h"

#include "cli/platform.h"

cli_state cli;

double get_elapsed_seconds(void) {
    return get_monotonic_time() - cli.start_time;
}
