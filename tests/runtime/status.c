#include "runtime/status.h"

#include <criterion/criterion.h>
#include <string.h>

Test(status, a_message_is_utf8_whatever_it_quotes_and_wherever_it_is_cut)
{
    error_set("%s", "é€😀 \xFF \xC0\x80 \xED\xA0\x80 \xF4\x90\x80\x80 \xE2\x82");
    cr_expect_str_eq(error_message(), "é€😀 ? ?? ??? ???? ??");
    error_set("%1022s€", "");
    cr_expect_str_eq(error_message() + 1022, "?");
}
