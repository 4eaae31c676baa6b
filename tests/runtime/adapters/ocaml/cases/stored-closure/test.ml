external set_handler : (int -> int) -> unit = "set_handler"
external fire : int -> int = "fire"

let listen offset = set_handler (fun event -> event + offset)

let () =
  listen (Sys.opaque_identity 40);
  assert (fire 2 = 42);
  print_endline "ok"
