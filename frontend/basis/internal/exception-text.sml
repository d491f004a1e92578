(* The names and messages of exceptions. *)

structure ExceptionText =
struct
  val name = _prim "exn.name" : exn -> string

  (* Added by `MLton.Exn.addExnMessager`, newest first. *)
  val messagers : (exn -> string option) list ref = ref []

  fun message exn =
    let
      fun ask [] = standardMessage exn
        | ask (messager :: rest) = case messager exn of SOME text => text | NONE => ask rest
    in
      ask (!messagers)
    end

  and standardMessage (Fail text) = RawString.concat ["Fail: ", text]
    | standardMessage (IO.Io {name, function, cause}) =
        RawString.concat ["Io: ", function, " \"", name, "\" failed with ", message cause]
    | standardMessage (SystemError.SysErr (text, NONE)) = RawString.concat ["SysErr: ", text]
    | standardMessage (SystemError.SysErr (text, SOME error)) =
        RawString.concat ["SysErr: ", text, " [", SystemError.name error, "]"]
    | standardMessage exn = name exn
end
