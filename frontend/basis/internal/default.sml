(* Names for the top-level types, for signatures and functors that declare their own `int`, `word`,
   `char` or `string`. The specification writes `Int.int` there, but `Int` is checked against
   `INTEGER`, and files cannot depend on each other. *)

structure Default =
struct
  type int = int
  type word = word
  type char = char
  type string = string
  type 'a array = 'a array
  type 'a vector = 'a vector
end
