// Converts floats from standard input to half and back, and divides them by three rounding up.
#include <stdio.h>

#include "device/float16.h"

int main() {
    using namespace porter_device;
    for (float value; fread(&value, sizeof value, 1, stdin) == 1;) {
        float results[] = {Binary16::widen(narrow<Binary16>(value)), rounded<Operation::divide, Round::ru>(value, 3.f)};
        fwrite(results, sizeof results, 1, stdout);
    }
}
