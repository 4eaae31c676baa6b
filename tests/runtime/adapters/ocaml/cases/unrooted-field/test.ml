external range : int -> float * float = "range"

let () =
  let low, high = range 3 in
  assert (low = 0.5 && high = 3.5);
  print_endline "ok"
