(* Prints and parses nested documents with parser combinators: closures and unknown calls. *)
datatype value = Number of int | Text of string | Items of value list | Fields of (string * value) list

type 'a parser = string * int -> ('a * int) option

infix 3 >>=
infix 2 ||

fun return x : 'a parser = fn (_, at) => SOME (x, at)
fun ((p : 'a parser) >>= (f : 'a -> 'b parser)) : 'b parser =
  fn (text, at) => case p (text, at) of NONE => NONE | SOME (x, next) => f x (text, next)
fun ((p : 'a parser) || q) : 'a parser = fn input => case p input of NONE => q input | found => found
fun satisfy test : char parser =
  fn (text, at) =>
    if at < size text andalso test (String.sub (text, at)) then SOME (String.sub (text, at), at + 1)
    else NONE

fun char c = satisfy (fn d => d = c)
fun wrap f p = p >>= (return o f)
fun many p input = (some p || return []) input
and some p = p >>= (fn x => wrap (fn xs => x :: xs) (many p))
fun between (left, right) p = char left >>= (fn _ => p >>= (fn x => wrap (fn _ => x) (char right)))
fun commas p = p >>= (fn x => wrap (fn xs => x :: xs) (many (char #"," >>= (fn _ => p)))) || return []

val number = wrap (foldl (fn (d, n) => 10 * n + ord d - ord #"0") 0) (some (satisfy Char.isDigit))
val quoted = between (#"'", #"'") (wrap implode (many (satisfy Char.isAlphaNum)))

fun value input =
  (wrap Number number || wrap Text quoted || wrap Items (between (#"[", #"]") (commas value))
   || wrap Fields (between (#"{", #"}") (commas field))) input
and field input = (quoted >>= (fn name => char #":" >>= (fn _ => wrap (fn v => (name, v)) value))) input

fun show (Number n) = Int.toString n
  | show (Text text) = "'" ^ text ^ "'"
  | show (Items items) = "[" ^ String.concatWith "," (map show items) ^ "]"
  | show (Fields fields) =
      "{" ^ String.concatWith "," (map (fn (k, v) => show (Text k) ^ ":" ^ show v) fields) ^ "}"

val seed = ref 1
fun random bound = (seed := (!seed * 1021 + 24631) mod 1000003; !seed mod bound)

fun invent depth =
  case random 2 + (if depth = 0 then 0 else 2) of
    0 => Number (random 100000)
  | 1 => Text ("item" ^ Int.toString (random 1000))
  | 2 => Items (List.tabulate (random 7, fn _ => invent (depth - 1)))
  | _ => Fields (List.tabulate (random 7, fn i => ("key" ^ Int.toString i, invent (depth - 1))))

fun main documents =
  let
    fun roundTrip (0, total) = total
      | roundTrip (n, total) =
          let val document = invent 6
          in
            case value (show document, 0) of
              SOME (parsed, length) =>
                if parsed = document then roundTrip (n - 1, total + length) else raise Fail "differs"
            | NONE => raise Fail "no parse"
          end
  in
    print (Int.toString (roundTrip (documents, 0)) ^ "\n")
  end

val () = main 1500
