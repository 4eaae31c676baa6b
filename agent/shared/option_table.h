/* One row per setting: OPTION(ID, flag, type, commands, argument, help). Its variable is
 * STACKSHAKE_ID. A row without commands is no flag. options.h gives OPTION its meanings. */
OPTION(TABLE, NULL, OPTION_IS_PATH, 0, NULL, "The site table that the command has made")
OPTION(MODULE, "module", OPTION_IS_LIST, FOR_STRESS, "GLOB",
       "Stress only stacks through a module whose name or path matches; may be repeated")
OPTION(ALL, "all", OPTION_IS_SWITCH, FOR_STRESS, NULL,
       "Stress every stack, also those that pass through no extension")
OPTION(DEPTH, "depth", OPTION_IS_NUMBER, FOR_STRESS | FOR_SITES, "N",
       "Tell sites apart by their innermost N native and N managed frames only")
OPTION(HITS, "hits", OPTION_IS_NUMBER, FOR_STRESS, "N",
       "Inject at N hits of each site: its 1st, 2nd, 4th, 8th, ...")
OPTION(THOROUGH, "thorough", OPTION_IS_SWITCH, FOR_GC, NULL,
       "Stress a path through C again for every site that has it; this is much slower")
OPTION(DUMP_FILE, "dump-file", OPTION_IS_PATH, FOR_ALL, "FILE",
       "Append dumps to FILE instead of standard error; %p stands for the process id")
OPTION(DUMP_SIGNAL, "dump-signal", OPTION_IS_TEXT, FOR_ALL, "SIGNAL",
       "Dump on this signal instead of QUIT: a name such as USR1 or RTMIN+2, a number, or none")
OPTION(DUMP_ON_CRASH, "dump-on-crash", OPTION_IS_SWITCH, FOR_RUN, NULL,
       "Also dump when a fatal signal is about to end the process")
OPTION(MAPPING, "mapping", OPTION_IS_PATH, FOR_ALL, "FILE",
       "Restore the names and lines of DEX frames from this R8 or ProGuard mapping")
