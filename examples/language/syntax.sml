structure Syntax =
struct
  (* An offset in the program's text. *)
  type position = int

  exception Error of position * string

  datatype operator = Add | Subtract | Multiply | Divide | Remainder | Equal | Less

  datatype expression =
    Number of IntInf.int
  | Variable of position * string
  | Binary of position * operator * expression * expression
  | If of position * expression * expression * expression
  | Call of position * expression * expression
  | Lambda of string * expression
  | Let of string * expression * expression
  | Print of expression
  | Sequence of expression * expression
end
