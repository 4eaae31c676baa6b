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
