signature FORMAT_COMB =
sig
  type 'a format
  type ('a, 'b) fragment = 'a format -> 'b format
  type 'a glue = ('a, 'a) fragment
  type ('a, 't) element = ('a, 't -> 'a) fragment
  type 'a gg

  val format : (string, 'a) fragment -> 'a
  val format' : (string list -> 'b) -> ('b, 'a) fragment -> 'a

  val using : ('t -> string) -> ('a, 't) element
  val int : ('a, int) element
  val int' : StringCvt.radix -> ('a, int) element
  val real : ('a, real) element
  val real' : StringCvt.realfmt -> ('a, real) element
  val bool : ('a, bool) element
  val string : ('a, string) element
  val string' : ('a, string) element
  val char : ('a, char) element
  val char' : ('a, char) element
  val list : ('a, 'x) element -> ('a, 'x list) element
  val option : ('a, 'x) element -> ('a, 'x option) element
  val seq :
    (('x * 'a gg -> 'a gg) -> 'a gg -> 's -> 'a gg)
    -> 'a glue -> ('a, 'x) element -> ('a, 's) element

  val glue : ('a, 't) element -> 't -> 'a glue
  val elem : ('t -> 'a glue) -> ('a, 't) element
  val nothing : 'a glue
  val text : string -> 'a glue
  val sp : int -> 'a glue
  val nl : 'a glue
  val tab : 'a glue
  val listg : ('t -> 'a glue) -> 't list -> 'a glue
  val optiong : ('t -> 'a glue) -> 't option -> 'a glue
  val seqg :
    (('x * 'a gg -> 'a gg) -> 'a gg -> 's -> 'a gg) -> 'a glue -> ('x -> 'a glue) -> 's -> 'a glue

  type place
  val left : place
  val center : place
  val right : place
  val pad : place -> int -> ('a, 't) fragment -> ('a, 't) fragment
  val trim : place -> int -> ('a, 't) fragment -> ('a, 't) fragment
  val fit : place -> int -> ('a, 't) fragment -> ('a, 't) fragment
  val padl : int -> ('a, 't) fragment -> ('a, 't) fragment
  val padr : int -> ('a, 't) fragment -> ('a, 't) fragment
end

(* Danvy, "Functional unparsing", 1998. *)
structure FormatComb :> FORMAT_COMB =
struct
  (* A format is given the text so far, last piece first. *)
  type 'a format = string list -> 'a
  type ('a, 'b) fragment = 'a format -> 'b format
  type 'a glue = ('a, 'a) fragment
  type ('a, 't) element = ('a, 't -> 'a) fragment
  type 'a gg = 'a glue option

  fun format' receive fragment = fragment (receive o rev) []
  fun format fragment = format' concat fragment

  fun nothing next = next
  fun text piece next pieces = next (piece :: pieces)
  fun spaces count = StringCvt.padLeft #" " count ""
  fun sp count = text (spaces count)
  fun nl next = text "\n" next
  fun tab next = text "\t" next
  fun glue element value next pieces = element next pieces value
  fun elem makeGlue next pieces value = makeGlue value next pieces

  fun seqg foldr separator makeGlue items =
    let
      fun prepend (item, NONE) = SOME (makeGlue item)
        | prepend (item, SOME rest) = SOME (makeGlue item o separator o rest)
    in
      getOpt (foldr prepend NONE items, nothing)
    end

  fun listg makeGlue items = text "[" o seqg foldr (text ", ") makeGlue items o text "]"

  fun optiong _ NONE = text "NONE"
    | optiong makeGlue (SOME item) = text "SOME(" o makeGlue item o text ")"

  fun using show = elem (text o show)
  fun int next = using Int.toString next
  fun int' radix = using (Int.fmt radix)
  fun real next = using Real.toString next
  fun real' style = using (Real.fmt style)
  fun bool next = using Bool.toString next
  fun string next = elem text next
  fun string' next = using String.toString next
  fun char next = using str next
  fun char' next = using Char.toString next
  fun list element = elem (listg (glue element))
  fun option element = elem (optiong (glue element))
  fun seq foldr separator element = elem (seqg foldr separator (glue element))

  (* How many of some characters are added or removed on the left. *)
  type place = int -> int
  fun left count = count
  fun center count = count div 2
  fun right _ = 0

  fun padded (place, width) piece =
    let val extra = Int.max (0, width - size piece)
    in spaces (place extra) ^ piece ^ spaces (extra - place extra) end

  fun trimmed (place, width) piece =
    if size piece > width then substring (piece, place (size piece - width), width) else piece

  fun adjust f fragment next pieces =
    fragment (fn inner => next (f (concat (rev inner)) :: pieces)) []

  fun pad place width = adjust (padded (place, width))
  fun trim place width = adjust (trimmed (place, width))
  fun fit place width = pad place width o trim place width
  fun padl width = pad left width
  fun padr width = pad right width
end
