/* Asks a test framework to run one test only. `name` is as the framework reports it. */
#pragma once

/* Returns `environment` with the settings for minitest, test-unit, RSpec and pytest. Any other
 * framework takes no notice. It works like g_environ_setenv. */
char **one_test_environment(char **environment, const char *name);

/* unittest and busted read no variable. Returns a copy of `command`, with an option more if it
 * starts one of those itself. Free it with g_strfreev. */
char **one_test_command(char **command, const char *name);
