(* Has an uncaught exception show its argument. The compiler adds this to a program that declares
   an exception which has one. *)

structure ExceptionArgument =
struct
  val limits : ValueText.limits = {depth = 12, elements = 20, characters = 200, length = 600}

  (* The messages of these three have their arguments. *)
  fun line (Fail _) = ""
    | line (IO.Io _) = ""
    | line (SystemError.SysErr _) = ""
    | line exn =
        case ValueText.force ((_prim "value.view" : exn -> ValueText.view) exn) of
          view as ValueText.Applied _ =>
            RawString.concat ["  ", ValueText.layOut (ValueText.render (limits, view), 2, 80), "\n"]
        | _ => ""

  val () = Finish.argument := line
end
