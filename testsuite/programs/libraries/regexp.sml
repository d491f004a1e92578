(* The engines against a matcher that tries everything, and the syntax by example. *)

local
  open RegExpSyntax
  fun random 0 =
    List.nth ([Char #"a", Char #"b", Char #"a", NonmatchSet (CharSet.singleton #"a"), Begin, End], below 6)
    | random depth =
        let
          fun parts () = List.tabulate (below 4, fn _ => random (below depth))
          val least = below 3
        in
          case below 4 of
            0 => Alt (parts ())
          | 1 => Concat (parts ())
          | 2 => Group (random (depth - 1))
          | _ =>
              Interval (random (depth - 1), least, if below 2 = 0 then NONE else SOME (least + below 2))
        end

  (* The places where a match can end, if it starts at one of `starts`. *)
  fun ends text (syntax, starts) =
    let
      fun union lists = List.filter (has (List.concat lists)) (upTo (size text + 1))
      fun take test =
        map (fn i => i + 1) (List.filter (fn i => i < size text andalso test (String.sub (text, i))) starts)
    in
      case syntax of
        Char c => take (fn other => other = c)
      | MatchSet set => take (fn c => CharSet.member (set, c))
      | NonmatchSet set => take (fn c => not (CharSet.member (set, c)))
      | Begin => List.filter (fn i => i = 0) starts
      | End => List.filter (fn i => i = size text) starts
      | Group body => ends text (body, starts)
      | Alt parts => union (map (fn part => ends text (part, starts)) parts)
      | Concat parts => foldl (ends text) starts parts
      | Interval (body, least, most) =>
          foldl (fn (n, found) => union [ends text (body, found), if n < least then [] else found]) starts
            (upTo (getOpt (most, least + size text)))
    end

  fun round () =
    let
      val (syntax, text) = (random 3, implode (map (fn n => chr (97 + n)) (randomList (5, 2))))
      fun from i =
        if i > size text then NONE
        else
          case ends text (syntax, [i]) of [] => from (i + 1) | found => SOME (i, foldl Int.max 0 found)
      fun getc i = if i < size text then SOME (String.sub (text, i), i + 1) else NONE
      fun is name result =
        equal name
          ( Option.map (fn (tree, last) => (#pos (MatchTree.root tree : {pos : int, len : int}), last)) result
          , from 0 )
    in
      is "BackTrackEngine" (BackTrackEngine.find (BackTrackEngine.compile syntax) getc 0);
      is "DfaEngine" (DfaEngine.find (DfaEngine.compile syntax) getc 0)
    end
in
  val () = (times (100, round); report "engines")
end

structure R = RegExpFn (structure P = AwkSyntax structure E = BackTrackEngine)
structure Lines = RegExpFn (structure P = AwkSyntax structure E = ThompsonEngine)

fun describe (MatchTree.Match ({pos, len}, groups)) =
  concat ("(" :: Substring.string (Substring.slice (pos, 0, SOME len)) :: map describe groups @ [")"])

fun show (find, compile) (pattern, text) =
  say (pattern ^ "  "
       ^ ((case find (compile pattern) Substring.getc (Substring.full text) of
             SOME (tree, _) => describe tree
           | NONE => "none")
          handle error => exnName error))

val () =
  app (show (R.find, R.compileString))
    [ ("(a)(b(c))", "xabc"), ("(a)|(b)", "b"), ("(a|b)*c", "abac"), ("(a*)(a*)", "aa")
    , ("(a|ab)(c|bcd)", "abcd" )
    , ("[]a-c-]+", "x]b-"), ("[^a]{2,3}", "abcde"), ("\\x41\\101\\..", "AA.!"), ("^b", "a\nb")
    , ("(a*)*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"), ("(a", ""), ("*", ""), ("[b-a]", ""), ("a{3,2}", "") ]
val () = show (Lines.find, Lines.compileString) ("^b.$", "abx\nby\nc")

val rules = [("if", fn _ => "keyword"), ("[a-z]+", fn _ => "name")]
val () =
  app (fn text => say (getOpt (StringCvt.scanString (R.match rules) text, "none"))) ["if x", "iffy", " if"]
