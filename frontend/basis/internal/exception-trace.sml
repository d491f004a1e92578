(* Says where an exception came from. The compiler records the sites: see `lower/trace.rs`. *)

structure ExceptionTrace =
struct
  local
    open Index

    (* Of a longer history, this many lines are shown at each end. *)
    val shown : int64 = 20

    fun decimal (n : int64) =
      let val last = RawString.repeat (RawString.fromCode (48 + n mod 10), 1)
      in if n < 10 then last else RawString.append (decimal (n div 10), last)
      end

    fun place (paths, site : int64) =
      let
        val start = site div 0x10000000000
        val path = RawString.extract (paths, start, RawString.find (paths, start, #"\000") - start)
      in
        RawString.concat
          [path, ":", decimal (site div 0x10000 mod 0x1000000), ":", decimal (site mod 0x10000)]
      end

    (* Each site with the number of times that it comes in a row, in reverse order. *)
    fun runs ([], found, count : int64) = (found, count)
      | runs ((site : int64) :: rest, found as (last, times) :: earlier, count) =
          if site = last then runs (rest, (last, times + 1) :: earlier, count)
          else runs (rest, (site, 1) :: found, count + 1)
      | runs (site :: rest, [], _) = runs (rest, [(site, 1)], 1)
  in
    (* The places of `sites`, innermost first. *)
    fun places (paths, sites) =
      let
        fun add ([], found) = found
          | add (site :: inner, found) = add (inner, place (paths, site) :: found)
      in
        add (sites, [])
      end

    (* The lines for `sites`, which come outermost first. Zero stands for an unknown site. *)
    fun describe (_, [0]) = "  compile with --exn-history to see where it was raised\n"
      | describe (paths, sites) =
          let
            val (found, total) = runs (sites, [], 0)
            fun lines ([], _) = []
              | lines ((site, times) :: outer, index) =
                  if index < shown orelse index >= total - shown then
                    (if index = 0 then "  raised at " else "  called from ") :: place (paths, site)
                    :: (if times = 1 then "" else RawString.concat [" (", decimal times, " times)"])
                    :: "\n" :: lines (outer, index + 1)
                  else if index = shown then "  ...\n" :: lines (outer, index + 1)
                  else lines (outer, index + 1)
          in
            RawString.concat (lines (found, 0))
          end
  end
end
