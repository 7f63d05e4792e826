#!/bin/sh
# The build step of Bake.cmake.
#
# usage: update_bake.sh OUTPUT EXECUTABLE INPUT [FLAG...]
#
# A depfile cannot name a file that does not exist, so OUTPUT.d names its directory. The build tool then runs this
# script after any change in that directory, and the script bakes only if OUTPUT is out of date.
set -eu
IFS=
output=$1 executable=$2
shift 2
command=$(printf '%s\n' "$executable" "$@")

is_newer_than_bake() {
    [ -n "$(find -L "$1" -prune -newer "$output.command")" ]
}

is_up_to_date() {
    [ -e "$output.files" ] && [ -e "$output.command" ] && [ "$command" = "$(cat "$output.command")" ] || return 1
    ! is_newer_than_bake "$executable" || return 1
    while read -r entry; do
        path=${entry#* }
        case $entry in
            "input "*) [ -e "$path" ] && ! is_newer_than_bake "$path" || return 1 ;;
            "output "*) [ -e "$path" ] || return 1 ;;
            "missing "*) for match in $path; do [ ! -e "$match" ] || return 1; done ;;
        esac
    done < "$output.files"
}

# Prints the nearest existing directory above the pattern $1.
print_parent_directory() {
    pattern=$1
    while pattern=$(dirname -- "$pattern"); do
        for match in $pattern; do
            if [ -d "$match" ]; then
                printf '%s\n' "$match"
                return
            fi
        done
    done
}

print_prerequisites() {
    printf '%s\n' "$output.command" # It is missing after a failure.
    while read -r entry; do
        case $entry in
            "output $output") ;;
            "missing "*) print_parent_directory "${entry#* }" ;;
            *) printf '%s\n' "${entry#* }" ;;
        esac
    done < "$output.files"
}

escape_paths() {
    sed 's/[ #]/\\&/g; s/\$/$$/g' | tr '\n' ' '
}

if ! is_up_to_date; then
    mkdir -p "$(dirname "$output")"
    rm -f "$output.command"
    "$executable" "$@" -o "$output" --file-list "$output.files"
    printf '%s\n' "$command" > "$output.command"
fi
printf '%s: %s\n' "$(printf '%s' "$output" | escape_paths)" "$(print_prerequisites | escape_paths)" > "$output.d"
# The other outputs are prerequisites, so they must not be newer.
touch "$output"
