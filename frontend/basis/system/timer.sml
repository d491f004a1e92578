signature TIMER =
sig
  type cpu_timer
  type real_timer

  val startCPUTimer : unit -> cpu_timer
  val checkCPUTimes :
    cpu_timer
    -> {nongc : {usr : Time.time, sys : Time.time}, gc : {usr : Time.time, sys : Time.time}}
  val checkCPUTimer : cpu_timer -> {usr : Time.time, sys : Time.time}
  val checkGCTime : cpu_timer -> Time.time
  val totalCPUTimer : unit -> cpu_timer

  val startRealTimer : unit -> real_timer
  val checkRealTimer : real_timer -> Time.time
  val totalRealTimer : unit -> real_timer
end

structure Timer :> TIMER =
struct
  (* A timer is what the clocks read when it started. *)
  type cpu_timer = {user : intinf, system : intinf, collector : intinf}
  type real_timer = intinf

  fun startCPUTimer () =
    {user = Clocks.user (), system = Clocks.system (), collector = Clocks.collector ()}

  fun totalCPUTimer () : cpu_timer = {user = 0, system = 0, collector = 0}

  fun since (clock, start : intinf) = Time.fromNanoseconds (clock () - start)

  fun checkCPUTimer ({user, system, ...} : cpu_timer) =
    {usr = since (Clocks.user, user), sys = since (Clocks.system, system)}

  fun checkGCTime ({collector, ...} : cpu_timer) = since (Clocks.collector, collector)

  (* The runtime keeps one total for the collector, which counts as user time. The two clocks tick
     at different rates, so that total can briefly be the larger. *)
  fun checkCPUTimes timer =
    let
      val collector = checkGCTime timer
      val {usr, sys} = checkCPUTimer timer
      val gc = if Time.< (collector, usr) then collector else usr
    in
      {nongc = {usr = Time.- (usr, gc), sys = sys}, gc = {usr = gc, sys = Time.zeroTime}}
    end

  (* The Basis's declarations run before the program's own. *)
  val programStart = Clocks.monotonic ()

  val startRealTimer = Clocks.monotonic
  fun checkRealTimer start = since (Clocks.monotonic, start)
  fun totalRealTimer () = programStart
end
