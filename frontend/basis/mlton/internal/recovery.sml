(* What the top level runs after a phrase that has failed. It is apart from `TopLevel`, so that a
   session which never fails does not load `Control`. *)

structure Recovery =
struct
  fun closeSections () = (Control.depth := 0; Control.isChoosing := false; Deferral.depth := 0)
end
