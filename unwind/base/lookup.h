/* How a search in a file ended. Damage is told from absence, since only absence allows a guess. */
#pragma once

enum lookup {
    LOOKUP_FOUND,
    LOOKUP_ABSENT,
    LOOKUP_DAMAGED
};
