structure OS : OS =
struct
  structure FileSys = OSFileSys
  structure IO = OSIO
  structure Path = OSPath
  structure Process = OSProcess

  type syserror = SystemError.syserror
  exception SysErr = SystemError.SysErr
  val errorMsg = SystemError.message
  val errorName = ErrorNames.name
  val syserror = ErrorNames.fromName
end
