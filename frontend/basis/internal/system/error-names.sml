(* A name for every error number, even one that Linux does not define. This is apart from
   `SystemError`, which every program contains. *)

structure ErrorNames =
struct
  val prefix = "error"

  fun name (error as SystemError.Errno number) =
    case SystemError.name error of
      "<UNKNOWN>" => prefix ^ Int64.toString number
    | known => known

  fun fromName wanted =
    if String.isPrefix prefix wanted then
      let
        val digits = String.extract (wanted, String.size prefix, NONE)
        val error = Option.map SystemError.Errno (Int64.fromString digits) handle Overflow => NONE
      in
        Option.mapPartial (Option.filter (fn error => name error = wanted)) error
      end
    else SystemError.fromName wanted
end
