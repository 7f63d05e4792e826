#include "commands/baker.h"

int main(int argc, const char **argv) {

    return run_baker(&prt_baker, argc, argv);
}
