(* OS.Path. *)

open OS.Path

fun quote text = "\"" ^ text () ^ "\"" handle e => exnName e
fun table name f arguments =
  print (String.concatWith " " (name ^ ":" :: map (fn x => quote (fn () => f x)) arguments) ^ "\n")

val () = table "arcs" (String.concatWith "|" o #arcs o fromString) ["", "/", "//a", "a/b/"]
val () = table "toString" (fn (isAbs, arcs) => toString {isAbs = isAbs, vol = "", arcs = arcs})
  [(true, []), (false, ["", "a"]), (false, ["a/b"]), (true, ["a", ""])]
val () = table "getParent" getParent ["/", "/a", "a", "a/", "a/b", ".", "..", ""]
val () = table "dir" dir ["", "b", "b/", "/a", "a/b/c"]
val () = table "base" base [".login", "a.", "a.b.c", "a.b/c"]
val () = table "mkCanonical" mkCanonical ["", "a/./b/../c//", "/../a", "../a/../.."]
val () =
  table "concat" concat [("a", "b"), ("a/", "b"), ("/", "b"), ("", "b"), ("a/", ""), ("a", "/b")]
val () =
  table "mkAbsolute" (fn (path, base) => mkAbsolute {path = path, relativeTo = base})
    [("../x", "/a/b"), ("/x/.", "/a"), ("x", "a")]
val () = table "mkRelative" (fn (path, base) => mkRelative {path = path, relativeTo = base})
  [("/", "/a/b"), ("/a/b/", "/a/c"), ("/a/b", "/a/b/."), ("/a/b/../c", "/a/d")]
val () =
  table "joinDirFile" (fn (dir, file) => joinDirFile {dir = dir, file = file})
    [("a", "b"), ("a/", "b"), ("/", "b"), ("", "b"), ("a", "b/c")]
