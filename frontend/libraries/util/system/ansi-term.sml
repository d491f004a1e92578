structure ANSITerm =
struct
  datatype color = Black | Red | Green | Yellow | Blue | Magenta | Cyan | White | Default

  datatype style =
    FG of color | BG of color | BF | DIM | NORMAL | UL | UL_OFF | BLINK | BLINK_OFF | REV | REV_OFF
  | INVIS | INVIS_OFF | RESET

  local
    (* The parameters of ECMA-48's "select graphic rendition". *)
    val digit =
      fn Black => "0" | Red => "1" | Green => "2" | Yellow => "3" | Blue => "4" | Magenta => "5"
       | Cyan => "6" | White => "7" | Default => "9"

    val parameter =
      fn FG color => "3" ^ digit color | BG color => "4" ^ digit color | RESET => "0"
       | BF => "1" | DIM => "2" | UL => "4" | BLINK => "5" | REV => "7" | INVIS => "8"
       | NORMAL => "22" | UL_OFF => "24" | BLINK_OFF => "25" | REV_OFF => "27" | INVIS_OFF => "28"
  in
    fun toString [] = toString [RESET]
      | toString styles = "\027[" ^ String.concatWith ";" (map parameter styles) ^ "m"
  end

  fun setStyle (stream, styles) = TextIO.output (stream, toString styles)
end
