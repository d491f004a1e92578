signature REGEXP_ENGINE =
sig
  type regexp
  type 's match = {pos : 's, len : int} MatchTree.match_tree

  val compile : RegExpSyntax.syntax -> regexp
  val find : regexp -> (char, 's) StringCvt.reader -> ('s match, 's) StringCvt.reader
  val prefix : regexp -> (char, 's) StringCvt.reader -> ('s match, 's) StringCvt.reader
  val match :
    (RegExpSyntax.syntax * ('s match -> 'a)) list
    -> (char, 's) StringCvt.reader -> ('a, 's) StringCvt.reader
end
