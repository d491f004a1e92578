signature REGEXP =
sig
  type regexp
  type 's match = {pos : 's, len : int} MatchTree.match_tree
  exception CannotParse

  val compile : (char, 's) StringCvt.reader -> (regexp, 's) StringCvt.reader
  val compileString : string -> regexp
  val find : regexp -> (char, 's) StringCvt.reader -> ('s match, 's) StringCvt.reader
  val prefix : regexp -> (char, 's) StringCvt.reader -> ('s match, 's) StringCvt.reader
  val match :
    (string * ('s match -> 'a)) list -> (char, 's) StringCvt.reader -> ('a, 's) StringCvt.reader
end

functor RegExpFn (structure P : REGEXP_PARSER structure E : REGEXP_ENGINE) :>
  REGEXP where type regexp = E.regexp =
struct
  open E

  exception CannotParse

  fun parse text =
    case StringCvt.scanString P.scan text of
      SOME syntax => syntax
    | NONE => raise CannotParse

  fun compile getc = Option.map (fn (syntax, rest) => (E.compile syntax, rest)) o P.scan getc
  val compileString = E.compile o parse
  fun match rules = E.match (map (fn (text, action) => (parse text, action)) rules)
end
