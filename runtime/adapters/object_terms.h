/* The words in which adapters, the agent and the command speak of a runtime's objects. */
#pragma once

/* What a run is to do with the objects of one site. */
enum object_role {
    ROLE_NONE,
    ROLE_KEPT,    /* no collection may free, move or visit them */
    ROLE_WATCHED, /* their type and their holder are wanted */
};

/* What a forced collection did to an object. */
enum object_fate {
    FATE_NONE,
    FATE_VISITED, /* it called the object's own code, which an extension has written */
    FATE_MOVED,
    FATE_FREED,
};

/* Where a pointer to a lost object still lay. */
enum holder_kind {
    HOLDER_NONE,
    HOLDER_OBJECT,         /* in an object that does not report it to the collector */
    HOLDER_MARKING_OBJECT, /* in one that does, when it is asked */
    HOLDER_HEAP,           /* in a block from malloc */
    HOLDER_GLOBAL,
    HOLDER_KINDS,
};

/* How far a run checks the rules that a runtime sets for extensions. */
enum rule_checks {
    CHECK_NOTHING,
    CHECK_SUSPICIONS, /* by looking only */
    CHECK_HARM,       /* also with collections, where it takes those to show the harm */
    CHECK_COUNTERS,   /* no rule, but where the program reads the collector's counters */
};

enum {
    TYPE_NAME_BYTES = 128
};
