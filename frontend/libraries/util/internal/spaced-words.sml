structure SpacedWords =
struct
  (* Reads the words of `text`, with any white space before each, and goes on with `parser`. *)
  fun precede (text, parser) =
    let
      open ParserComb
      fun word (word, rest) = seqWith #2 (skipBefore Char.isSpace (string word), rest)
    in
      foldr word parser (String.tokens Char.isSpace text)
    end
end
