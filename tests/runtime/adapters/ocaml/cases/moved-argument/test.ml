external without_first : string -> string = "without_first"

let () =
  assert (without_first (string_of_int 12345) = "2345");
  print_endline "ok"
