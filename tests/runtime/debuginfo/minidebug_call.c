/* minidebug_call INPUT OUTPUT: shake_minidebug with line tables, through libstackshake.so. */
#include <stackshake/debuginfo.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    struct shake_minidebug_report report;
    int error = shake_minidebug(argv[1], argv[2], SHAKE_MINIDEBUG_LINES, &report, sizeof report);
    if (error)
        printf("%d %s\n", error, report.error);
    else
        printf("%" PRIu64 " %" PRIu64 "\n", report.input_size, report.output_size);
    return error != 0;
}
