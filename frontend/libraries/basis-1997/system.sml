structure OS =
struct
  open OS
  structure FileSys = struct open FileSys val readDir = fn stream => getOpt (readDir stream, "") end

  structure Path =
  struct
    open Path
    val mkAbsolute = fn (path, base) => mkAbsolute {path = path, relativeTo = base}
    val mkRelative = fn (path, base) => mkRelative {path = path, relativeTo = base}
  end
end

structure Timer =
struct
  open Timer

  val checkCPUTimer = fn timer =>
    let val {usr, sys} = checkCPUTimer timer in {usr = usr, sys = sys, gc = checkGCTime timer} end
end
