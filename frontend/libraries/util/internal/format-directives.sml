(* What `Format` and `Scan` share: their format strings, and the items that they convert. *)

structure FormatDirectives =
struct
  datatype fmt_item =
    ATOM of Atom.atom | BOOL of bool | CHR of char | STR of string
  | INT of int | LINT of LargeInt.int | WORD of word | WORD8 of Word8.word | LWORD of LargeWord.word
  | REAL of real | LREAL of LargeReal.real
  | LEFT of int * fmt_item | RIGHT of int * fmt_item

  exception BadFormat

  type conversion = {flags : string, width : int option, precision : int option, letter : char}
  datatype directive = Text of string | Convert of conversion

  fun number text =
    let val (digits, rest) = Substring.splitl Char.isDigit text
    in (Int.fromString (Substring.string digits) handle Overflow => raise BadFormat, rest) end

  (* What follows a `%`. *)
  fun conversion text =
    let
      val (flags, text) = Substring.splitl (Char.contains " +~-0#") text
      val flags = Substring.string flags
      val (width, text) = number text
      val (precision, text) =
        case Option.map (fn (c, rest) => (c, number rest)) (Substring.getc text) of
          SOME (#".", (digits, rest)) => (SOME (getOpt (digits, 0)), rest)
        | _ => (NONE, text)
      val letters = if isSome precision then "seEfFgG" else "seEfFgGdoxXbc"
      val hasTwoSigns = Char.contains flags #"+" andalso Char.contains flags #" "
    in
      case Substring.getc text of
        SOME (letter, rest) =>
          if hasTwoSigns orelse Char.notContains letters letter then raise BadFormat
          else ({flags = flags, width = width, precision = precision, letter = letter}, rest)
      | NONE => raise BadFormat
    end

  fun directives text =
    if Substring.isEmpty text then []
    else if Substring.isPrefix "%%" text then Text "%" :: directives (Substring.triml 2 text)
    else if Substring.isPrefix "%" text then
      let val (conversion, rest) = conversion (Substring.triml 1 text)
      in Convert conversion :: directives rest end
    else
      let val (plain, rest) = Substring.splitl (fn c => c <> #"%") text
      in Text (Substring.string plain) :: directives rest end

  fun parse format = directives (Substring.full format)
end

signature FORMAT_ITEMS =
sig
  datatype fmt_item =
    ATOM of Atom.atom | BOOL of bool | CHR of char | STR of string
  | INT of int | LINT of LargeInt.int | WORD of word | WORD8 of Word8.word | LWORD of LargeWord.word
  | REAL of real | LREAL of LargeReal.real
  | LEFT of int * fmt_item | RIGHT of int * fmt_item

  exception BadFormat
end
