type handle

external handle_open : string -> handle = "handle_open"
external handle_name : handle -> string = "handle_name"

let () =
  assert (handle_name (handle_open "a name of some length") = "a name of some length");
  print_endline "ok"
