/* Stands for a private copy of zlib. */
const char *zlibVersion(void)
{
    return "bundled";
}
