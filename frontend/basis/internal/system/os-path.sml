(* Unix paths, as text alone: nothing here looks at the file system. *)

structure OSPath =
struct
  exception Path
  exception InvalidArc

  val parentArc = ".."
  val currentArc = "."

  fun isSeparator c = c = #"/"
  fun isAbsolute path = String.isPrefix "/" path
  fun isRelative path = not (isAbsolute path)
  fun validVolume {isAbs = _ : bool, vol} = vol = ""
  fun getVolume (_ : string) = ""
  fun fromUnixPath (path : string) = path
  fun toUnixPath (path : string) = path

  fun checkArc arc = if Vector.exists isSeparator arc then raise InvalidArc else arc

  fun arcsOf "" = []
    | arcsOf path =
        String.fields isSeparator (if isAbsolute path then String.extract (path, 1, NONE) else path)

  fun fromString path = {isAbs = isAbsolute path, vol = "", arcs = arcsOf path}

  fun join (isAbs, arcs) = (if isAbs then "/" else "") ^ String.concatWith "/" arcs

  fun toString {isAbs = false, arcs = "" :: _, ...} = raise Path
    | toString {isAbs, vol, arcs} =
        if vol <> "" then raise Path else join (isAbs, List.map checkArc arcs)

  fun isRoot path = path = "/"

  fun concat (left, right) =
    if isAbsolute right then raise Path
    else if left = "" orelse left = "/" then left ^ right
    else
      let
        val left =
          if String.isSuffix "/" left then String.substring (left, 0, String.size left - 1)
          else left
      in
        if right = "" then left else String.concat [left, "/", right]
      end

  (* What comes up to and including the last separator, and what comes after it. *)
  fun splitLast path = Substring.splitr (not o isSeparator) (Substring.full path)

  fun splitDirFile path =
    let val (directory, file) = splitLast path
    in
      { dir =
          Substring.string
            (if Substring.size directory = 1 then directory else Substring.trimr 1 directory)
      , file = Substring.string file }
    end

  fun joinDirFile {dir = "", file} = checkArc file
    | joinDirFile {dir, file} =
        String.concat [dir, if String.isSuffix "/" dir then "" else "/", checkArc file]

  fun dir path = #dir (splitDirFile path)
  fun file path = #file (splitDirFile path)

  fun getParent path =
    case splitDirFile path of
      {dir = "", file = ""} => parentArc
    | {dir = "/", file = ""} => if path = "/" then path else path ^ parentArc
    | {file = "", ...} => path ^ parentArc
    | {file = ".", ...} => path ^ "."
    | {file = "..", ...} => path ^ "/.."
    | {dir = "", ...} => currentArc
    | {dir, ...} => dir

  (* An extension is not empty, and its dot is not the first character of the file's name. *)
  fun splitBaseExt path =
    let val (stem, extension) = Substring.splitr (fn c => c <> #".") (#2 (splitLast path))
    in
      if Substring.size stem <= 1 orelse Substring.isEmpty extension then {base = path, ext = NONE}
      else
        { base = String.substring (path, 0, String.size path - Substring.size extension - 1)
        , ext = SOME (Substring.string extension) }
    end

  fun joinBaseExt {base, ext = NONE} = base
    | joinBaseExt {base, ext = SOME ""} = base
    | joinBaseExt {base, ext = SOME extension} = String.concat [base, ".", extension]

  fun base path = #base (splitBaseExt path)
  fun ext path = #ext (splitBaseExt path)

  fun canonicalArcs path =
    let
      fun add ("", kept) = kept
        | add (".", kept) = kept
        | add ("..", []) = if isAbsolute path then [] else [parentArc]
        | add ("..", kept as last :: earlier) =
            if last = parentArc then parentArc :: kept else earlier
        | add (arc, kept) = arc :: kept
    in
      List.rev (List.foldl add [] (arcsOf path))
    end

  fun mkCanonical path =
    case join (isAbsolute path, canonicalArcs path) of "" => currentArc | canonical => canonical

  fun isCanonical path = mkCanonical path = path

  fun mkAbsolute {path, relativeTo} =
    if isRelative relativeTo then raise Path
    else if isAbsolute path then path
    else mkCanonical (concat (relativeTo, path))

  (* Only `relativeTo` is made canonical: the arcs of `path` are kept as they are. *)
  fun mkRelative {path, relativeTo} =
    let
      fun climb (arcs, from) = List.foldl (fn (_, arcs) => parentArc :: arcs) arcs from
      fun strip (arcs as arc :: arcs', from as step :: from') =
            if arc = step then strip (arcs', from') else climb (arcs, from)
        | strip (arcs, from) = climb (arcs, from)
    in
      if isRelative relativeTo then raise Path
      else if isRelative path then path
      else
        case strip (if isRoot path then [] else arcsOf path, canonicalArcs relativeTo) of
          [] => currentArc
        | arcs as "" :: _ => join (false, currentArc :: arcs)
        | arcs => join (false, arcs)
    end
end
