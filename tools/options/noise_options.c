#include "options/noise_options.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/report.h"
#include "cli/state.h"

void cli_validate_noise_options(void) {
    if (cli_is_given("samples") && (cli_is_given("noise") || cli_is_given("max-samples")))
        cli_fail_usage("--samples fixes the number of paths; give it or --noise and --max-samples, not both");
}

const char *cli_report_noise(void) {
    static char clause[128];
    const bake_noise_stats *stats = &cli.noise_stats;
    if (stats->receiver_count == 0) return "";
    const double noise = bake_noise_rms(stats),
                 mean_count = (double)stats->sample_count / (double)stats->receiver_count,
                 capped_fraction = (double)stats->capped_count / (double)stats->receiver_count;
    cli_record_estimate("noise", (float)noise);
    cli_record_estimate("above_noise_target", (float)capped_fraction);
    const int length =
        snprintf(clause, sizeof clause, "; noise %.2g%% at %.0f paths on average", 100 * noise, mean_count);
    if (capped_fraction >= 0.01)
        snprintf(clause + length, sizeof clause - (size_t)length, ", %.0f%% above the target", 100 * capped_fraction);
    return clause;
}
