structure Values = TinyLrValsFun (structure Token = LrParser.Token)
structure Parser =
  JoinWithArg
    (structure LrParser = LrParser
     structure ParserData = Values.ParserData
     structure Lex = TinyLexFun (structure Tokens = Values.Tokens))

(* Whether the program in the file ran to its end. *)
fun interpret path =
  let
    val file = TextIO.openIn path
    val text = TextIO.inputAll file before TextIO.closeIn file
    val sound = ref true
    fun report (at, message) =
      let
        val lines = String.fields (fn c => c = #"\n") (String.substring (text, 0, at))
        val place = [path, Int.toString (length lines), Int.toString (size (List.last lines) + 1)]
      in
        TextIO.output (TextIO.stdErr, String.concatWith ":" place ^ ": " ^ message ^ "\n");
        sound := false
      end
    val unread = ref text
    val tokens =
      Parser.makeLexer (fn _ => !unread before unread := "") {length = size text, comments = ref []}
  in
    (* The parser goes on after each error that it can repair, so one run reports them all. *)
    let val (program, _) = Parser.parse (15, tokens, fn (message, at, _) => report (at, message), ())
    in if !sound then Evaluate.run program else () end
    handle Parser.ParseError => () | Syntax.Error error => report error;
    !sound
  end

val () = if List.all interpret (CommandLine.arguments ()) then () else OS.Process.exit OS.Process.failure
