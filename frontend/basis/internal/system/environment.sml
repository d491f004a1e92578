structure Environment =
struct
  (* Setting a variable may free the C library's list of them. *)
  val lock : Exclusion.lock = ref 0

  (* As "NAME=value". *)
  fun entries () =
    RawString.terminatedFields (Exclusion.during (lock, _prim "sys.environment" : unit -> string), #"\000")

  fun find name =
    let
      fun search [] = NONE
        | search (entry :: rest) =
            let val (equals, size) = (RawString.find (entry, 0, #"="), RawString.length entry)
            in
              if equals < size andalso RawString.extract (entry, 0, equals) = name then
                SOME (RawString.extract (entry, equals + 1, size - equals - 1))
              else search rest
            end
    in
      search (entries ())
    end
end
