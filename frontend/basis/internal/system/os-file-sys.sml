structure OSFileSys =
struct
  type dirstream = Files.dirstream
  datatype access_mode = datatype Files.access_mode

  val openDir = Files.openDirectory
  val readDir = Files.readDirectory
  val rewindDir = Files.rewindDirectory
  val closeDir = Files.closeDirectory
  val chDir = Files.changeDirectory
  val getDir = Files.currentDirectory
  val rmDir = Files.removeDirectory
  val readLink = Files.readLink
  val remove = Files.unlink
  val rename = Files.rename
  val access = Files.access

  (* With every permission that the umask allows. *)
  fun mkDir path = Files.makeDirectory (path, 0x1FF)

  fun isDir path = FileStatus.isDir (FileStatus.stat path)
  fun isLink path = FileStatus.isLink (FileStatus.lstat path)
  fun modTime path = FileStatus.mtime (FileStatus.stat path)
  fun fileSize path = FileStatus.size (FileStatus.stat path)

  fun setTime (path, time) =
    Files.setTimes (path, Option.map (fn time => {actime = time, modtime = time}) time)

  fun fullPath "" = getDir ()
    | fullPath path = Files.resolve path

  fun realPath path =
    if OSPath.isAbsolute path then fullPath path
    else OSPath.mkRelative {path = fullPath path, relativeTo = getDir ()}

  fun tmpName () =
    let
      val prefix = OSPath.concat (Files.temporaryDirectory (), "file")
      val (name, descriptor) = Files.createTemporary {prefix = prefix, suffix = ""}
    in
      Descriptor.close descriptor;
      name
    end

  datatype file_id = FileId of {device : int64, inode : int64}

  fun fileId path =
    let val status = FileStatus.stat path
    in FileId {device = FileStatus.device status, inode = FileStatus.inode status}
    end

  fun hash (FileId {device, inode}) =
    (_prim "zext" : int64 -> word) (Index.+ (Index.* (device, 0x10001), inode))

  fun compare (FileId left, FileId right) =
    case Int64.compare (#device left, #device right) of
      EQUAL => Int64.compare (#inode left, #inode right)
    | order => order
end
