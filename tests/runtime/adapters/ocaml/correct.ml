(* Calls correct stubs in each way that needs care: with arguments on the stack, for an unboxed
   result, with an exception, from callbacks and from several threads. *)
external call_back : (unit -> 'a) -> 'a = "call_back"
external sum_of_nine : int -> int -> int -> int -> int -> int -> int -> int -> int -> int
  = "unused" "sum_of_nine"
external first_of : float array -> (float[@unboxed]) = "unused" "first_of"
external shout : string -> string option = "shout"

let work seed =
  for i = seed to seed + 40 do
    let text = string_of_int i in
    assert (sum_of_nine 1 2 3 4 5 6 7 8 (i mod 10) = 123456780 + (i mod 10));
    assert (first_of [| float i; 0. |] = float i);
    assert (call_back (fun () -> shout text) = Some (text ^ "!"));
    assert (try shout "" = None with Failure reason -> reason = "nothing to shout");
    Thread.yield ()
  done

let () =
  List.iter Thread.join (List.init 3 (Thread.create work));
  work 0;
  print_endline "ok"
