(* A device that hands its text to a function, and has no styles. `extra` is for one that has. *)

structure TextDevice =
struct
  datatype 'extra text_device =
    Device of
      { write : string -> unit, flush : unit -> unit, extra : 'extra
      , lineWidth : int option ref, textWidth : int option ref, maxIndent : int option ref
      , maxDepth : int option ref, ellipses : (string * int) ref }

  fun new {write, flush, extra, wid} =
    Device
      { write = write, flush = flush, extra = extra
      , lineWidth = ref (SOME wid), textWidth = ref NONE, maxIndent = ref NONE
      , maxDepth = ref NONE, ellipses = ref ("...", 3) }

  fun onStream extra {dst, wid} =
    new
      { write = fn text => TextIO.output (dst, text), flush = fn () => TextIO.flushOut dst
      , extra = extra, wid = wid }

  fun onBuffer {dst, wid} =
    new {write = fn text => CharBuffer.addVec (dst, text), flush = ignore, extra = (), wid = wid}

  fun sameStyle ((), ()) = true
  fun pushStyle (_, ()) = ()
  fun popStyle _ = ()
  fun defaultStyle _ = ()

  fun lineWidth (Device device) = !(#lineWidth device)
  fun setLineWidth (Device device, width) = #lineWidth device := width
  fun textWidth (Device device) = !(#textWidth device)
  fun setTextWidth (Device device, width) = #textWidth device := width
  fun maxIndent (Device device) = !(#maxIndent device)
  fun setMaxIndent (Device device, width) = #maxIndent device := width
  fun maxDepth (Device device) = !(#maxDepth device)
  fun setMaxDepth (Device device, depth) = #maxDepth device := depth
  fun ellipses (Device device) = !(#ellipses device)
  fun setEllipsesWithSz (Device device, text, width) = #ellipses device := (text, width)
  fun setEllipses (device, text) = setEllipsesWithSz (device, text, size text)

  fun string (Device {write, ...}, text) = write text
  fun char (device, c) = string (device, str c)
  fun space (device, count) = string (device, StringCvt.padLeft #" " count "")
  val indent = space
  fun newline device = string (device, "\n")
  fun flush (Device device) = #flush device ()
end
