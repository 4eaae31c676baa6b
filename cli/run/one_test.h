/* Asks a test framework, through the environment, to run one test only. */
#pragma once

/* Returns `environment` with the settings for minitest, test-unit, RSpec and pytest. Any other
 * framework takes no notice. `name` is as a framework reports it. It works like g_environ_setenv.
 */
char **one_test_select(char **environment, const char *name);
