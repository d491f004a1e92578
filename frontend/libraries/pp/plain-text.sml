structure SimpleTextIODev :
sig
  include PP_DEVICE
  val openDev : {dst : TextIO.outstream, wid : int} -> device
end =
struct
  open TextDevice

  type device = unit text_device
  type style = unit

  val openDev = onStream ()
end

local
  structure Plain : PP_STREAM =
    PPStreamFn (structure Token = StringToken structure Device = SimpleTextIODev)
  val onStream = Plain.openStream o SimpleTextIODev.openDev
  val onBuffer = Plain.openStream o TextDevice.onBuffer
in
structure TextIOPP = struct open Plain val openOut = onStream end
structure CharBufferPP = struct open Plain val openBuf = onBuffer end
structure TextPP = struct open Plain val openOutstream = onStream val openBuffer = onBuffer end
end
