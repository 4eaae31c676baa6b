/* write_sample FORMAT: prints the ELF file for the source map that jit_tools_test.sh expects. */
#include "toy_machine.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void describe_run(struct shake_debuginfo *info)
{
    shake_debuginfo_method(info, "Main.run", 0x7f1200000000, 0x400);
    shake_debuginfo_line(info, 0x300, "Main.java", 1000);
    shake_debuginfo_line(info, 0x10, "Main.java", 99);
    shake_debuginfo_line(info, 0, "Main.java", 18);
    shake_debuginfo_line(info, 0x10, "Main.java", 19);
    shake_debuginfo_line(info, 0x10, "Main.java", 19);
    shake_debuginfo_line(info, 0x400, "Main.java", 666);
    shake_debuginfo_line(info, 0x20, "util/List.java", 5);
    shake_debuginfo_line(info, 0x30, NULL, 0);
    shake_cfi_cfa(info, 1, TOY_SP, 16);
    shake_cfi_saved(info, 1, TOY_FP, -16);
    shake_cfi_cfa(info, 4, TOY_FP, 16);
    shake_cfi_dex_pc(info, 8, 12, 0);
    shake_cfi_remember_state(info, 0x100);
    shake_cfi_cfa(info, 0x100, TOY_SP, TOY_CALL_PUSHES);
    shake_cfi_restore_state(info, 0x101);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    struct shake_debuginfo *info = shake_debuginfo_new();
    shake_debuginfo_method(info, "Main.far", 0x7f5600000000, 0x10);
    shake_debuginfo_line(info, 0, "Main.java", 40);
    shake_cfi_cfa(info, 0, TOY_SP, TOY_CALL_PUSHES);
    describe_run(info);
    shake_debuginfo_method(info, "stub", 0x7f1200000400, 0x8);

    void *image;
    size_t size;
    if (shake_debuginfo_write(info, (enum shake_debuginfo_format)atoi(argv[1]), &image, &size) != 0)
        return 1;
    shake_debuginfo_free(info);
    bool written = fwrite(image, 1, size, stdout) == size;
    free(image);
    return !written;
}
