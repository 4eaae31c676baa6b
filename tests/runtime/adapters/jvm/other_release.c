/* Linked into a host, it makes libjvm take itself for the JDK whose number is in $RELEASE. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern char *gHotSpotVMStructs;
extern uint64_t gHotSpotVMStructEntryArrayStride, gHotSpotVMStructEntryFieldNameOffset,
    gHotSpotVMStructEntryAddressOffset;

__attribute__((constructor)) static void change_release(void)
{
    const char *release = getenv("RELEASE");
    char *entry = gHotSpotVMStructs;
    while (strcmp(*(char **)(entry + gHotSpotVMStructEntryFieldNameOffset), "_vm_major_version") !=
           0)
        entry += gHotSpotVMStructEntryArrayStride;
    if (release)
        **(int **)(entry + gHotSpotVMStructEntryAddressOffset) = (int)strtol(release, NULL, 10);
}
