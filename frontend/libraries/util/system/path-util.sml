signature PATH_UTIL =
sig
  val findFile : string list -> string -> string option
  val findFiles : string list -> string -> string list
  val findExe : string list -> string -> string option
  val existsFile : (string -> bool) -> string list -> string -> string option
  val allFiles : (string -> bool) -> string list -> string -> string list
end

structure PathUtil : PATH_UTIL =
struct
  fun candidates (folders, name) =
    if OS.Path.isAbsolute name then [name]
    else map (fn folder => OS.Path.concat (folder, name)) folders

  fun existsFile test folders name = List.find test (candidates (folders, name))
  fun allFiles test folders name = List.filter test (candidates (folders, name))

  fun allows modes path = OS.FileSys.access (path, modes)
  val findFile = existsFile (allows [])
  val findFiles = allFiles (allows [])

  val findExe =
    existsFile (fn path => allows [OS.FileSys.A_EXEC] path andalso not (OS.FileSys.isDir path))
end
