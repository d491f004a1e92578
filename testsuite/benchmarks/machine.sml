(* An interpreter for a stack machine, which sums the lengths of Collatz sequences. *)
datatype instruction =
  Push of int | Load of int | Store of int | Add | Multiply | Divide | Remainder | Less
| Jump of int | JumpIfZero of int | Halt

fun execute (code, variables) =
  let
    val stack = Array.array (16, 0)
    fun run (at, top) =
      let
        fun push value = (Array.update (stack, top + 1, value); run (at + 1, top + 1))
        fun binary operator =
          ( Array.update (stack, top - 1, operator (Array.sub (stack, top - 1), Array.sub (stack, top)))
          ; run (at + 1, top - 1) )
      in
        case Vector.sub (code, at) of
          Push value => push value
        | Load slot => push (Array.sub (variables, slot))
        | Store slot => (Array.update (variables, slot, Array.sub (stack, top)); run (at + 1, top - 1))
        | Add => binary op+
        | Multiply => binary op*
        | Divide => binary op div
        | Remainder => binary op mod
        | Less => binary (fn (a, b) => if a < b then 1 else 0)
        | Jump target => run (target, top)
        | JumpIfZero target => run (if Array.sub (stack, top) = 0 then target else at + 1, top - 1)
        | Halt => ()
      end
  in
    run (0, 0)
  end

(* Variable 0 counts down, 1 is the current term, and 2 is the total. *)
val collatz = Vector.fromList
  [ (*  0 *) Load 0, JumpIfZero 35, Load 0, Store 1
  , (*  4 *) Push 1, Load 1, Less, JumpIfZero 30
  , (*  8 *) Load 2, Push 1, Add, Store 2
  , (* 12 *) Load 1, Push 2, Remainder, JumpIfZero 25
  , (* 16 *) Load 1, Push 3, Multiply, Push 1, Add, Push 2, Divide, Store 1, Jump 4
  , (* 25 *) Load 1, Push 2, Divide, Store 1, Jump 4
  , (* 30 *) Load 0, Push ~1, Add, Store 0, Jump 0
  , (* 35 *) Halt ]

fun main rounds =
  let val variables = Array.array (3, 0)
  in
    app (fn start => (Array.update (variables, 0, start); execute (collatz, variables)))
      (List.tabulate (rounds, fn _ => 20000));
    print (Int.toString (Array.sub (variables, 2)) ^ "\n")
  end

val () = main 12
