functor BSearchFn (A : MONO_ARRAY) :
sig
  structure A : MONO_ARRAY
  val bsearch : ('a * A.elem -> order) -> 'a * A.array -> (int * A.elem) option
end =
struct
  structure A = A

  fun bsearch compare (key, array) =
    let
      fun between (first, last) =
        if first > last then NONE
        else
          let
            val middle = first + Int.quot (last - first, 2)
            val element = A.sub (array, middle)
          in
            case compare (key, element) of
              LESS => between (first, middle - 1)
            | GREATER => between (middle + 1, last)
            | EQUAL => SOME (middle, element)
          end
    in
      between (0, A.length array - 1)
    end
end
