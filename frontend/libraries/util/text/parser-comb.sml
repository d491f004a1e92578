signature PARSER_COMB =
sig
  type ('a, 's) parser = (char, 's) StringCvt.reader -> ('a, 's) StringCvt.reader

  val result : 'a -> ('a, 's) parser
  val failure : ('a, 's) parser
  val eatChar : (char -> bool) -> (char, 's) parser
  val char : char -> (char, 's) parser
  val string : string -> (string, 's) parser
  val token : (char -> bool) -> (string, 's) parser

  val bind : ('a, 's) parser * ('a -> ('b, 's) parser) -> ('b, 's) parser
  val wrap : ('a, 's) parser * ('a -> 'b) -> ('b, 's) parser
  val seq : ('a, 's) parser * ('b, 's) parser -> ('a * 'b, 's) parser
  val seqWith : ('a * 'b -> 'c) -> ('a, 's) parser * ('b, 's) parser -> ('c, 's) parser
  val skipBefore : (char -> bool) -> ('a, 's) parser -> ('a, 's) parser
  val or : ('a, 's) parser * ('a, 's) parser -> ('a, 's) parser
  val or' : ('a, 's) parser list -> ('a, 's) parser
  val zeroOrMore : ('a, 's) parser -> ('a list, 's) parser
  val oneOrMore : ('a, 's) parser -> ('a list, 's) parser
  val option : ('a, 's) parser -> ('a option, 's) parser
  val join : ('a option, 's) parser -> ('a, 's) parser
end

structure ParserComb : PARSER_COMB =
struct
  type ('a, 's) parser = (char, 's) StringCvt.reader -> ('a, 's) StringCvt.reader

  fun result value _ source = SOME (value, source)
  fun failure _ _ = NONE

  fun bind (parser, next) getc source =
    case parser getc source of
      SOME (value, rest) => next value getc rest
    | NONE => NONE

  fun or (first, second) getc source =
    case first getc source of
      NONE => second getc source
    | success => success

  fun or' parsers = foldr or failure parsers
  fun wrap (parser, f) = bind (parser, result o f)
  fun seqWith f (first, second) = bind (first, fn a => wrap (second, fn b => f (a, b)))
  fun seq parsers = seqWith (fn pair => pair) parsers
  fun option parser = or (wrap (parser, SOME), result NONE)
  fun join parser = bind (parser, fn SOME value => result value | NONE => failure)

  fun zeroOrMore parser getc source =
    let
      fun more (values, source) =
        case parser getc source of
          SOME (value, rest) => more (value :: values, rest)
        | NONE => SOME (rev values, source)
    in
      more ([], source)
    end

  fun oneOrMore parser = seqWith op :: (parser, zeroOrMore parser)

  fun eatChar test = bind (fn getc => getc, fn c => if test c then result c else failure)
  fun char wanted = eatChar (fn c => c = wanted)
  fun string text = CharVector.foldr (fn (c, rest) => seqWith #2 (char c, rest)) (result text) text
  fun token test = wrap (oneOrMore (eatChar test), implode)
  fun skipBefore test parser getc = parser getc o StringCvt.dropl test getc
end
