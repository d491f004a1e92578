(* test: native *) (* test: whole *)
(* Sockets between two ends in this process: Unix pairs, and the loopback interface. *)

fun show label text =
  print (label ^ ": " ^ (text () handle OS.SysErr (_, SOME error) => OS.errorName error) ^ "\n")
fun slice text = Word8VectorSlice.slice (Byte.stringToBytes ("." ^ text), 1, NONE)
val text = Byte.bytesToString
fun truths list = String.concatWith " " (map Bool.toString list)

val (left, right : Socket.active UnixSock.stream_sock) = UnixSock.Strm.socketPair ()
fun ready () =
  length
    (#rds
       (Socket.select
          { rds = map Socket.sockDesc [left, right], wrs = [], exs = []
          , timeout = SOME Time.zeroTime }))

val () = show "nothing yet" (fn () => truths [isSome (Socket.recvVecNB (right, 9)), ready () = 0])
val () = show "sent" (fn () => Int.toString (Socket.sendVec (left, slice "hello")))
val () = show "waiting" (fn () => truths [ready () = 1, Socket.Ctl.getNREAD right = 5])
val () = show "peek" (fn () => text (Socket.recvVec' (right, 2, {peek = true, oob = false})))
val () = show "into a slice" (fn () =>
  let val array = Word8Array.array (8, 0wx2D)
  in
    ignore (Socket.recvArr (right, Word8ArraySlice.slice (array, 2, NONE)));
    text (Word8Array.vector array)
  end)
val () = show "shutdown" (fn () =>
  ( Socket.shutdown (left, Socket.NO_SENDS)
  ; Int.toString (Word8Vector.length (Socket.recvVec (right, 9)))
  ))
val () = show "a path" (fn () => UnixSock.fromAddr (UnixSock.toAddr "some/where"))

val loopback = valOf (NetHostDB.fromString "127.0.0.1")
val server = INetSock.TCP.socket ()
val () =
  ( Socket.Ctl.setREUSEADDR (server, true)
  ; Socket.bind (server, INetSock.toAddr (loopback, 0))
  ; Socket.listen (server, 1)
  )
val () = show "no client yet" (fn () => truths [isSome (Socket.acceptNB server)])

val client : Socket.active INetSock.stream_sock = INetSock.TCP.socket ()
val () = Socket.connect (client, Socket.Ctl.getSockName server)
val (connection, peer) = Socket.accept server

val () = show "peer" (fn () =>
  NetHostDB.toString (#1 (INetSock.fromAddr peer)) ^ " " ^ Socket.AF.toString
    (Socket.familyOfAddr peer)
  ^ " " ^ truths [Socket.sameAddr (peer, Socket.Ctl.getSockName client)])
val () = show "over TCP" (fn () =>
  (ignore (Socket.sendVec (connection, slice "x")); text (Socket.recvVec (client, 9))))
val () = show "options" (fn () =>
  ( INetSock.TCP.setNODELAY (client, true)
  ; Socket.Ctl.setLINGER (client, SOME (Time.fromSeconds 2))
  ; truths [ INetSock.TCP.getNODELAY client, Socket.Ctl.getREUSEADDR server, Socket.Ctl.getKEEPALIVE client
           , Socket.Ctl.getLINGER client = SOME (Time.fromSeconds 2), Socket.Ctl.getTYPE client = Socket.SOCK.stream ] ))
val () = show "closed" (fn () => (Socket.close connection; text (Socket.recvVec (connection, 1))))

val datagrams = INetSock.UDP.socket ()
val () = Socket.bind (datagrams, INetSock.toAddr (loopback, 0))
val () = show "over UDP" (fn () =>
  (Socket.sendVecTo (datagrams, Socket.Ctl.getSockName datagrams, slice "note"); text (#1 (Socket.recvVecFrom (datagrams, 3)))))

val () = show "addresses" (fn () =>
  String.concatWith " " (map (fn text => case NetHostDB.fromString text of SOME a => NetHostDB.toString a | NONE => "NONE")
    ["127.1", "0x7F.010.258", "2130706433", "1.2.3.4.5", "256.1", "1.2.3.256", "x"]))
val () = show "a numeric host" (fn () =>
  NetHostDB.toString (NetHostDB.addr (valOf (NetHostDB.getByName "127.0.0.1"))))
val () = show "unknown names" (fn () =>
  truths [isSome (NetProtDB.getByName "no-such-protocol"), isSome (NetServDB.getByName ("no-such-service", SOME "tcp"))])
