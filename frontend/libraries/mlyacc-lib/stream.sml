structure Stream :> STREAM =
struct
  datatype 'a cell = Unread of unit -> 'a | Read of 'a * 'a stream
  withtype 'a stream = 'a cell ref

  fun streamify next = ref (Unread next)

  fun cons (first, rest) = ref (Read (first, rest))

  fun get stream =
    case !stream of
      Read (first, rest) => (first, rest)
    | unread as Unread next =>
        let
          val first = next ()
          val rest = ref unread
        in
          stream := Read (first, rest);
          (first, rest)
        end
end
