(* Integrates a small gravitating system with immutable records of reals. *)
type vector3 = {x : real, y : real, z : real}
type body = {mass : real, place : vector3, speed : vector3}

fun plus (a : vector3, b : vector3) = {x = #x a + #x b, y = #y a + #y b, z = #z a + #z b}
fun scale (k, {x, y, z} : vector3) = {x = k * x, y = k * y, z = k * z}
fun minus (a, b) = plus (a, scale (~1.0, b))
fun square ({x, y, z} : vector3) = x * x + y * y + z * z

val origin = {x = 0.0, y = 0.0, z = 0.0}

fun planet i =
  let val radius = 1.0 + real i
  in
    { mass = 1E~5
    , place = {x = radius, y = 0.0, z = 0.01 * radius}
    , speed = {x = 0.0, y = 1.0 / Math.sqrt radius, z = 0.0} }
  end

fun pull (at : vector3) (other : body, total) =
  let
    val towards = minus (#place other, at)
    val squared = square towards + 1E~9
  in
    plus (total, scale (#mass other / (squared * Math.sqrt squared), towards))
  end

fun step (dt, bodies : body vector) =
  let
    fun move {mass, place, speed} =
      let val speed = plus (speed, scale (dt, Vector.foldl (pull place) origin bodies))
      in {mass = mass, place = plus (place, scale (dt, speed)), speed = speed}
      end
  in
    Vector.map move bodies
  end

fun main steps =
  let
    val sun = {mass = 1.0, place = origin, speed = origin}
    fun run (0, bodies) = bodies
      | run (n, bodies) = run (n - 1, step (0.001, bodies))
    fun show ({place, ...} : body) = print (Int.toString (round (100.0 * square place)) ^ "\n")
  in
    Vector.app show (run (steps, Vector.fromList (sun :: List.tabulate (7, planet))))
  end

val () = main 2000000
