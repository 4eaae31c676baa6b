/* Names the OCaml functions that a native frame runs. */
#pragma once

#include "ocaml_runtime.h"

/* That of struct adapter. */
int ocaml_name_compiled(const struct shake_frame *frame, int level, struct dumped_frame *named);
