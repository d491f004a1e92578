(* Draws mirrored spheres on a chequered floor, on every core: `ray-tracer 1600 > spheres.ppm`.
   The argument is the width in pixels. *)

(* Points, directions and colours are all triples. *)
type triple = real * real * real

infix 6 ++ --
infix 7 **
fun (x, y, z) ++ (a, b, c) : triple = (x + a, y + b, z + c)
fun (x, y, z) -- (a, b, c) : triple = (x - a, y - b, z - c)
fun k ** (x, y, z) : triple = (k * x, k * y, k * z)
fun dot ((x, y, z), (a, b, c) : triple) = x * a + y * b + z * c
fun normalise v = 1.0 / Math.sqrt (dot (v, v)) ** v
fun blend (share, a, b) = (1.0 - share) ** a ++ share ** b

type ray = {origin : triple, direction : triple}
type sphere = {centre : triple, radius : real, colour : triple -> triple, shine : real}

fun chequer (x, _, z) = if (floor x + floor z) mod 2 = 0 then (0.9, 0.9, 0.85) else (0.15, 0.15, 0.2)

val scene : sphere list =
  [ {centre = (0.0, ~1000.0, 0.0), radius = 1000.0, colour = chequer, shine = 0.2}
  , {centre = (0.0, 1.0, 6.0), radius = 1.0, colour = fn _ => (0.8, 0.8, 0.8), shine = 0.8}
  , {centre = (~1.75, 0.7, 5.2), radius = 0.7, colour = fn _ => (0.9, 0.1, 0.1), shine = 0.25}
  , {centre = (1.5, 0.5, 4.5), radius = 0.5, colour = fn _ => (0.1, 0.3, 0.9), shine = 0.25}
  ]

val sun = normalise (~1.0, 2.0, ~1.5)
fun sky (_, height, _) = blend (Real.max (0.0, height), (0.85, 0.9, 1.0), (0.1, 0.3, 0.9))

(* How far the ray goes before it enters the sphere, if it does. *)
fun distance ({origin, direction} : ray) ({centre, radius, ...} : sphere) =
  let
    val offset = centre -- origin
    val along = dot (offset, direction)
    val square = along * along - dot (offset, offset) + radius * radius
  in
    if square < 0.0 then NONE else Option.filter (fn d => d > 1E~6) (along - Math.sqrt square)
  end

fun firstHit ray =
  let
    fun nearer (sphere, best) =
      case (distance ray sphere, best) of
        (NONE, _) => best
      | (SOME d, NONE) => SOME (d, sphere)
      | (SOME d, SOME (least, _)) => if d < least then SOME (d, sphere) else best
  in
    foldl nearer NONE scene
  end

fun trace (ray as {origin, direction}, bounces) =
  case if bounces = 0 then NONE else firstHit ray of
    NONE => sky direction
  | SOME (d, {centre, colour, shine, ...}) =>
      let
        val point = origin ++ d ** direction
        val normal = normalise (point -- centre)
        val isShaded = isSome (firstHit {origin = point, direction = sun})
        val light = 0.25 + (if isShaded then 0.0 else 0.75 * Real.max (0.0, dot (normal, sun)))
        val reflected = {origin = point, direction = direction -- 2.0 * dot (direction, normal) ** normal}
      in
        blend (shine, light ** colour point, trace (reflected, bounces - 1))
      end

val width = case map Int.fromString (CommandLine.arguments ()) of [SOME n] => Int.max (n, 2) | _ => 800
val height = width * 5 div 8

fun pixel (row, column) =
  let
    val (x, y) = (real (column - width div 2) / real width, real (height div 2 - row) / real width)
    val (red, green, blue) = trace ({origin = (0.0, 1.4, 0.0), direction = normalise (x, y - 0.1, 1.0)}, 6)
  in
    implode (map (fn level => chr (round (255.0 * Math.sqrt level))) [red, green, blue])
  end

(* Rows differ in cost, and an idle worker takes half of what another has left. *)
val rows = Array.array (height, "")
val () = ForkJoin.parform (0, height) (fn row =>
  Array.update (rows, row, concat (List.tabulate (width, fn column => pixel (row, column)))))

val () = print (concat ["P6 ", Int.toString width, " ", Int.toString height, " 255\n"])
val () = Array.app print rows
