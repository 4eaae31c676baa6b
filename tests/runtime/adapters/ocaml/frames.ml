external probe : unit -> unit = "probe"
external call_back : (unit -> unit) -> unit = "call_back"

let[@inline never] print_stack () =
  let stack = Printexc.get_callstack 100 in
  let print slot =
    match (Printexc.Slot.name slot, Printexc.Slot.location slot) with
    | Some name, Some place when name <> "Frames.print_stack" ->
        Printf.printf "%s %s %d\n%!" name place.filename place.line_number
    | _ -> ()
  in
  Array.iter print (Option.get (Printexc.backtrace_slots stack))

let[@inline always] inlined () = probe (print_stack ()); ignore (Sys.opaque_identity 1)

module Inner = struct
  let[@inline never] innermost () =
    (* A call of so many lines has the long form of a position. *)
    inlined









      ();
    ignore (Sys.opaque_identity 2)
end

let[@inline never] outer () =
  List.iter (fun f -> call_back f; ignore (Sys.opaque_identity 3)) [ Inner.innermost ];
  ignore (Sys.opaque_identity 4)

let () = outer ()
