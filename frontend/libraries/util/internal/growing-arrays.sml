(* Arrays without an end, over any kind of fixed array. *)

functor GrowingArrays
  (Store :
   sig
     type 'a store
     type 'a elem
     val maxLen : int
     val array : int * 'a elem -> 'a store
     val length : 'a store -> int
     val sub : 'a store * int -> 'a elem
     val update : 'a store * int * 'a elem -> unit
     val copy : {src : 'a store, dst : 'a store, di : int} -> unit
   end) =
struct
  (* The store holds the default beyond the bound. *)
  datatype 'a growing =
    Growing of {store : 'a Store.store ref, bound : int ref, default : 'a Store.elem}

  fun array (hint, default) =
    Growing {store = ref (Store.array (hint, default)), bound = ref ~1, default = default}

  fun default (Growing {default, ...}) = default
  fun bound (Growing {bound, ...}) = !bound
  fun sub (Growing {store, bound, default}, i) =
    if i > !bound then default else Store.sub (!store, i)

  (*@noinline*)
  fun enlarge (Growing {store, default, ...}, i) =
    let
      val () = if i >= Store.maxLen then raise Size else ()
      val room = Store.length (!store)
      val larger =
        Store.array (Int.max (i + 1, room + Int.min (room, Store.maxLen - room)), default)
    in
      Store.copy {src = !store, dst = larger, di = 0}; store := larger
    end

  fun update (growing as Growing {store, bound, ...}, i, x) =
    ( if i >= Store.length (!store) then enlarge (growing, i) else ()
    ; Store.update (!store, i, x)
    ; if i > !bound then bound := i else () )

  fun tabulate (count, f, default) =
    let
      val growing = array (count, default)
      fun fill i = if i < count then (update (growing, i, f i); fill (i + 1)) else growing
    in
      fill 0
    end

  fun fromList (list, default) =
    let val growing = array (length list, default)
    in app (fn x => update (growing, bound growing + 1, x)) list; growing end

  fun toList growing = List.tabulate (bound growing + 1, fn i => sub (growing, i))

  fun subArray (growing, first, last) =
    if first < 0 orelse last < first - 1 then raise Size
    else
      tabulate
        ( Int.max (0, Int.min (last, bound growing) - first + 1)
        , fn i => sub (growing, first + i)
        , default growing )

  (* A store that would be mostly unused is replaced by a smaller one. *)
  fun truncate (growing as Growing {store, bound, default}, count) =
    let
      fun erase i = if i >= count then (update (growing, i, default); erase (i - 1)) else ()
    in
      if count < 0 then raise Size
      else if count > !bound then ()
      else
        ( if count >= Store.length (!store) div 4 then erase (!bound)
          else case subArray (growing, 0, count - 1) of Growing kept => store := !(#store kept)
        ; bound := count - 1 )
    end
end
