structure Evaluate : sig val run : Syntax.expression -> unit end =
struct
  open Syntax

  datatype value = Integer of IntInf.int | Truth of bool | Function of value -> value

  fun show (Integer number) = IntInf.toString number
    | show (Truth truth) = Bool.toString truth
    | show (Function _) = "a function"

  fun operate (at, operator, Integer left, Integer right) =
        ((case operator of
            Add => Integer (left + right)
          | Subtract => Integer (left - right)
          | Multiply => Integer (left * right)
          | Divide => Integer (left div right)
          | Remainder => Integer (left mod right)
          | Equal => Truth (left = right)
          | Less => Truth (left < right))
         handle Div => raise Error (at, "division by zero"))
    | operate (at, _, _, _) = raise Error (at, "this operator needs two numbers")

  fun evaluate scope expression =
    case expression of
      Number number => Integer number
    | Variable (at, name) =>
        (case List.find (fn (bound, _) => bound = name) scope of
           SOME (_, value) => value
         | NONE => raise Error (at, name ^ " is not defined"))
    | Binary (at, operator, left, right) =>
        operate (at, operator, evaluate scope left, evaluate scope right)
    | If (at, condition, yes, no) =>
        (case evaluate scope condition of
           Truth truth => evaluate scope (if truth then yes else no)
         | other => raise Error (at, show other ^ " is neither true nor false"))
    | Call (at, function, argument) =>
        (case evaluate scope function of
           Function function => function (evaluate scope argument)
         | other => raise Error (at, show other ^ " is not a function"))
    | Lambda (name, body) => Function (fn argument => evaluate ((name, argument) :: scope) body)
    | Let (name, Lambda (parameter, definition), body) =>
        let fun self argument = evaluate ((parameter, argument) :: inner ()) definition
            and inner () = (name, Function self) :: scope
        in evaluate (inner ()) body end
    | Let (name, definition, body) => evaluate ((name, evaluate scope definition) :: scope) body
    | Print shown => let val value = evaluate scope shown in print (show value ^ "\n"); value end
    | Sequence (first, second) => (ignore (evaluate scope first); evaluate scope second)

  fun run program = ignore (evaluate [] program)
end
