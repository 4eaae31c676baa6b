/* Says which zlib it was bound to. */
const char *zlibVersion(void);

const char *plugin_zlib(void)
{
    return zlibVersion();
}
