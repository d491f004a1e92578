(* Keeps signals' handlers from running while a stream is half updated. Unlike an atomic section, a
   deferral is over when a throw or a switch of threads leaves it, since those clear `depth`. *)

structure Deferral =
struct
  val depth : int64 ref = ref 0

  (* Runs the handlers that are due. Only a program that installs one sets this. *)
  val catchUp : (unit -> unit) ref = ref (fn () => ())

  fun during work =
    let
      val outer = !depth
      fun finish () = (depth := outer; !catchUp ())
    in
      depth := outer + 1;
      (work () handle exn => (finish (); raise exn)) before finish ()
    end

  (* Marks a point at which the innermost deferral's stream is consistent. *)
  fun pause () = if !depth = 1 then (depth := 0; !catchUp (); depth := 1) else ()

  (* A pause that lasts as long as `work`, which must be safe from handlers by itself. *)
  fun pauseFor work =
    if !depth = 1 then
      (depth := 0; (!catchUp (); work ()) handle exn => (depth := 1; raise exn); depth := 1)
    else work ()
end
