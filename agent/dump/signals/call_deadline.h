/* Ends a wait whose timeout the kernel starts over after each signal, such as epoll_wait. Under a
 * steady stream of dumps it would never end by itself. */
#pragma once

#include "interrupted_call.h"

/* For each interruption of the calling thread that is about to be repeated. Returns true, and
 * stores what the call returns at its timeout, if all of that has passed since the first one. */
bool call_deadline_has_passed(const struct blocked_call *call, long *result);
