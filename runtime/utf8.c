#include "runtime/utf8.h"

#include <stdbool.h>

size_t utf8_decode(const char *text, int *code_point)
{
    static const int least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] < 0x80   ? 1
                    : bytes[0] < 0xC0 ? 0
                    : bytes[0] < 0xE0 ? 2
                    : bytes[0] < 0xF0 ? 3
                                      : 4;
    *code_point = length == 1 ? bytes[0] : bytes[0] & (0x7F >> length);
    for (size_t index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0) != 0x80)
            return 0;
        *code_point = *code_point << 6 | (bytes[index] & 0x3F);
    }
    bool is_surrogate = *code_point >= 0xD800 && *code_point <= 0xDFFF;
    bool is_valid = bytes[0] < 0xF8 && *code_point >= least[length] && *code_point <= 0x10FFFF;
    return is_valid && !is_surrogate ? length : 0;
}

size_t utf8_encode(int code_point, char *text)
{
    size_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t index = length - 1; index > 0; index--, code_point >>= 6)
        text[index] = (char)(0x80 | (code_point & 0x3F));
    text[0] = (char)(length == 1 ? code_point : (0xF00 >> length & 0xFF) | code_point);
    return length;
}
