signature REGEXP_SYNTAX =
sig
  exception CannotCompile

  structure CharSet : ORD_SET where type Key.ord_key = char

  datatype syntax =
    Group of syntax
  | Alt of syntax list
  | Concat of syntax list
  | Interval of syntax * int * int option
  | MatchSet of CharSet.set
  | NonmatchSet of CharSet.set
  | Char of char
  | Begin
  | End

  val optional : syntax -> syntax
  val closure : syntax -> syntax
  val posClosure : syntax -> syntax

  val fromRange : char * char -> CharSet.set
  val addRange : CharSet.set * char * char -> CharSet.set
  val allChars : CharSet.set
  val alnum : CharSet.set
  val alpha : CharSet.set
  val ascii : CharSet.set
  val blank : CharSet.set
  val cntl : CharSet.set
  val digit : CharSet.set
  val graph : CharSet.set
  val lower : CharSet.set
  val print : CharSet.set
  val punct : CharSet.set
  val space : CharSet.set
  val upper : CharSet.set
  val word : CharSet.set
  val xdigit : CharSet.set
end

structure RegExpSyntax : REGEXP_SYNTAX =
struct
  exception CannotCompile

  structure CharSet = RedBlackSetFn (struct type ord_key = char val compare = Char.compare end)

  datatype syntax =
    Group of syntax
  | Alt of syntax list
  | Concat of syntax list
  | Interval of syntax * int * int option
  | MatchSet of CharSet.set
  | NonmatchSet of CharSet.set
  | Char of char
  | Begin
  | End

  fun optional body = Interval (body, 0, SOME 1)
  fun closure body = Interval (body, 0, NONE)
  fun posClosure body = Interval (body, 1, NONE)

  fun fromRange (first, last) =
    if last < first then raise Size
    else CharSet.fromList (List.tabulate (ord last - ord first + 1, fn i => chr (ord first + i)))

  fun addRange (set, first, last) = CharSet.union (set, fromRange (first, last))

  val allChars = fromRange (Char.minChar, Char.maxChar)
  fun class test = CharSet.filter test allChars

  val alnum = class Char.isAlphaNum
  val alpha = class Char.isAlpha
  val ascii = class Char.isAscii
  val blank = class (Char.contains " \t")
  val cntl = class Char.isCntrl
  val digit = class Char.isDigit
  val graph = class Char.isGraph
  val lower = class Char.isLower
  val print = class Char.isPrint
  val punct = class Char.isPunct
  val space = class Char.isSpace
  val upper = class Char.isUpper
  val word = class (fn c => Char.isAlphaNum c orelse c = #"_")
  val xdigit = class Char.isHexDigit
end
