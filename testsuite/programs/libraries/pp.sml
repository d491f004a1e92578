(* Each kind of box, where it fits and where it does not. *)

structure D = PPDescFn (TextPP)
open D

fun words texts = tl (List.concat (map (fn text => [space 1, string text]) texts))

fun show (wid, doc) =
  let
    val buffer = CharBuffer.new 0
    val stream = TextPP.openBuffer {dst = buffer, wid = wid}
  in
    description (stream, doc); TextPP.closeStream stream; say (CharBuffer.contents buffer ^ "|")
  end

fun call box =
  hBox [string "f(", box (PPS.Rel 0, words ["one,", "two,", "three,", "four"]), string ")"]
val () = app (fn box => app (fn wid => show (wid, call box)) [40, 14]) [vBox, hvBox, hovBox]

val block = hvBox (PPS.Abs 2, words ["begin", "first;", "second"])
val () = show (16, box (PPS.Abs 0, [block, space 1, string "end"]))
val () = show (16, hovBox (PPS.Abs 0, [block, space 1, string "end"]))
val () =
  show (16, vBox (PPS.Abs 1, [string "a", newline, nbSpace 2, string "b", break {nsp = 0, offset = 3}, string "c"]))
val () =
  equal "unmatched"
    (raised (fn () => TextIOPP.closeBox (TextIOPP.openOut {dst = TextIO.stdOut, wid = 9})), "Fail")

local
  structure P = ANSITermPP
  val device = ANSITermDev.openDev {dst = TextIO.stdOut, wid = 40}
  val () =
    (ignore (ANSITermDev.styleMode (device, SOME false)); ANSITermDev.setMaxDepth (device, SOME 2))
  val stream = P.openStream device
  fun nest 0 = ()
    | nest depth =
        ( P.openHBox stream; P.string stream "("; nest (depth - 1); P.string stream ")"
        ; P.closeBox stream )

  val file = TextIO.openOut "styled"
  val styled = P.openOut {dst = file, wid = 40}
in
  val () = (nest 5; P.newline stream; P.flushStream stream)
  val () =
    check "a file is no terminal" (not (ANSITermDev.styleMode (P.getDevice styled, SOME true)))
  val () =
    ( P.pushStyle (styled, [ANSITerm.UL]); P.token styled (P.Tok.token ([ANSITerm.BF], "x"))
    ; P.popStyle styled )
  val () = (P.closeStream styled; say (String.toString (TextIO.inputAll (TextIO.openIn "styled"))))
end
val () = report "pretty printing"
