(* Says where an exception came from. The compiler records the sites: see `lower/trace.rs`. *)

structure ExceptionTrace =
struct
  local
    open Index

    (* Of a longer history, this many sites are shown at each end. *)
    val shown : int64 = 20

    fun decimal (n : int64) =
      let val last = RawString.repeat (RawString.fromCode (48 + n mod 10), 1)
      in if n < 10 then last else RawString.append (decimal (n div 10), last)
      end

    fun place (paths, site : int64) =
      let
        val start = site div 0x10000000000
        val path = RawVector.extract (paths, start, RawString.find (paths, start, #"\000") - start)
      in
        RawString.concat
          [path, ":", decimal (site div 0x10000 mod 0x1000000), ":", decimal (site mod 0x10000)]
      end

    fun count ([], total : int64) = total
      | count (_ :: rest, total) = count (rest, total + 1)
  in
    (* The lines for `sites`, which come outermost first. Zero stands for an unknown site. *)
    fun describe (_, [0]) = "  compile with --exn-history to see where it was raised\n"
      | describe (paths, sites) =
          let
            val total = count (sites, 0)
            fun line (words, site) = RawString.concat [words, place (paths, site), "\n"]
            fun add ([], _, lines) = lines
              | add ([site], _, lines) = line ("  raised at ", site) :: lines
              | add (site :: inner, index, lines) =
                  add (inner, index + 1,
                    if index < shown orelse index >= total - shown then
                      line ("  called from ", site) :: lines
                    else if index = shown then
                      "  ... " :: decimal (total - 2 * shown) :: " more calls\n" :: lines
                    else lines)
          in
            RawString.concat (add (sites, 0, []))
          end
  end
end
