structure OSIO =
struct
  datatype iodesc = datatype Descriptor.iodesc

  fun hash (IODesc descriptor) = (_prim "zext" : int32 -> word) descriptor
  fun compare (IODesc left, IODesc right) = Int32.compare (left, right)

  datatype iodesc_kind = File | Directory | Link | Terminal | Pipe | Socket | Device

  structure Kind =
  struct
    val file = File
    val dir = Directory
    val symlink = Link
    val tty = Terminal
    val pipe = Pipe
    val socket = Socket
    val device = Device
  end

  fun kind (IODesc descriptor) =
    let val status = FileStatus.fstat descriptor
    in
      if FileStatus.isReg status then File
      else if FileStatus.isDir status then Directory
      else if FileStatus.isLink status then Link
      else if FileStatus.isFIFO status then Pipe
      else if FileStatus.isSock status then Socket
      else if Descriptor.isTerminal descriptor then Terminal
      else Device
    end

  datatype poll_desc = PollDesc of int32 * word16
  datatype poll_info = PollInfo of poll_desc * word16

  (* Never raised: Linux can poll any descriptor for any event. *)
  exception Poll

  fun pollDesc (IODesc descriptor) = SOME (PollDesc (descriptor, 0w0))
  fun pollToIODesc (PollDesc (descriptor, _)) = IODesc descriptor

  fun adding event (PollDesc (descriptor, events)) =
    PollDesc (descriptor, (_prim "or" : word16 * word16 -> word16) (events, event))

  fun pollIn request = adding Poll.input request
  fun pollOut request = adding Poll.output request
  fun pollPri request = adding Poll.priority request

  fun poll (requests, timeout) =
    let
      val results =
        Poll.wait
          (List.map (fn PollDesc request => request) requests, Option.map CTime.deadline timeout)
      fun add (_, 0w0, ready) = ready
        | add (request, events, ready) = PollInfo (request, events) :: ready
    in
      ListPair.foldr add [] (requests, results)
    end

  fun occurred event (PollInfo (_, events)) =
    (_prim "and" : word16 * word16 -> word16) (events, event) <> 0w0

  fun isIn info = occurred Poll.input info
  fun isOut info = occurred Poll.output info
  fun isPri info = occurred Poll.priority info
  fun infoToPollDesc (PollInfo (request, _)) = request
end
