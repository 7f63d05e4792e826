#include "cli/describe.h"

#include "cli/messages.h"

#include <stdio.h>
#include <stdlib.h>

static void print_roff(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\') putchar('\\');
        putchar(*text == '\\' ? 'e' : *text);
        if (*text == '\n') fputs("\\&", stdout);
    }
    putchar('\n');
}

static void print_manual(const cli_command *command, const cli_option *options, size_t count) {
    printf(".TH %s 1 \"\" \"bake %s\"\n.SH NAME\n%s \\- offline lighting precomputation\n.SH SYNOPSIS\n.B "
           "%s\n[OPTION...]\n",
           command->name, bake_version(), command->name, command->name);
    print_roff(command->operands);
    puts(".SH DESCRIPTION\n.nf");
    print_roff(command->summary);
    puts(".fi\n.SH OPTIONS");
    for (const cli_option *option = options; option < options + count; option++) {
        char *head = cli_format("%s--%s %s", option->short_name ? (char[]){'-', option->short_name, ',', ' ', 0} : "",
                                option->name, option->argument ? option->argument : "");
        fputs(".TP\n.B ", stdout);
        print_roff(head);
        print_roff(option->full_help);
        free(head);
    }
    puts(".SH EXAMPLE");
    print_roff(command->example);
    puts(".SH EXIT STATUS\n0 if done, 1 if failed, and 2 for wrong usage.");
}

/* If there are no completions, bash falls back to file names. */
static void print_completion(const cli_command *command, const cli_option *options, size_t count) {
    printf("_%s() {\n    local words=\n    [[ $2 != -* ]] || words='", command->name);
    for (size_t i = 0; i < count; i++) printf("--%s ", options[i].name);
    puts("'\n    case $3 in");
    for (const cli_option *option = options; option < options + count; option++) {
        if (option->type != CLI_CHOICE) continue;
        printf("    --%s) words='", option->name);
        for (uint32_t i = 0; get_choice_name(option, i); i++) printf("%s ", get_choice_name(option, i));
        puts("' ;;");
    }
    printf(
        "    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\ncomplete -o default -F _%s %s\n",
        command->name, command->name);
}

void describe_command(const cli_command *command, const cli_option *options, size_t count, description_format format) {
    (format == DESCRIBE_MAN ? print_manual : print_completion)(command, options, count);
}
