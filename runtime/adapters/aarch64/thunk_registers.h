/* How many of a call's arguments go in registers. */
#pragma once

#define THUNK_REGISTER_ARGUMENTS 8 /* integers and pointers */
#define THUNK_REGISTER_FLOATS 8
