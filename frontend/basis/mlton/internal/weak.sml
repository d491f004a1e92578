structure MLtonWeak :> MLTON_WEAK =
struct
  (* The primitives give a weak pointer the type `exn`, and it is never looked into. *)
  type 'a t = exn

  fun new (target : 'a) = (_prim "weak.new" : 'a -> 'a t) target

  (* Reading the target first keeps it alive, so the pointer cannot be emptied between the two. *)
  fun get (pointer : 'a t) =
    let val target = (_prim "weak.get" : 'a t -> 'a) pointer
    in if (_prim "weak.holds" : 'a t -> int64) pointer <> 0 then SOME target else NONE
    end
end

structure MLtonFinalizable :> MLTON_FINALIZABLE =
struct
  (* The value is finalized when its `token` dies. `later` holds the tokens that must outlive it. *)
  type token = unit array
  type 'a t = {token : token, value : 'a, finalizers : ('a -> unit) list ref, later : token list ref}

  val keepAlive = _prim "weak.touch" : token -> unit

  (* Newest first. *)
  val watched : (token MLtonWeak.t * (unit -> unit)) list ref = ref []
  val isWatching = ref false

  (* Says whether there was anything to finalize. *)
  fun finalizeDead () =
    let val (alive, dead) = List.partition (Option.isSome o MLtonWeak.get o #1) (!watched)
    in
      watched := alive;
      List.app (fn (_, finalize) => finalize ()) dead;
      not (List.null dead)
    end

  (* Finalizing one value may free another. *)
  fun finalizeAtExit () =
    if Control.atomically (fn () => (MLtonGC.collect (); finalizeDead ())) then finalizeAtExit () else ()

  fun watch entry =
    ( if !isWatching then ()
      else
        ( isWatching := true
        ; Interrupts.install (Interrupts.emptied, fn thread => (ignore (finalizeDead ()); thread))
        ; LostOutput.atExit finalizeAtExit
        )
    ; watched := entry :: !watched
    )

  fun new value =
    let
      val (token, finalizers, later) = (RawArray.allocate 0, ref [], ref [])
      fun finalize () = (List.app (fn f => f value) (!finalizers); List.app keepAlive (!later))
    in
      watch (MLtonWeak.new token, finalize);
      {token = token, value = value, finalizers = finalizers, later = later}
    end

  fun touch ({token, ...} : 'a t) = keepAlive token
  fun addFinalizer ({finalizers, ...} : 'a t, f) = finalizers := f :: !finalizers
  fun finalizeBefore ({later, ...} : 'a t, {token, ...} : 'b t) = later := token :: !later

  fun withValue (finalizable : 'a t, use) =
    (use (#value finalizable) handle exn => (touch finalizable; raise exn)) before touch finalizable
end
